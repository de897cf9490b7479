/* The report for a person: the answer, the verdicts, then the timings. ASCII, in 80 columns. */
#include "formats.h"

enum { BAR_COLUMNS = 22 };

#define BOLD "1"
#define GREEN "32"
#define YELLOW "33"
#define RED "1;31"

static void put_painted(struct wp_text *out, const struct wp_style *style, const char *colour,
                        const char *word, int width)
{
    if (style->colour && colour != NULL)
        wp_put(out, "\033[%sm%-*s\033[0m", colour, width, word);
    else
        wp_put(out, "%-*s", width, word);
}

static void put_heading(struct wp_text *out, const struct wp_style *style, const char *heading)
{
    wp_put(out, "\n");
    put_painted(out, style, BOLD, heading, 0);
    wp_put(out, "\n");
}

static void put_answer(struct wp_text *out, const struct wp_report *report,
                       const struct wp_style *style)
{
    static const char *const troubles[] = {
        [WALPROBE_RUN_FAKE] = "Commits are NOT durable here. These are only the defaults:",
        [WALPROBE_RUN_UNTESTED] = "Nothing could be tested here. These are only the defaults:",
    };
    int status = wp_report_status(report);
    int prealloc = report->choices[WALPROBE_CHOICE_PREALLOC].value;
    const struct wp_verdict *sync = &report->verdicts[report->choices[WALPROBE_CHOICE_SYNC].value];
    bool syncs = wp_does_sync(sync);
    char line[WP_LINE_MAX];

    if (status != WALPROBE_RUN_OK)
        WP_SET(line, "%s", troubles[status]);
    else if (sync->value == WALPROBE_VERDICT_FAKE)
        WP_SET(line, "Commits with %s are NOT durable here.",
               wp_chosen_name(report, WALPROBE_CHOICE_SYNC));
    else if (!syncs)
        WP_SET(line, "Commits with %s were not shown to be durable here.",
               wp_chosen_name(report, WALPROBE_CHOICE_SYNC));
    else if (prealloc == WALPROBE_PREALLOC_NONE || prealloc == WALPROBE_PREALLOC_RECYCLE)
        WP_SET(line, "Commit with %s; %s.", wp_chosen_name(report, WALPROBE_CHOICE_SYNC),
               prealloc == WALPROBE_PREALLOC_NONE ? "do not preallocate the log"
                                                  : "recycle old log segments");
    else
        WP_SET(line, "Commit with %s; create log segments with %s.",
               wp_chosen_name(report, WALPROBE_CHOICE_SYNC),
               wp_chosen_name(report, WALPROBE_CHOICE_PREALLOC));
    put_painted(out, style, syncs ? BOLD : RED, line, 0);
    wp_put(out, "\n\n");
    for (int choice = 1; choice <= wp_choice_count(&report->settings); choice++) {
        wp_put(out, "  %-20s", wp_choice(choice)->name);
        put_painted(out, style, BOLD, wp_chosen_name(report, choice), 20);
        wp_put(out, "%s\n", wp_word(WP_ORIGINS, report->choices[choice].origin));
        wp_put_wrapped(out, "      ", "      ", "%s", report->choices[choice].reason);
    }
    for (unsigned i = 0; i < report->warnings.count; i++) {
        wp_put(out, "\n");
        wp_put_wrapped(out, "Warning: ", "         ", "%s", report->warnings.lines[i]);
    }
}

