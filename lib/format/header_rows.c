#include "header_rows.h"
#include "../util/base.h"

/* {real} and {fast} are 1 or empty. */
static const struct wp_header_line line_table[] = {
    {.part = WP_FOR_METHOD,
     .macro = "WALPROBE_{STEM}_{NAME}",
     .value = "{number}",
     .comment = "One way to {purpose}."},
    {.part = WP_FOR_VERDICT,
     .macro = "WALPROBE_VERDICT_{NAME}",
     .value = "{number}",
     .comment = "The verdict on a method that is {name}."},
    {.part = WP_FOR_CHOICE,
     .macro = "WALPROBE_DEFAULT_{STEM}_METHOD",
     .value = "WALPROBE_{STEM}_{ANSWER}",
     .comment = "The default way to {purpose}."},
    {.part = WP_FOR_CHOICE,
     .macro = "WALPROBE_DEFAULT_{STEM}_METHOD_NAME",
     .value = "\"{answer}\"",
     .comment = "The name of the default way to {purpose}."},
    {.part = WP_FOR_FEATURE,
     .macro = "WALPROBE_{NAME}_VERDICT",
     .value = "WALPROBE_VERDICT_{ANSWER}",
     .comment = "The verdict on {name}."},
    {.part = WP_FOR_FEATURE,
     .macro = "WALPROBE_HAVE_REAL_{NAME}",
     .value = "{real}",
     .comment = "Defined if {name} was shown real; undefined does not mean fake."},
    {.part = WP_FOR_FEATURE,
     .macro = "WALPROBE_HAVE_FAST_{NAME}",
     .value = "{fast}",
     .comment = "Defined if {name} won its race."},
    {0},
};

static const struct wp_featured feature_table[] = {
    {.name = "O_DSYNC", .choice = WALPROBE_CHOICE_SYNC, .method = "open_datasync"},
    {.name = "posix_fallocate", .choice = WALPROBE_CHOICE_PREALLOC, .method = "posix_fallocate"},
    {0},
};

const struct wp_header_line *wp_header_lines(void)
{
    return line_table;
}

const struct wp_featured *wp_featured_methods(void)
{
    return feature_table;
}
