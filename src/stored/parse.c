/* From JSON to a report. Unknown keys are passed over; a known key must have the right type. */
#include "stored.h"
#include "../latency/conditions.h"
#include "../latency/latency.h"

/* After the first error the reader yields defaults, so that no step needs a check of its own. */
struct reader {
    char *error, *skipped;
    char place[WP_NAME_MAX]; /* "verdicts.fsync." */
};

static void complain(struct reader *reader, const char *key, const char *problem,
                     const char *detail)
{
    if (reader->error[0] == '\0')
        wp_format(reader->error, WP_LINE_MAX, "'%s%s' %s%s", reader->place, key, problem, detail);
}

/* NULL if KEY is absent, null or of another type. Every number is read as a real. */
static const json_t *member(struct reader *reader, const json_t *object, const char *key,
                            json_type type, bool required)
{
    static const char *const type_names[] = {[JSON_OBJECT] = "an object",
                                             [JSON_ARRAY] = "an array",
                                             [JSON_STRING] = "a string",
                                             [JSON_REAL] = "a number",
                                             [JSON_TRUE] = "true or false"};
    const json_t *value = json_object_get(object, key);

    if (value == NULL) {
        if (required)
            complain(reader, key, "is missing", "");
        return NULL;
    }
    if (json_typeof(value) == type || (type == JSON_TRUE && json_is_false(value)))
        return value;
    if (required || !json_is_null(value) || type == JSON_OBJECT || type == JSON_ARRAY)
        complain(reader, key, "must be ", type_names[type]);
    return NULL;
}

static void read_string(struct reader *reader, const json_t *object, const char *key, char *to,
                        size_t size)
{
    const json_t *value = member(reader, object, key, JSON_STRING, false);

    /* The writer spends three bytes on one that is not UTF-8, so a field may grow. */
    if (value != NULL && !wp_format(to, size, "%s", json_string_value(value)) &&
        json_string_length(value) > 3 * size)
        complain(reader, key, "is longer than walprobe ever writes", "");
}

static bool read_flag(struct reader *reader, const json_t *object, const char *key, bool absent)
{
    const json_t *value = member(reader, object, key, JSON_TRUE, false);

    return value != NULL ? json_is_true(value) : absent;
}

/* ABSENT is what an optional number gives; REQUIRED stands for none. */
#define REQUIRED (-2.0)
static double read_number(struct reader *reader, const json_t *object, const char *key, double most,
                          double absent)
{
    const json_t *value = member(reader, object, key, JSON_REAL, absent <= REQUIRED);
    double number = json_real_value(value);

    if (value != NULL && number >= 0 && number <= most)
        return number;
    if (value != NULL)
        complain(reader, key, "must be from 0 to ", WP_FIXED(most, 0));
    return absent <= REQUIRED ? 0 : absent;
}

static uint64_t read_whole(struct reader *reader, const json_t *object, const char *key,
                           double most, double absent)
{
    double number = read_number(reader, object, key, most, absent);
    uint64_t whole = (uint64_t)number;

    if ((double)whole < number)
        complain(reader, key, "must be a whole number", "");
    return whole;
}

/* ABSENT is what an optional word gives; 0 makes it required. */
static int read_word(struct reader *reader, const json_t *object, const char *key, int vocabulary,
                     int absent)
{
    const json_t *value = member(reader, object, key, JSON_STRING, absent == 0);
    int word = value != NULL ? wp_word_value(vocabulary, json_string_value(value)) : absent;
    char valid[WP_NAME_MAX];

    if (word == 0)
        complain(reader, key, "must be one of ", wp_words(valid, vocabulary));
    return WP_MAX(word, 1);
}

static bool string_is(const json_t *object, const char *key, const char *wanted)
{
    const char *value = json_string_value(json_object_get(object, key));

    return value != NULL && strcmp(value, wanted) == 0;
}

/* Steps into a member of the object that PARENT names, which is "" or ends with a dot. */
static const json_t *enter(struct reader *reader, const json_t *object, const char *parent,
                           const char *key, bool required)
{
    const json_t *inner;

    WP_SET(reader->place, "%s", parent);
    inner = member(reader, object, key, JSON_OBJECT, required);
    WP_ADD(reader->place, "%s.", key);
    return inner;
}

