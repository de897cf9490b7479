/* model/: the report, and the names that only it needs. All is plain data. */
#ifndef WP_NAMES_H
#define WP_NAMES_H

#include "../../probes/reasons.h"
#include "../util/text.h"

struct wp_choice {
    const char *stem; /* of its macros */
    const char *name;
    const char *option; /* with which a packager pins it */
    const char *purpose;
};
const struct wp_choice *wp_choice(int choice);
/* Has CHOICE such a METHOD? Either may be any number. */
bool wp_is_method(int choice, int method);
#define wp_check_name(check) wp_word(WP_CHECKS, check)
/* "a, b, c", in TO of WP_NAME_MAX bytes. */
const char *wp_words(char *to, int list);
/* "any" if none is named. */
const char *wp_workload_name(const struct wp_settings *settings);
/* As --commits takes them, in TO of WP_LINE_MAX bytes. */
const char *wp_describe_commits(char *to, const struct wp_settings *settings);
bool wp_is_same_setup(const struct wp_setup *one, const struct wp_setup *other);
/* The methods in which SETUP differs from OTHER: "open_datasync with direct", in TO of WP_NAME_MAX
 * bytes. */
const char *wp_setup_name(char *to, const struct wp_setup *setup, const struct wp_setup *other);

/* An engine's release, for the advice. 0 stands for any that is supported. */
#define WP_RELEASE(major, minor, patch) (((major)*1000U + (minor)) * 1000U + (patch))
/* The kinds of system among which a named log differs. Any other counts as a BSD. */
enum wp_family { WP_FOR_LINUX = 1 << 0, WP_FOR_MACOS = 1 << 1, WP_FOR_BSD = 1 << 2 };

#endif
