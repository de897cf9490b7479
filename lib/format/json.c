/* The stored format; doc/report-format.md describes it. */
#include "whole.h"

#include <inttypes.h>

void wp_put_json_string(struct wp_text *out, const char *string)
{
    wp_put(out, "\"");
    while (*string != '\0') {
        size_t length = wp_utf8_length(string);

        if (length == 0)
            wp_put(out, "\xef\xbf\xbd");
        else if (*string == '"' || *string == '\\')
            wp_put(out, "\\%c", *string);
        else if (wp_is_control(string))
            wp_put(out, "\\u%04x", (unsigned char)string[length - 1]);
        else
            wp_put_bytes(out, string, length);
        string += WP_MAX(length, 1);
    }
    wp_put(out, "\"");
}

void wp_put_json_member(struct wp_text *out, const char *before, const char *key, const char *value)
{
    wp_put(out, "%s\"%s\": ", before, key);
    wp_put_json_string(out, value);
}

void wp_put_json_figure(struct wp_text *out, const char *key, double value, int decimals)
{
    if (value >= 0)
        wp_put(out, ", \"%s\": %s", key, WP_FIXED(value, decimals));
}

static const char *json_boolean(bool value)
{
    return value ? "true" : "false";
}

static void put_json_device(struct wp_text *out, const struct wp_device_line *device, bool first)
{
    wp_put_json_member(out, first ? "\n      {" : ",\n      {", "name", device->name);
    wp_put_json_member(out, ", ", "label", device->label);
    wp_put_json_member(out, ", ", "cache", device->cache);
    wp_put(out, ", \"depth\": %u, \"at_fault\": %s,\n        \"commits\": %u, \"writes\": %u",
           device->depth, json_boolean(device->at_fault), device->commits, device->writes);
    wp_put_json_figure(out, "flushes", device->counts_flushes ? device->flushes : -1.0, 0);
    wp_put(out, "}");
}

static void put_json_system(struct wp_text *out, const struct wp_report *report)
{
    const struct wp_system *system = &report->system;
    const char *before = "\n    ";

    wp_put(out, "  \"system\": {");
    for (const struct wp_system_field *field = wp_system_fields(); field->key != NULL; field++) {
        const char *member = (const char *)system + field->offset;

        if (field->optional && member[0] == '\0')
            continue;
        if (field->size > 0)
            wp_put_json_member(out, before, field->key, member);
        else
            wp_put(out, "%s\"%s\": %s", before, field->key, json_boolean(*(const bool *)member));
        before = ",\n    ";
    }
    wp_put(out, "%s", report->omits_devices ? "" : ",\n    \"devices\": [");
    for (unsigned i = 0; i < report->device_count; i++)
        put_json_device(out, &report->devices[i], i == 0);
    wp_put(out, "%s\n  },\n", report->omits_devices ? "" : "]");
}

static void put_json_log_search(struct wp_text *out, const struct wp_log_search *search)
{
    if (search->result == 0)
        return;
    wp_put_json_member(out, "  \"log_search\": {", "result", wp_log_result_word(search->result));
    if (search->elsewhere[0] != '\0')
        wp_put_json_member(out, ", ", "elsewhere", search->elsewhere);
    if (search->has_binary_log)
        wp_put(out, ", \"binary_log\": true");
    if (search->has_rollback_journal)
        wp_put(out, ", \"rollback_journal\": true");
    wp_put(out, "},\n");
}