static void read_system(struct reader *reader, const json_t *root, struct wp_system *system)
{
    const json_t *object = enter(reader, root, "", "system", true);

    for (const struct wp_system_field *field = wp_system_fields(); field->key != NULL; field++) {
        char *to = (char *)system + field->offset;

        if (field->size > 0)
            read_string(reader, object, field->key, to, field->size);
        else
            *(bool *)to = read_flag(reader, object, field->key, false);
    }
}

static void read_log_search(struct reader *reader, const json_t *root, struct wp_log_search *search)
{
    const json_t *object = enter(reader, root, "", "log_search", false);

    for (enum wp_log_result result = WP_LOG_FOUND; result <= WP_LOG_UNKNOWN; result++)
        if (string_is(object, "result", wp_log_result_word(result)))
            search->result = result;
    if (object != NULL && search->result == 0)
        complain(reader, "result", "must be one of ", "found, none, elsewhere, unknown");
    read_string(reader, object, "elsewhere", search->elsewhere, sizeof search->elsewhere);
    search->has_binary_log = read_flag(reader, object, "binary_log", false);
    search->has_rollback_journal = read_flag(reader, object, "rollback_journal", false);
}

static void read_log(struct reader *reader, const json_t *object, struct wp_settings *settings)
{
    const char *commits = json_string_value(member(reader, object, "commits", JSON_STRING, true));
    char error[WP_LINE_MAX];

    if (commits != NULL && wp_settings_set(settings, "commits", commits, error) < 0)
        complain(reader, "commits", "is not a list of commits", "");
    settings->align = read_whole(reader, object, "align", WP_GIB, REQUIRED);
}

static void read_load_and_release(struct reader *reader, const json_t *object,
                                  struct wp_settings *settings)
{
    const char *rate = json_string_value(member(reader, object, "background", JSON_STRING, false));
    const char *release =
        json_string_value(member(reader, object, "engine_version", JSON_STRING, false));
    char error[WP_LINE_MAX];

    if (rate != NULL && wp_settings_set(settings, "background", rate, error) < 0)
        complain(reader, "background", "is not a rate", "");
    if (release != NULL && !cli_parse_release(release, &settings->engine_version))
        complain(reader, "engine_version", "is not a release", "");
}

static void read_settings(struct reader *reader, const json_t *root, struct wp_settings *settings)
{
    const json_t *object = enter(reader, root, "", "settings", false);
    char name[WP_NAME_MAX] = "";

    *settings = WP_USUAL_SETTINGS;
    settings->block_size =
        read_whole(reader, object, "block_size", WP_GIB, (double)settings->block_size);
    settings->segment_size =
        read_whole(reader, object, "segment_size", WP_GIB, (double)settings->segment_size);
    if (settings->block_size == 0)
        complain(reader, "block_size", "must not be 0", "");
    settings->seed = read_whole(reader, object, "seed", 0x1p53, (double)settings->seed);
    settings->effort = read_word(reader, object, "effort", WP_EFFORTS, WP_NORMAL);
    settings->direct = read_flag(reader, object, "direct", false);
    settings->no_timing = !read_flag(reader, object, "timing", true);
    settings->recycled = read_flag(reader, object, "recycled", false);
    if (string_is(object, "workload", "log") || json_object_get(object, "commits") != NULL)
        read_log(reader, object, settings);
    if (json_object_get(object, "workload") != NULL && !string_is(object, "workload", "any") &&
        !string_is(object, "workload", "log"))
        settings->workload = read_word(reader, object, "workload", WP_NAMEABLE_WORKLOADS, 0);
    /* The name only labels the report, so one that a later release adds is passed over. */
    read_string(reader, object, "log", name, sizeof name);
    settings->log = wp_word_value(WP_LOGS, name);
    read_load_and_release(reader, object, settings);
}

