/* What --verbose adds to the text: the choices, the verdicts, the timings and the devices. */
#include "whole.h"

enum { NAME_COLUMNS = 19, BAR_COLUMNS = 14 };

static void put_heading(struct wp_text *out, const struct wp_style *style, const char *heading)
{
    wp_put(out, "\n");
    wp_put_painted(out, style, WP_BOLD, heading, 0);
    wp_put(out, "\n");
}

static void put_choices(struct wp_text *out, const struct wp_report *report,
                        const struct wp_style *style)
{
    put_heading(out, style, "What is chosen?");
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        if (!wp_is_shown(report, choice))
            continue;
        wp_put(out, "  %-20s", wp_choice(choice)->name);
        wp_put_painted(out, style, WP_BOLD, wp_chosen_name(report, choice), 20);
        wp_put(out, "%s\n", wp_word(WP_ORIGINS, report->choices[choice].origin));
        wp_put_wrapped(out, "      ", "      ", "%s", report->choices[choice].reason);
    }
}

static void put_verdict(struct wp_text *out, const struct wp_style *style, const char *name,
                        const struct wp_verdict *verdict, bool with_reason)
{
    static const char *const colours[] = {NULL, WP_GREEN, WP_YELLOW, WP_RED, NULL, WP_YELLOW};
    bool with_flush = verdict->flush != 0 && verdict->value <= WALPROBE_VERDICT_FAKE;

    wp_put(out, "  %-20s", name);
    wp_put_painted(out, style, colours[verdict->value], wp_word(WP_VERDICTS, verdict->value),
                   with_flush ? 20 : 0);
    wp_put(out, "%s%s\n", with_flush ? "flush " : "",
           with_flush ? wp_word(WP_FLUSHES, verdict->flush) : "");
    if (with_reason)
        wp_put_wrapped(out, "      ", "      ", "%s", verdict->reason);
}

/* Neighbours with the same reason share one line of it. */
static void put_verdicts(struct wp_text *out, const struct wp_report *report,
                         const struct wp_style *style)
{
    const struct wp_verdict *verdicts = report->verdicts;

    put_heading(out, style, "Is it real?");
    for (int check = 1; check < WP_CHECKS_END; check++)
        if (strcmp(verdicts[check].reason, wp_short_words(WP_NOT_ON_THIS_SYSTEM)) != 0)
            put_verdict(out, style, wp_check_name(check), &verdicts[check],
                        check + 1 == WP_CHECKS_END ||
                            strcmp(verdicts[check].reason, verdicts[check + 1].reason) != 0);
    if (report->second_descriptor.value != 0)
        put_verdict(out, style, "fsync, second fd", &report->second_descriptor, true);
}

static void put_timing_row(struct wp_text *out, const char *name, bool chosen,
                           const struct wp_timing *timing, double slowest,
                           const struct wp_style *style)
{
    double time_us = wp_typical_time(timing);
    char bar[BAR_COLUMNS + 1] = "";

    memset(bar, '#', slowest > 0 ? WP_MAX(1, (size_t)(time_us / slowest * BAR_COLUMNS + 0.5)) : 0);
    if (strlen(name) < NAME_COLUMNS)
        wp_put(out, "  %c %-*s", chosen ? '*' : ' ', NAME_COLUMNS, name);
    else
        wp_put(out, "  %c %s\n%*s", chosen ? '*' : ' ', name, 4 + NAME_COLUMNS, "");
    wp_put_painted(out, style, chosen ? WP_GREEN : NULL, bar, BAR_COLUMNS);
    wp_put(out, "%9s%9s%9s%8u%8s\n", WP_DURATION(time_us),
           timing->mean_us < 0 ? "-"
                               : WP_DURATION(timing->mean_us + WP_MAX(timing->creation_us, 0)),
           timing->p99_us < 0 ? "-" : WP_DURATION(timing->p99_us), timing->samples,
           timing->flushes < 0 ? "-" : WP_FIXED(timing->flushes, 1));
}

static void put_method_row(struct wp_text *out, const struct wp_report *report,
                           const struct wp_timing *timing, double slowest,
                           const struct wp_style *style)
{
    char name[WP_NAME_MAX];

    if (timing->choice != WP_COMBINED) {
        put_timing_row(out, wp_timing_name(timing),
                       timing->method == report->choices[timing->choice].value, timing, slowest,
                       style);
        return;
    }
    wp_setup_name(name, &report->combinations[timing->method], &report->combinations[1]);
    put_timing_row(out, timing->method == 1 ? "as chosen" : name,
                   timing->method == wp_chosen_combination(report), timing, slowest, style);
}

