/* What the caller asks of a run, and the options that say it. */
#ifndef WP_SETTINGS_H
#define WP_SETTINGS_H

#include "methods.h"
#include "names.h"

/* What the host and the packager say about one choice. 0 means nothing. */
struct wp_wish {
    int pinned;
    int fallback;     /* the host's own default */
    unsigned offered; /* bit N: the host implements method N */
    int first_offered;
};

struct wp_settings {
    uint64_t block_size, segment_size, seed;
    uint64_t max_bytes; /* 0 until wp_settings_complete */
    int64_t max_time;   /* likewise */
    enum wp_workload workload;
    enum wp_effort effort;
    bool direct, no_timing;
    struct wp_wish wishes[WP_CHOICES + 1];
};

struct wp_option {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
    /* Returns false with what was expected in WANTED, of WP_LINE_MAX bytes. */
    bool (*set)(struct wp_settings *settings, int choice, const char *value, char *wanted);
    int choice;
};

void wp_settings_init(struct wp_settings *settings);
/* NULL past the last option, or for an unknown name. */
const struct wp_option *wp_option_at(size_t index);
const struct wp_option *wp_option_named(const char *name);

/* Both fail with -EINVAL and a message in ERROR, of WP_LINE_MAX bytes. */
int wp_settings_set(struct wp_settings *settings, const char *name, const char *value, char *error);
/* Checks the settings against each other and the platform, and fills in what was left open. */
int wp_settings_complete(struct wp_settings *settings, const struct wp_traits *traits, char *error);

/* "any" if none is named. */
const char *wp_workload_name(const struct wp_settings *settings);
bool wp_is_offered(const struct wp_settings *settings, int choice, int method);

#endif
