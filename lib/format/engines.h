/* How each engine is told to use a method. The text report and the conf format both take their
 * advice from these rows, and from nowhere else. */
#ifndef WP_ENGINES_H
#define WP_ENGINES_H

#include "whole.h"

/* Releases from FIRST up to, but not including, END. */
struct wp_releases {
    unsigned first, end;
};

/* What else an engine syncs as it commits. All 0 for nothing. */
struct wp_second_file {
    unsigned bytes;       /* of one write; for a file that grows, of each transaction */
    unsigned syncs;       /* each after a write */
    unsigned interval_ms; /* 0 if every commit waits for it */
    bool grows;           /* or else it is written over */
};

struct wp_engine {
    const char *log;
    const char *name;
    const char *other_names;     /* that people give it, as "a,b" */
    struct wp_releases never[3]; /* that it has not had */
    const char *comment;         /* what begins one in its file */
    const char *section;         /* the line under which its settings go, or NULL */
    bool has_section_once;       /* its file may not repeat that line */
    const char *syncing_off;     /* the settings with which it does not sync every commit */
    unsigned oldest;             /* release that advice must suit, unless another is named */
    unsigned fsync_until;        /* its earlier releases commit with fsync, not as its row does */
    int macos_sync_method;       /* its own there, if that is not fsync_writethrough */
    bool has_one_writer;         /* so that its clients cannot share a sync */
    struct wp_second_file second_file;
};

enum { WP_MOST_CAUTIONS = 2 };

/* No row may ask for a setting that weakens recovery. */
struct wp_setting {
    const char *log;
    int choice, method;
    const char *line;      /* NULL if the engine cannot use the method, though it is our default */
    unsigned since, until; /* the first release that has it, and the first that misuses it; or 0 */
    unsigned backports[2]; /* the first that have it in earlier major releases */
    unsigned only_on;      /* the families of system that have the setting; 0 for all */
    bool is_default;       /* the engine starts with it */
    bool for_developers;
    const char *cautions[WP_MOST_CAUTIONS]; /* said to whoever changes to it */
};

/* One setting that a report calls for. */
struct wp_advice {
    const struct wp_setting *setting;
    char held_back[WP_LINE_MAX]; /* why it must not be pasted as it is; empty if it may */
};
enum { WP_MOST_ADVICE = 2 * WP_CHOICES };

/* That of the named log, or else PostgreSQL. */
const struct wp_engine *wp_engine_of(const struct wp_report *report);
/* The first has the number 0; NULL past the last. */
const struct wp_engine *wp_engine_at(size_t index);
/* NULL if LOG is 0. */
const struct wp_engine *wp_engine_of_log(int log);
/* Fills ADVICE for the choices of REPORT, and returns how many there are. */
unsigned wp_gather_advice(const struct wp_report *report, struct wp_advice *advice);
/* The changes as sentences, with their cautions and their gain. */
void wp_tell_advice(const struct wp_report *report, struct wp_remarks *sentences);
/* How many times as many commits the choices give as the defaults; 0 if that was not timed. */
double wp_expected_gain(const struct wp_report *report);
/* The rows; the last has no log. */
const struct wp_setting *wp_engine_settings(void);

#endif