static void put_timing_group(struct wp_text *out, const struct wp_report *report, int choice,
                             int workload, const struct wp_style *style)
{
    const struct wp_timing *rows[WP_MAX_COMBINATIONS];
    unsigned count = 0;
    double slowest = 0;

    for (int method = 1; method <= WP_MAX_COMBINATIONS; method++)
        if ((rows[count] = wp_find_timing(report, choice, method, workload)) != NULL) {
            slowest = WP_MAX(slowest, wp_typical_time(rows[count]));
            count++;
        }
    if (count == 0)
        return;
    wp_put(out, "  %s, %s", choice == WP_COMBINED ? "in combination" : wp_choice(choice)->name,
           wp_word(WP_WORKLOADS, workload));
    if (rows[0]->bytes > 0)
        wp_put(out, ": %s%s", WP_SIZE(rows[0]->bytes),
               workload == WP_MIXED || workload == WP_LOG || workload == WP_LOADED
                   ? " a commit (mean)"
               : workload <= WP_LOAD ? " a commit"
                                     : "");
    wp_put(out, "%s%s\n", rows[0]->creation_us >= 0 ? ", creation included" : "",
           rows[0]->unverified ? " (unverified)" : "");
    for (unsigned i = 0; i < count; i++)
        put_method_row(out, report, rows[i], slowest, style);
}

static void put_timings(struct wp_text *out, const struct wp_report *report,
                        const struct wp_style *style)
{
    char heading[WP_LINE_MAX];

    if (report->timing_count == 0)
        return;
    WP_SET(heading, "%-37s%9s%9s%9s%8s%8s",
           report->settings.direct ? "Is it fast, with O_DIRECT?" : "Is it fast? Shorter is better",
           "median", "mean", "p99", "samples", "flushes");
    put_heading(out, style, heading);
    for (int choice = 1; choice <= WP_COMBINED; choice++)
        for (int workload = 1; workload < WP_WORKLOADS_END; workload++)
            if (workload != WP_SWEEP)
                put_timing_group(out, report, choice, workload, style);
}

static void put_device(struct wp_text *out, const struct wp_device_line *device,
                       const struct wp_style *style)
{
    char line[WP_LINE_MAX];

    WP_SET(line, "%*s`- %s", 2 * (int)WP_MIN(device->depth, 8), "", device->name);
    if (device->label[0] != '\0')
        WP_ADD(line, " (%s)", device->label);
    WP_ADD(line, ": %s", device->cache[0] != '\0' ? device->cache : "cache unknown");
    if (device->counts_flushes)
        WP_ADD(line, "; of %u commits, wrote %u, flushed %u", device->commits, device->writes,
               device->flushes);
    wp_put_wrapped(out, "    ", "        ", "%s", line);
    if (device->at_fault) {
        wp_put(out, "%*s", 7 + 2 * (int)WP_MIN(device->depth, 8), "");
        wp_put_painted(out, style, WP_RED, "^ at fault: commits are not safe here", 0);
        wp_put(out, "\n");
    }
}

static void put_where(struct wp_text *out, const struct wp_report *report,
                      const struct wp_style *style)
{
    const struct wp_system *system = &report->system;
    const struct wp_identity *identity = &system->identity;
    char storage[WP_LINE_MAX];

    put_heading(out, style, "Where");
    wp_put_wrapped(out, "  ", "    ", "%s", system->directory);
    wp_put_wrapped(out, "  ", "    ", "%s%s%s", wp_describe_storage(storage, system),
                   system->mount_options[0] != '\0' ? ", mounted " : "", system->mount_options);
    for (unsigned i = 0; i < report->device_count; i++)
        put_device(out, &report->devices[i], style);
    if (identity->kernel[0] != '\0')
        wp_put_wrapped(out, "  ", "    ", "%s %s, %s (built against %s)", identity->kernel,
                       identity->machine, identity->libc, identity->libc_built);
    wp_put(out, "  Took %s s and wrote %s.\n", WP_FIXED(report->elapsed_s, 2),
           WP_SIZE(report->bytes_written));
    if (report->load.bytes_per_s > 0)
        wp_put_wrapped(out, "  ", "    ",
                       "The load was %s a second, and wrote %s of the %s allowed.",
                       WP_SIZE(report->load.bytes_per_s), WP_SIZE(report->load.bytes_written),
                       WP_SIZE(report->load.byte_limit));
    if (system->lowest_layer[0] != '\0')
        wp_put_wrapped(out, "  ", "  ", "Observed down to the %s.",
                       system->ends_at[0] != '\0' ? system->ends_at : system->lowest_layer);
}

void wp_write_tables(struct wp_text *out, const struct wp_report *report,
                     const struct wp_style *style)
{
    put_choices(out, report, style);
    put_verdicts(out, report, style);
    put_timings(out, report, style);
    put_where(out, report, style);
}