static void read_verdict(struct reader *reader, const json_t *object, bool of_sync,
                         struct wp_verdict *verdict)
{
    if (object == NULL)
        return;
    verdict->value = read_word(reader, object, "value", WP_VERDICTS, 0);
    if (of_sync)
        verdict->flush = read_word(reader, object, "flush", WP_FLUSHES, WALPROBE_FLUSH_UNOBSERVED);
    read_string(reader, object, "reason", verdict->reason, sizeof verdict->reason);
    read_string(reader, object, "evidence", verdict->evidence, sizeof verdict->evidence);
    read_string(reader, object, "error", verdict->error, sizeof verdict->error);
    verdict->fails = verdict->error[0] != '\0';
}

/* A name that this release does not know is passed over. */
static void read_offered(struct reader *reader, const json_t *object, int choice, int *offered)
{
    const json_t *names = member(reader, object, "offered", JSON_ARRAY, false);

    for (size_t i = 0; i < WP_MIN(json_array_size(names), WP_MAX_METHODS); i++) {
        const char *name = json_string_value(json_array_get(names, i));

        if (name == NULL)
            complain(reader, "offered", "must hold only ", "strings");
        else if ((*offered = wp_word_value(choice, name)) != 0)
            offered++;
    }
}

static void read_answers(struct reader *reader, const json_t *root, struct wp_report *report)
{
    const json_t *verdicts = enter(reader, root, "", "verdicts", true);
    const json_t *choices = enter(reader, root, "", "choices", true);

    for (int check = 1; check < WP_CHECKS_END; check++) {
        struct wp_verdict *verdict = &report->verdicts[check];
        const json_t *object = enter(reader, verdicts, "verdicts.", wp_check_name(check), false);

        *verdict = (struct wp_verdict){WALPROBE_VERDICT_UNVERIFIED,
                                       check <= WP_SYNC_METHODS ? WALPROBE_FLUSH_UNOBSERVED : 0,
                                       .reason = ""};
        verdict->omitted = object == NULL;
        if (object == NULL)
            WP_SET(verdict->reason, "could not be tested: the report does not have it");
        read_verdict(reader, object, check <= WP_SYNC_METHODS, verdict);
        report->probed |= object != NULL;
    }
    read_verdict(reader, enter(reader, root, "", "second_descriptor", false), true,
                 &report->second_descriptor);
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const json_t *object = enter(reader, choices, "choices.", wp_choice(choice)->name, false);
        struct wp_preference *preference = &report->settings.preferences[choice];
        struct wp_decision *decision = &report->choices[choice];

        preference->default_method = read_word(reader, object, "default", choice, 1);
        decision->value = read_word(reader, object, "value", choice, object == NULL);
        if (choice == WALPROBE_CHOICE_WRITE && object == NULL && report->settings.direct)
            decision->value = WALPROBE_WRITE_DIRECT;
        read_offered(reader, object, choice, preference->offered);
        decision->origin = read_word(reader, object, "origin", WP_ORIGINS, WALPROBE_ORIGIN_DEFAULT);
        preference->pinned = decision->origin == WALPROBE_ORIGIN_PINNED ? decision->value : 0;
        WP_SET(decision->reason, "%s", object == NULL ? "the report does not have it" : "");
        read_string(reader, object, "reason", decision->reason, sizeof decision->reason);
    }
}

/* False if the row names a choice, method or workload that this release does not know, as that of
 * a later release or a patched one may; that name is then in UNKNOWN, of WP_NAME_MAX bytes. */
static bool read_timing_names(struct reader *reader, const json_t *object, struct wp_timing *timing,
                              char *unknown)
{
    static const char *const keys[] = {"choice", "method", "workload"};
    const char *names[WP_COUNT(keys)];

    for (size_t i = 0; i < WP_COUNT(keys); i++)
        if ((names[i] = json_string_value(member(reader, object, keys[i], JSON_STRING, true))) ==
            NULL)
            return true;
    timing->choice = WP_CHOICES;
    while (timing->choice > 0 && strcmp(wp_choice(timing->choice)->name, names[0]) != 0)
        timing->choice--;
    timing->method = wp_word_value(timing->choice, names[1]);
    timing->workload = wp_word_value(WP_WORKLOADS, names[2]);
    wp_format(unknown, WP_NAME_MAX, "%s",
              names[timing->choice == 0     ? 0
                    : timing->workload == 0 ? 2
                                            : 1]);
    return timing->choice != 0 && timing->workload != 0 &&
           (timing->method != 0 ||
            (timing->workload == WP_SWEEP && strcmp(names[1], "unsynced") == 0));
}