static void put_json_settings(struct wp_text *out, const struct wp_settings *settings)
{
    wp_put(out, "  \"settings\": {\n    \"block_size\": %" PRIu64 ", \"segment_size\": %" PRIu64,
           settings->block_size, settings->segment_size);
    wp_put_json_member(out, ", ", "workload", wp_workload_name(settings));
    wp_put_json_member(out, ",\n    ", "effort", wp_word(WP_EFFORTS, settings->effort));
    wp_put(out, ", \"direct\": %s, \"timing\": %s, \"seed\": %" PRIu64,
           json_boolean(settings->direct), json_boolean(!settings->no_timing), settings->seed);
    if (settings->log != 0)
        wp_put_json_member(out, ",\n    ", "log", wp_word(WP_LOGS, settings->log));
    if (settings->workload == WP_LOG || settings->log != 0)
        wp_put(out, ",\n    \"commits\": \"%s\", \"align\": %" PRIu64,
               wp_describe_commits((char[WP_LINE_MAX]){0}, settings), settings->align);
    if (settings->background == WP_AUTO_RATE)
        wp_put_json_member(out, ", ", "background", "auto");
    else if (settings->background != 0)
        wp_put(out, ", \"background\": \"%" PRIu64 "\"", settings->background);
    if (settings->engine_version != 0)
        wp_put_json_member(out, ", ", "engine_version",
                           wp_release_name((char[WP_NAME_MAX]){0}, settings->engine_version));
    wp_put(out, "%s\n  },\n", settings->recycled ? ", \"recycled\": true" : "");
}

static void put_json_verdict(struct wp_text *out, const struct wp_verdict *verdict)
{
    wp_put_json_member(out, "{", "value", wp_word(WP_VERDICTS, verdict->value));
    if (verdict->flush != 0)
        wp_put_json_member(out, ", ", "flush", wp_word(WP_FLUSHES, verdict->flush));
    if (verdict->error[0] != '\0')
        wp_put_json_member(out, ", ", "error", verdict->error);
    wp_put_json_member(out, ",\n      ", "reason", verdict->reason);
    wp_put_json_member(out, ",\n      ", "evidence", verdict->evidence);
    wp_put(out, "}");
}

static void put_json_answers(struct wp_text *out, const struct wp_report *report)
{
    wp_put(out, "  \"verdicts\": {");
    for (int check = 1, written = 0; check < WP_CHECKS_END; check++) {
        if (report->verdicts[check].omitted)
            continue;
        wp_put(out, "%s\n    \"%s\": ", written++ > 0 ? "," : "", wp_check_name(check));
        put_json_verdict(out, &report->verdicts[check]);
    }
    wp_put(out, "\n  },\n");
    if (report->second_descriptor.value != 0) {
        wp_put(out, "  \"second_descriptor\": ");
        put_json_verdict(out, &report->second_descriptor);
        wp_put(out, ",\n");
    }
    wp_put(out, "  \"choices\": {");
    for (int choice = 1; choice <= wp_choice_count(&report->settings); choice++) {
        const int *offered = report->settings.preferences[choice].offered;

        wp_put(out, "%s\n    \"%s\": ", choice > 1 ? "," : "", wp_choice(choice)->name);
        wp_put_json_member(out, "{", "value", wp_chosen_name(report, choice));
        wp_put_json_member(out, ", ", "origin",
                           wp_word(WP_ORIGINS, report->choices[choice].origin));
        wp_put_json_member(out, ", ", "default",
                           wp_word(choice, report->settings.preferences[choice].default_method));
        for (int i = 0; offered[i] != 0; i++)
            wp_put(out, "%s\"%s\"%s", i == 0 ? ",\n      \"offered\": [" : ", ",
                   wp_word(choice, offered[i]), offered[i + 1] == 0 ? "]" : "");
        wp_put_json_member(out, ",\n      ", "reason", report->choices[choice].reason);
        wp_put(out, "}");
    }
    wp_put(out, "\n  },\n");
}

static void put_json_timing(struct wp_text *out, const struct wp_report *report,
                            const struct wp_timing *timing)
{
    wp_put_json_member(out, ", ", "workload", wp_word(WP_WORKLOADS, timing->workload));
    wp_put(out, ", \"bytes\": %" PRIu64 ",\n      \"samples\": %u", timing->bytes, timing->samples);
    if (timing->workload == WP_SWEEP && timing->clients == 0)
        wp_put(out, ", \"writes\": %" PRIu64, wp_sweep_writes(report, timing));
    wp_put_json_figure(out, "clients", timing->clients > 0 ? timing->clients : -1.0, 0);
    wp_put_json_figure(out, "commits_per_s", timing->clients > 0 ? timing->commits_per_s : -1, 1);
    wp_put_json_figure(out, "p25_us", timing->p25_us, 1);
    wp_put_json_figure(out, "p50_us", timing->p50_us, 1);
    wp_put_json_figure(out, "p75_us", timing->p75_us, 1);
    wp_put_json_figure(out, "p99_us", timing->p99_us, 1);
    wp_put_json_figure(out, "mean_us", timing->mean_us, 1);
    wp_put_json_figure(out, "max_us", timing->max_us, 1);
    wp_put_json_figure(out, "creation_us", timing->creation_us, 1);
    wp_put_json_figure(out, "flushes_per_commit", timing->flushes, 2);
    wp_put(out, "%s}", timing->unverified ? ", \"unverified\": true" : "");
}

