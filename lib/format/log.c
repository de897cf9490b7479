/* The report as lines for a log: config.log, or a caller's callback. */
#include "formats.h"

struct listener {
    walprobe_log_fn *log;
    void *data;
};

static void tell(const struct listener *listener, const char *format, ...) WP_PRINTF(2, 3);
static void tell(const struct listener *listener, const char *format, ...)
{
    va_list arguments;
    char *line;

    va_start(arguments, format);
    line = wp_printable_line(format, arguments);
    va_end(arguments);
    if (line != NULL)
        listener->log(listener->data, line);
    free(line);
}

static void tell_timing(const struct listener *listener, const struct wp_timing *timing)
{
    tell(listener, "%s %s on %s: p50 %s, quartiles %s to %s, %u sample%s, flushes per commit %s",
         wp_choice(timing->choice)->name, wp_timing_name(timing),
         wp_word(WP_WORKLOADS, timing->workload), WP_DURATION(timing->p50_us),
         WP_DURATION(timing->p25_us), WP_DURATION(timing->p75_us), timing->samples,
         wp_plural(timing->samples),
         timing->flushes < 0 ? "unknown" : WP_FIXED(timing->flushes, 2));
}

void wp_tell_evidence(const struct wp_report *report, walprobe_log_fn *log, void *data)
{
    const struct listener listener = {log, data};
    const struct wp_system *system = &report->system;
    char storage[WP_LINE_MAX];

    tell(&listener, "directory %s: %s, mounted %s", system->directory,
         wp_describe_storage(storage, system), system->mount_options);
    for (const struct wp_device_line *device = report->devices;
         device < report->devices + report->device_count; device++)
        tell(&listener, "%*sdevice %s: %s; of %u commits, wrote %u, flushed %u%s",
             2 * (int)device->depth, "", device->name, device->cache, device->commits,
             device->writes, device->flushes, device->at_fault ? "; at fault" : "");
    tell(&listener, "%s %s, %s, built against %s", system->identity.kernel,
         system->identity.machine, system->identity.libc, system->identity.libc_built);
    for (int check = 1; check < WP_CHECKS_END; check++) {
        const struct wp_verdict *verdict = &report->verdicts[check];

        tell(&listener, "%s is %s: %s", wp_check_name(check), wp_word(WP_VERDICTS, verdict->value),
             verdict->reason);
        if (verdict->evidence[0] != '\0')
            tell(&listener, "  evidence: %s", verdict->evidence);
    }
    if (report->second_descriptor.value != 0)
        tell(&listener, "fsync through a second descriptor is %s: %s",
             wp_word(WP_VERDICTS, report->second_descriptor.value),
             report->second_descriptor.reason);
    for (unsigned i = 0; i < report->timing_count; i++)
        tell_timing(&listener, &report->timings[i]);
    for (int choice = 1; choice <= wp_choice_count(&report->settings); choice++)
        tell(&listener, "%s is %s (%s): %s", wp_choice(choice)->name,
             wp_chosen_name(report, choice), wp_word(WP_ORIGINS, report->choices[choice].origin),
             report->choices[choice].reason);
    for (unsigned i = 0; i < report->notes.count; i++)
        tell(&listener, "note: %s", report->notes.lines[i]);
    tell(&listener, "took %s s and wrote %s", WP_FIXED(report->elapsed_s, 2),
         WP_SIZE(report->bytes_written));
}