static void read_timing_figures(struct reader *reader, const json_t *object,
                                struct wp_timing *timing)
{
    const double longest_us = 1e12;

    timing->samples = (unsigned)read_whole(reader, object, "samples", 1e6, REQUIRED);
    timing->bytes = read_whole(reader, object, "bytes", 1e12, 0);
    timing->p50_us = read_number(reader, object, "p50_us", longest_us, REQUIRED);
    timing->p25_us = read_number(reader, object, "p25_us", longest_us, timing->p50_us);
    timing->p75_us = read_number(reader, object, "p75_us", longest_us, timing->p50_us);
    timing->p99_us = read_number(reader, object, "p99_us", longest_us, -1);
    timing->mean_us = read_number(reader, object, "mean_us", longest_us, -1);
    timing->max_us = read_number(reader, object, "max_us", longest_us, -1);
    timing->creation_us = read_number(reader, object, "creation_us", longest_us, -1);
    timing->flushes = read_number(reader, object, "flushes_per_commit", 1e9, -1);
    timing->clients = (unsigned)read_whole(reader, object, "clients", WP_MOST_CLIENTS, 0);
    timing->commits_per_s = read_number(reader, object, "commits_per_s", 1e12, 0);
    timing->unverified = read_flag(reader, object, "unverified", false);
}

/* The array KEY, if it has at most MOST items and all are of TYPE. */
static const json_t *read_array(struct reader *reader, const json_t *root, const char *key,
                                json_type type, size_t most)
{
    const json_t *array;

    reader->place[0] = '\0';
    array = member(reader, root, key, JSON_ARRAY, false);
    if (json_array_size(array) > most)
        complain(reader, key, "has more items than ", WP_FIXED((double)most, 0));
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_typeof(json_array_get(array, i)) != type)
            complain(reader, key, "must hold only ",
                     type == JSON_OBJECT ? "objects"
                     : type == JSON_REAL ? "numbers"
                                         : "strings");
    return reader->error[0] == '\0' ? array : NULL;
}

static void read_remarks(struct reader *reader, const json_t *root, const char *key,
                         struct wp_remarks *remarks)
{
    const json_t *array = read_array(reader, root, key, JSON_STRING, WP_MAX_REMARKS);

    for (size_t i = 0; i < json_array_size(array); i++)
        wp_remark(remarks, "%s", json_string_value(json_array_get(array, i)));
}

static void read_devices(struct reader *reader, const json_t *root, struct wp_report *report)
{
    const json_t *devices =
        read_array(reader, json_object_get(root, "system"), "devices", JSON_OBJECT, WP_MAX_DEVICES);

    report->omits_devices = devices == NULL;
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *object = json_array_get(devices, i);
        struct wp_device_line *device = &report->devices[report->device_count++];

        WP_SET(reader->place, "system.devices[%zu].", i);
        read_string(reader, object, "name", device->name, sizeof device->name);
        read_string(reader, object, "label", device->label, sizeof device->label);
        read_string(reader, object, "cache", device->cache, sizeof device->cache);
        device->depth = (unsigned)read_whole(reader, object, "depth", WP_MAX_DEVICES, 0);
        device->at_fault = read_flag(reader, object, "at_fault", false);
        device->commits = (unsigned)read_whole(reader, object, "commits", 1e6, 0);
        device->writes = (unsigned)read_whole(reader, object, "writes", 1e6, 0);
        device->flushes = (unsigned)read_whole(reader, object, "flushes", 1e6, 0);
        device->counts_flushes = json_is_number(json_object_get(object, "flushes"));
    }
}

