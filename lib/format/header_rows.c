#include "header_rows.h"
#include "../util/base.h"

static const struct wp_featured feature_table[] = {
    {.name = "O_DSYNC", .choice = WALPROBE_CHOICE_SYNC, .method = "open_datasync"},
    {.name = "posix_fallocate", .choice = WALPROBE_CHOICE_PREALLOC, .method = "posix_fallocate"},
    {0},
};

const struct wp_featured *wp_featured_methods(void)
{
    return feature_table;
}
