#include "report.h"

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
        SYSTEM_STRING("filesystem", filesystem),
        SYSTEM_STRING("mount_options", mount_options),
        SYSTEM_FLAG("compressed", compressed),
        SYSTEM_FLAG("copy_on_write", copy_on_write),
        SYSTEM_FLAG("direct_ignored", direct_ignored),
        SYSTEM_STRING("device", device),
        SYSTEM_STRING("write_cache", write_cache),
        SYSTEM_FLAG("fua", fua),
        SYSTEM_FLAG("rotational", rotational),
        SYSTEM_FLAG("busy", busy),
        SYSTEM_STRING("lowest_layer", lowest_layer),
        SYSTEM_TEXT("ends_at", ends_at, true),
        {NULL, 0, 0, false},
    };

    return fields;
}

bool wp_is_direct(const struct wp_record *record, const struct wp_sync_evidence *seen)
{
    return record->settings.direct != (seen == &record->evidence.other_write_method);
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

bool wp_does_sync(const struct wp_verdict *verdict)
{
    return verdict->value == WALPROBE_VERDICT_REAL || verdict->value == WALPROBE_VERDICT_EMULATED;
}

bool wp_is_unsound(const struct wp_verdict *verdict)
{
    return (verdict->value != WALPROBE_VERDICT_REAL &&
            verdict->value != WALPROBE_VERDICT_UNVERIFIED) ||
           verdict->error[0] != '\0';
}

const struct wp_verdict *wp_verdict_on(const struct wp_report *report, int choice, int method)
{
    static const struct wp_verdict beyond_doubt = {.value = WALPROBE_VERDICT_REAL};
    int check = wp_check_named(wp_method(choice, method)->name);

    if (choice == WALPROBE_CHOICE_WRITE && report->other_write_method.value != 0 &&
        (method == WALPROBE_WRITE_DIRECT) != report->settings.direct)
        return &report->other_write_method;
    return check != 0 ? &report->verdicts[check] : &beyond_doubt;
}

const struct wp_verdict *wp_default_sync_verdict(const struct wp_report *report)
{
    return &report->verdicts[report->settings.preferences[WALPROBE_CHOICE_SYNC].default_method];
}

const char *wp_chosen_name(const struct wp_report *report, int choice)
{
    return wp_method(choice, report->choices[choice].value)->name;
}

const char *wp_timing_name(const struct wp_timing *timing)
{
    return timing->method == 0 ? "unsynced" : wp_method(timing->choice, timing->method)->name;
}

uint64_t wp_sweep_writes(const struct wp_report *report, const struct wp_timing *point)
{
    return WP_MAX(1, point->bytes / report->settings.block_size);
}

int wp_timed_sync_method(const struct wp_report *report, const struct wp_timing *timing)
{
    if (timing->choice == WALPROBE_CHOICE_SYNC)
        return timing->method;
    return timing->choice == WALPROBE_CHOICE_TREE_SYNC
               ? WALPROBE_SYNC_FSYNC
               : report->choices[WALPROBE_CHOICE_SYNC].value;
}

const struct wp_timing *wp_find_timing(const struct wp_report *report, int choice, int method,
                                       int workload)
{
    for (unsigned i = 0; i < report->timing_count; i++) {
        const struct wp_timing *timing = &report->timings[i];

        if (timing->choice == choice && timing->method == method && timing->workload == workload)
            return timing;
    }
    return NULL;
}

bool wp_is_fast(const struct wp_report *report, int choice, const char *name)
{
    const struct wp_decision *decision = &report->choices[choice];
    int default_method = report->settings.preferences[choice].default_method;

    return decision->value == wp_method_named(choice, name) && decision->value != default_method &&
           decision->origin == WALPROBE_ORIGIN_MEASURED &&
           !wp_is_unsound(wp_verdict_on(report, choice, default_method)) &&
           wp_verdict_on(report, choice, decision->value)->value == WALPROBE_VERDICT_REAL;
}

int wp_report_status(const struct wp_report *report)
{
    if (wp_default_sync_verdict(report)->value == WALPROBE_VERDICT_FAKE &&
        !wp_does_sync(&report->verdicts[report->choices[WALPROBE_CHOICE_SYNC].value]))
        return WALPROBE_RUN_FAKE;
    return report->probed ? WALPROBE_RUN_OK : WALPROBE_RUN_UNTESTED;
}
