#include "whole_report.h"

#include <stdarg.h>
#include <stdio.h>

/* clang-format off */
#define SYSTEM_TEXT(key, member, optional) \
    {key, offsetof(struct wp_system, member), sizeof((struct wp_system *)NULL)->member, optional}
#define SYSTEM_STRING(key, member) SYSTEM_TEXT(key, member, false)
#define SYSTEM_FLAG(key, member) {key, offsetof(struct wp_system, member), 0, false}
/* clang-format on */

const struct wp_system_field *wp_system_fields(void)
{
    static const struct wp_system_field fields[] = {
        SYSTEM_STRING("kernel", identity.kernel),
        SYSTEM_STRING("machine", identity.machine),
        SYSTEM_STRING("libc", identity.libc),
        SYSTEM_STRING("libc_built", identity.libc_built),
        SYSTEM_STRING("directory", directory),
        SYSTEM_TEXT("followed_from", followed_from, true),
        SYSTEM_STRING("filesystem", filesystem),
        SYSTEM_STRING("mount_options", mount_options),
        SYSTEM_FLAG("compressed", compressed),
        SYSTEM_FLAG("copy_on_write", copy_on_write),
        SYSTEM_TEXT("unsafe_growth", unsafe_growth, true),
        SYSTEM_TEXT("io_limit", io_limit, true),
        SYSTEM_FLAG("direct_ignored", direct_ignored),
        SYSTEM_STRING("device", device),
        SYSTEM_STRING("write_cache", write_cache),
        SYSTEM_TEXT("write_units", write_units, true),
        SYSTEM_FLAG("fua", fua),
        SYSTEM_FLAG("rotational", rotational),
        SYSTEM_FLAG("busy", busy),
        SYSTEM_STRING("lowest_layer", lowest_layer),
        SYSTEM_TEXT("ends_at", ends_at, true),
        {NULL, 0, 0, false},
    };

    return fields;
}

void wp_remark(struct wp_remarks *remarks, const char *format, ...)
{
    va_list arguments;

    if (remarks->count == WP_MAX_REMARKS)
        return;
    va_start(arguments, format);
    vsnprintf(remarks->lines[remarks->count++], WP_LINE_MAX, format, arguments);
    va_end(arguments);
}

uint64_t wp_sweep_writes(const struct wp_report *report, const struct wp_timing *point)
{
    if (point->clients > 0)
        return point->clients;
    return WP_MAX(1, point->bytes / report->settings.block_size);
}

const char *wp_log_result_word(enum wp_log_result result)
{
    static const char *const words[] = {
        "", [WP_LOG_FOUND] = "found", [WP_NO_LOG] = "none", [WP_LOG_ELSEWHERE] = "elsewhere",
        [WP_LOG_UNKNOWN] = "unknown"};

    return words[result];
}