static void read_timings(struct reader *reader, const json_t *root, struct wp_report *report)
{
    const json_t *timings = read_array(reader, root, "timings", JSON_OBJECT, WP_MAX_TIMINGS);
    char unknown[WP_NAME_MAX];

    for (size_t i = 0; i < json_array_size(timings); i++) {
        struct wp_timing *timing = &report->timings[report->timing_count];

        WP_SET(reader->place, "timings[%zu].", i);
        if (read_timing_names(reader, json_array_get(timings, i), timing, unknown)) {
            read_timing_figures(reader, json_array_get(timings, i), timing);
            report->timing_count++;
        } else {
            size_t skipped = i + 1 - report->timing_count;

            wp_format(reader->skipped, WP_LINE_MAX,
                      "skipped %zu timing%s that this walprobe does not know, such as '%s'",
                      skipped, wp_plural(skipped), unknown);
        }
    }
}

static void read_combinations(struct reader *reader, const json_t *root, struct wp_report *report)
{
    const json_t *rows =
        read_array(reader, root, "combinations", JSON_OBJECT, WP_MAX_COMBINED_TIMINGS);

    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        struct wp_timing *timing = &report->combined[report->combined_count++];

        WP_SET(reader->place, "combinations[%zu].", i);
        timing->choice = WP_COMBINED;
        timing->method = (int)read_whole(reader, row, "number", WP_MAX_COMBINATIONS, REQUIRED);
        timing->workload = read_word(reader, row, "workload", WP_WORKLOADS, 0);
        for (int choice = 1; choice <= WP_CHOICES; choice++)
            report->combinations[timing->method].methods[choice] =
                read_word(reader, row, wp_choice(choice)->name, choice, 0);
        read_timing_figures(reader, row, timing);
    }
}

static void read_load(struct reader *reader, const json_t *root, struct wp_load *load)
{
    const json_t *object = enter(reader, root, "", "background", false);

    load->bytes_per_s = read_whole(reader, object, "bytes_per_s", 1e15, 0);
    load->bytes_written = read_whole(reader, object, "bytes_written", 1e15, 0);
    load->byte_limit = read_whole(reader, object, "byte_limit", 1e15, 0);
}

static void read_slice(struct reader *reader, const json_t *object, struct wp_slice *slice)
{
    const double longest_us = 1e13;

    slice->commits = read_whole(reader, object, "commits", 1e15, REQUIRED);
    if (slice->commits == 0)
        return;
    slice->end_s = read_number(reader, object, "end_s", 1e9, REQUIRED);
    slice->mean_us = read_number(reader, object, "mean_us", longest_us, REQUIRED);
    slice->p50_us = read_number(reader, object, "p50_us", longest_us, REQUIRED);
    slice->p99_us = read_number(reader, object, "p99_us", longest_us, -1);
    slice->max_us = read_number(reader, object, "max_us", longest_us, REQUIRED);
    slice->sync_p50_us = read_number(reader, object, "sync_p50_us", longest_us, 0);
}

/* The place of KEY's value in WORDS. One that a later release adds gives 0, as none does. */
static int read_condition(struct reader *reader, const json_t *object, const char *key,
                          const char *const *words)
{
    const char *value = json_string_value(member(reader, object, key, JSON_STRING, false));

    for (int i = 0; value != NULL && words[i] != NULL; i++)
        if (strcmp(value, words[i]) == 0)
            return i;
    return 0;
}

static void read_conditions(struct reader *reader, const json_t *object,
                            struct wp_conditions *conditions)
{
    conditions->processors =
        (enum wp_processors)read_condition(reader, object, "processors", wp_processors_words);
    conditions->direct_path =
        (enum wp_direct_path)read_condition(reader, object, "direct_path", wp_direct_path_words);
    conditions->file_bytes = read_whole(reader, object, "file_bytes", 1e15, 0);
}

