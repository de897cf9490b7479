/* What the caller asks of a run, and the options that say it. */
#ifndef WP_SETTINGS_H
#define WP_SETTINGS_H

#include "logs.h"
#include "methods.h"
#include "names.h"

/* The build systems' tables take these two from here. */
#define WP_DEFAULT_BLOCK_SIZE 8192
#define WP_DEFAULT_SEGMENT_SIZE 16777216

/* What the host and the packager say about one choice. 0 means nothing. */
struct wp_preference {
    int pinned;
    int default_method;              /* what stays unless another clearly wins */
    int engine_default;              /* that of the engine whose log was named */
    int offered[WP_MAX_METHODS + 1]; /* those that the host implements, in its order; ends with 0 */
    bool listed_by_log;              /* that list came with the named log, so it varies by system */
};

/* The kinds of system among which a named log differs. Any that is neither of the first two counts
 * as a BSD. */
enum wp_family { WP_ON_LINUX = 1 << 0, WP_ON_MACOS = 1 << 1, WP_ON_BSD = 1 << 2 };

/* One kind of commit: what it adds to the log, in how many write calls, and how often it occurs. */
enum { WP_MAX_COMMIT_KINDS = 8 };
struct wp_commit {
    uint64_t bytes;
    unsigned writes;
    double weight;
    bool reaches_block; /* in a sample: it is made just long enough to reach a new block */
};

#define WP_AUTO_RATE UINT64_MAX
#define WP_RELEASE(major, minor, patch) (((major)*1000U + (minor)) * 1000U + (patch))

struct wp_settings {
    uint64_t block_size, segment_size, seed;
    uint64_t max_bytes, max_time; /* 0 until wp_settings_complete, unless they were given */
    uint64_t background;          /* bytes a second, WP_AUTO_RATE, or 0 for none */
    int workload, effort, log;
    unsigned
        engine_version; /* for the advice, as WP_RELEASE gives it; 0 for any that is supported */
    bool direct, no_timing, recycled;
    /* Of the workload "log". A weight of 0 ends the list. */
    struct wp_commit commits[WP_MAX_COMMIT_KINDS + 1];
    uint64_t align;
    bool aligned_by_log; /* that came with the named log */
    struct wp_preference preferences[WP_CHOICES + 1];
};

struct wp_option {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
    /* Reads VALUE into TO, or is false with what it expects in WANTED, of WP_LINE_MAX bytes. */
    bool (*read)(void *to, int detail, const char *value, char *wanted);
    size_t offset; /* of that member in struct wp_settings */
    int detail;    /* for READ: the choice of a method, or the vocabulary of a word */
};

void wp_settings_init(struct wp_settings *settings);
/* NULL past the last option, or for an unknown name. */
const struct wp_option *wp_option_at(size_t index);
const struct wp_option *wp_option_named(const char *name);

/* Fails with -EINVAL and a message in ERROR, of WP_LINE_MAX bytes. */
int wp_settings_set(struct wp_settings *settings, const char *name, const char *value, char *error);
/* Checks the settings against each other and the platform, and fills in what was left open.
 * Fails as wp_settings_set does. */
int wp_settings_complete(struct wp_settings *settings, const struct wp_platform *platform,
                         char *error);

enum wp_family wp_family_of(const struct wp_platform *platform);
/* The first of METHODS, which end with 0, that PLATFORM has; the very first if it has none. */
int wp_first_present(const struct wp_platform *platform, int choice, const int *methods);
/* Gives SETTINGS the methods that their named log has on PLATFORM, for wp_settings_complete. */
void wp_take_log_methods(struct wp_settings *settings, const struct wp_platform *platform);

/* "any" if none is named. */
const char *wp_workload_name(const struct wp_settings *settings);
/* May METHOD be chosen, as far as the host's list goes? */
bool wp_is_offered(const struct wp_settings *settings, int choice, int method);
/* How many of the choices a report shows. */
int wp_choice_count(const struct wp_settings *settings);
/* As --commits takes them, in TO of WP_LINE_MAX bytes. */
const char *wp_describe_commits(char *to, const struct wp_settings *settings);

#endif