static void put_json_timings(struct wp_text *out, const struct wp_report *report)
{
    wp_put(out, "  \"timings\": [");
    for (unsigned i = 0; i < report->timing_count; i++) {
        const struct wp_timing *timing = &report->timings[i];

        wp_put_json_member(out, i > 0 ? ",\n    {" : "\n    {", "choice",
                           wp_choice(timing->choice)->name);
        wp_put_json_member(out, ", ", "method", wp_timing_name(timing));
        put_json_timing(out, report, timing);
    }
    wp_put(out, "%s],\n", report->timing_count > 0 ? "\n  " : "");
}

static void put_json_combinations(struct wp_text *out, const struct wp_report *report)
{
    if (report->combined_count == 0)
        return;
    wp_put(out, "  \"combinations\": [");
    for (unsigned i = 0; i < report->combined_count; i++) {
        const struct wp_setup *setup = &report->combinations[report->combined[i].method];

        wp_put(out, "%s\n    {\"number\": %d", i > 0 ? "," : "", report->combined[i].method);
        for (int choice = 1; choice <= WP_CHOICES; choice++)
            wp_put_json_member(out, ", ", wp_choice(choice)->name,
                               wp_word(choice, setup->methods[choice]));
        put_json_timing(out, report, &report->combined[i]);
    }
    wp_put(out, "\n  ],\n");
}

static void put_json_load(struct wp_text *out, const struct wp_load *load)
{
    if (load->bytes_per_s > 0)
        wp_put(out,
               "  \"background\": {\"bytes_per_s\": %" PRIu64 ", \"bytes_written\": %" PRIu64
               ", \"byte_limit\": %" PRIu64 "},\n",
               load->bytes_per_s, load->bytes_written, load->byte_limit);
}

void wp_put_json_remarks(struct wp_text *out, const char *key, const struct wp_remarks *remarks)
{
    wp_put(out, "  \"%s\": [", key);
    for (unsigned i = 0; i < remarks->count; i++) {
        wp_put(out, "%s\n    ", i > 0 ? "," : "");
        wp_put_json_string(out, remarks->lines[i]);
    }
    wp_put(out, "%s],\n", remarks->count > 0 ? "\n  " : "");
}

void wp_write_json(struct wp_text *out, const struct wp_report *report,
                   const struct wp_style *style)
{
    (void)style;
    wp_put(out, "{\n  \"format\": %d,\n", WP_JSON_FORMAT);
    wp_put_json_member(out, "  ", "version", report->version);
    wp_put(out, ",\n  \"probed\": %s,\n", json_boolean(report->probed));
    put_json_system(out, report);
    put_json_log_search(out, &report->log_search);
    put_json_settings(out, &report->settings);
    put_json_answers(out, report);
    put_json_timings(out, report);
    put_json_combinations(out, report);
    put_json_load(out, &report->load);
    wp_put_json_remarks(out, "warnings", &report->warnings);
    wp_put_json_remarks(out, "notes", &report->notes);
    if (report->advice.count > 0)
        wp_put_json_remarks(out, "advice", &report->advice);
    if (report->cure[0] != '\0') {
        wp_put_json_member(out, "  ", "cure", report->cure);
        wp_put(out, ",\n");
    }
    wp_put(out, "  \"elapsed_s\": %s,\n  \"bytes_written\": %" PRIu64 "\n}\n",
           WP_FIXED(report->elapsed_s, 3), report->bytes_written);
}