static void put_verdict(struct wp_text *out, const struct wp_style *style, const char *name,
                        const struct wp_verdict *verdict, bool with_reason)
{
    static const char *const colours[] = {NULL, GREEN, YELLOW, RED, NULL, YELLOW};
    bool with_flush = verdict->flush != 0 && verdict->value <= WALPROBE_VERDICT_FAKE;

    wp_put(out, "  %-20s", name);
    put_painted(out, style, colours[verdict->value], wp_word(WP_VERDICTS, verdict->value),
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
        put_verdict(out, style, wp_check_name(check), &verdicts[check],
                    check + 1 == WP_CHECKS_END ||
                        strcmp(verdicts[check].reason, verdicts[check + 1].reason) != 0);
    if (report->second_descriptor.value != 0)
        put_verdict(out, style, "fsync, second fd", &report->second_descriptor, true);
}

static double total_time(const struct wp_timing *timing)
{
    return timing->p50_us + WP_MAX(timing->creation_us, 0);
}

static void put_timing_row(struct wp_text *out, const struct wp_report *report,
                           const struct wp_timing *timing, double slowest,
                           const struct wp_style *style)
{
    bool chosen = timing->method == report->choices[timing->choice].value;
    char bar[BAR_COLUMNS + 1] = "";

    memset(bar, '#',
           slowest > 0 ? WP_MAX(1, (size_t)(total_time(timing) / slowest * BAR_COLUMNS + 0.5)) : 0);
    wp_put(out, "  %c %-19s", chosen ? '*' : ' ', wp_timing_name(timing));
    put_painted(out, style, chosen ? GREEN : NULL, bar, BAR_COLUMNS);
    wp_put(out, "%9s%9s%8u%8s\n", WP_DURATION(total_time(timing)),
           timing->p99_us < 0 ? "-" : WP_DURATION(timing->p99_us), timing->samples,
           timing->flushes < 0 ? "-" : WP_FIXED(timing->flushes, 1));
}

static void put_timing_group(struct wp_text *out, const struct wp_report *report, int choice,
                             int workload, const struct wp_style *style)
{
    const struct wp_timing *rows[WP_MAX_METHODS];
    unsigned count = 0;
    double slowest = 0;

    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if ((rows[count] = wp_find_timing(report, choice, method, workload)) != NULL) {
            slowest = WP_MAX(slowest, total_time(rows[count]));
            count++;
        }
    if (count == 0)
        return;
    wp_put(out, "  %s, %s", wp_choice(choice)->name, wp_word(WP_WORKLOADS, workload));
    if (rows[0]->bytes > 0)
        wp_put(out, ": %s%s", WP_SIZE(rows[0]->bytes),
               wp_workload(workload)->small_commits[0] > 0 || workload == WP_LOG
                   ? " a commit (mean)"
               : wp_workload(workload)->writes > 0 ? " a commit"
                                                   : "");
    wp_put(out, "%s%s\n", rows[0]->creation_us >= 0 ? ", creation included" : "",
           rows[0]->unverified ? " (unverified)" : "");
    for (unsigned i = 0; i < count; i++)
        put_timing_row(out, report, rows[i], slowest, style);
}

static void put_timings(struct wp_text *out, const struct wp_report *report,
                        const struct wp_style *style)
{
    char heading[WP_LINE_MAX];

    if (report->timing_count == 0)
        return;
    WP_SET(heading, "%-45s%9s%9s%8s%8s",
           report->settings.direct ? "Is it fast, with O_DIRECT? Shorter is better"
                                   : "Is it fast? Shorter is better",
           "median", "p99", "samples", "flushes");
    put_heading(out, style, heading);
    for (int choice = 1; choice <= WP_CHOICES; choice++)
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
        put_painted(out, style, RED, "^ at fault: commits are not safe here", 0);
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
    if (system->ends_at[0] != '\0')
        wp_put_wrapped(out, "  ", "  ",
                       "Observed down to the %s; only a power cut shows what that does with a "
                       "flush.",
                       system->ends_at);
    else if (system->lowest_layer[0] != '\0')
        wp_put_wrapped(out, "  ", "  ",
                       "Observed down to the %s; what lies below could still lose data.",
                       system->lowest_layer);
    for (unsigned i = 0; i < report->notes.count; i++)
        wp_put_wrapped(out, "  Note: ", "        ", "%s", report->notes.lines[i]);
}

void wp_write_terminal(struct wp_text *out, const struct wp_report *report,
                       const struct wp_style *style)
{
    put_answer(out, report, style);
    put_verdicts(out, report, style);
    put_timings(out, report, style);
    put_where(out, report, style);
    if (report->advice.count > 0)
        put_heading(out, style, "Advice");
    for (unsigned i = 0; i < report->advice.count; i++)
        wp_put_wrapped(out, "  ", "    ", "%s", report->advice.lines[i]);
}
