/* Where a report was made, as several formats say it. */
#include "formats.h"

const char *wp_describe_storage(char *to, const struct wp_system *system)
{
    wp_format(to, WP_LINE_MAX, "%s",
              system->filesystem[0] != '\0' ? system->filesystem : "an unknown filesystem");
    if (system->device[0] != '\0')
        wp_append(to, WP_LINE_MAX, " on %s", system->device);
    if (system->write_cache[0] != '\0')
        wp_append(to, WP_LINE_MAX, " (%s cache)", system->write_cache);
    return to;
}

void wp_put_origin(struct wp_text *out, const struct wp_report *report, const char *comment)
{
    const struct wp_system *system = &report->system;
    char storage[WP_LINE_MAX];

    if (report->probe_declined) {
        wp_put(out, "%swalprobe %s probed nothing.\n", comment, report->version);
        return;
    }
    wp_put_wrapped(out, comment, comment, "walprobe %s probed %s: %s, %s, %s.", report->version,
                   system->directory, wp_describe_storage(storage, system), system->identity.kernel,
                   system->identity.libc);
    for (unsigned i = 0; i < report->warnings.count; i++)
        wp_put_wrapped(out, comment, comment, "Warning: %s", report->warnings.lines[i]);
}

bool wp_can_advise(const struct wp_report *report)
{
    return report->probe_declined || wp_report_status(report) == WALPROBE_RUN_OK;
}

bool wp_begin_advice(struct wp_text *out, const struct wp_report *report, const char *comment)
{
    bool sound = wp_can_advise(report);

    wp_put_origin(out, report, comment);
    if (!sound)
        wp_put_wrapped(out, comment, comment, "Nothing can be recommended from that place.");
    return sound;
}