static void read_latency(struct reader *reader, const json_t *root, struct wp_latency *latency)
{
    const json_t *object = enter(reader, root, "", "latency", false);
    const json_t *inner;

    if (object == NULL)
        return;
    read_slice(reader, object, &latency->whole);
    read_conditions(reader, object, &latency->conditions);
    latency->commits_per_s = read_number(reader, object, "commits_per_s", 1e12, -1);
    latency->traffic = (struct wp_traffic){
        .clients = (unsigned)read_whole(reader, object, "clients", WP_MOST_CLIENTS, 0),
        .rate = read_whole(reader, object, "rate", WP_MOST_RATE, 0),
        .checkpoint = read_whole(reader, object, "checkpoint", 1e15, 0),
        .alone = !read_flag(reader, object, "group_commit", true),
        .has_one_writer = read_flag(reader, object, "one_writer", false),
        .keeps_defaults = read_flag(reader, object, "keeps_defaults", false)};
    latency->checkpoints = read_whole(reader, object, "checkpoints", 1e15, 0);
    latency->least_us = read_number(reader, object, "least_us", 1e13, 0);
    for (enum wp_own_work work = WP_OWN_CHECKPOINT; work <= WP_OWN_SEGMENT; work++)
        if (string_is(object, "longest_met", wp_own_work_word(work)))
            latency->longest_met = work;
    latency->tail_us = read_number(reader, object, "tail_us", 1e13, -1);
    latency->duration_s = read_number(reader, object, "duration_s", 1e9, 0);
    latency->limit_us = read_number(reader, object, "limit_us", 1e13, 0);
    read_string(reader, object, "stopped", latency->stopped, sizeof latency->stopped);
    latency->with_second_file = read_flag(reader, object, "second_file", false);
    latency->broken = read_flag(reader, object, "broken", false);
    if ((inner = enter(reader, object, "latency.", "per_sync", false)) != NULL)
        read_slice(reader, inner, &latency->per_sync);
    inner = enter(reader, object, "latency.", "per_commit", false);
    for (enum wp_cost cost = 0; cost < (enum wp_cost)WP_COSTS; cost++)
        latency->costs[cost] = read_number(reader, inner, wp_cost_key(cost), 1e13, -1);
    inner = read_array(reader, object, "histogram", JSON_REAL, WP_DOUBLINGS);
    for (size_t i = 0; i < json_array_size(inner); i++) {
        double count = json_real_value(json_array_get(inner, i));

        if (count >= 0 && count <= 1e15)
            latency->histogram[i] = (uint64_t)count;
        else
            complain(reader, "histogram", "must hold only ", "counts");
    }
    inner = read_array(reader, object, "slices", JSON_OBJECT, WP_MAX_SLICES);
    for (size_t i = 0; i < json_array_size(inner); i++) {
        WP_SET(reader->place, "latency.slices[%zu].", i);
        read_slice(reader, json_array_get(inner, i), &latency->slices[latency->slice_count++]);
    }
}

static void read_report(struct reader *reader, const json_t *root, struct wp_report *report)
{
    uint64_t format = read_whole(reader, root, "format", 1e15, REQUIRED);

    if (format != WP_JSON_FORMAT)
        complain(reader, "format",
                 format > WP_JSON_FORMAT
                     ? "is newer than this walprobe reads; upgrade it to open format "
                     : "is unknown: ",
                 WP_FIXED((double)format, 0));
    read_string(reader, root, "version", report->version, sizeof report->version);
    report->elapsed_s = read_number(reader, root, "elapsed_s", 1e9, 0);
    report->bytes_written = read_whole(reader, root, "bytes_written", 1e15, 0);
    read_string(reader, root, "cure", report->cure, sizeof report->cure);
    read_system(reader, root, &report->system);
    read_log_search(reader, root, &report->log_search);
    read_settings(reader, root, &report->settings);
    read_answers(reader, root, report);
    read_remarks(reader, root, "warnings", &report->warnings);
    read_remarks(reader, root, "notes", &report->notes);
    read_remarks(reader, root, "advice", &report->advice);
    report->probed = read_flag(reader, root, "probed", report->probed);
    read_devices(reader, root, report);
    read_timings(reader, root, report);
    read_combinations(reader, root, report);
    read_load(reader, root, &report->load);
    read_latency(reader, root, &report->latency);
    stored_doubt_unseen_flushes(report);
}

bool stored_parse(char *bytes, size_t size, struct wp_report *report, char *error, char *skipped)
{
    struct reader reader = {error, skipped, ""};
    json_t *root = stored_json(bytes, size, error);

    if (root == NULL)
        return false;
    error[0] = skipped[0] = '\0';
    memset(report, 0, sizeof *report);
    if (json_is_object(root))
        read_report(&reader, root, report);
    else
        wp_format(error, WP_LINE_MAX, "it is an array, and a report is an object");
    json_decref(root);
    return error[0] == '\0';
}
