/* walprobe run, as the command has it: the probe's own run, and then the latency of its choices. */
#include "command.h"
#include "conditions.h"

#include <sys/mman.h>
#include <sys/statvfs.h>

#define HOUR (3600 * WP_SECOND)
/* For making the segment and for the last commit, and for all those that --max-p99 may need. */
#define TIME_TO_SPARE (60 * WP_SECOND)

/* The races leave this fraction of the time limit. */
enum { SHARE_KEPT_FOR_COSTS = 10 };

/* How long clients commit, unless --duration or --max-p99 says. */
#define USUAL_DURATION (5 * WP_SECOND)
#define LARGEST_FITTED_CHECKPOINT (256 * WP_MIB)
/* Bytes a second. A run that waits for a checkpoint gives up on a disk that is slower. */
#define SLOWEST_CHECKPOINT WP_MIB

/* A stage takes no data of the caller's, so the child finds the tally here. */
static struct wp_tally *shared_tally;

static enum cli_status take_time(uint64_t *to, const char *name, const char *value, int64_t least,
                                 const char *expected)
{
    if (wp_parse_time(value, to) && *to >= (uint64_t)least && *to <= (uint64_t)(1000 * HOUR))
        return CLI_OK;
    return cli_fail(CLI_USAGE, "invalid --%s '%s': expected a time from %s", name, value, expected);
}

static enum cli_status take_duration(struct cli_arguments *arguments, const char *value)
{
    return take_time(&arguments->duration, "duration", value, WP_MILLISECOND,
                     "1ms to 1000h, such as 10min");
}

static enum cli_status take_max_p99(struct cli_arguments *arguments, const char *value)
{
    return take_time(&arguments->max_p99, "max-p99", value, WP_MICROSECOND,
                     "1us to 1000h, such as 10ms");
}

static enum cli_status take_clients(struct cli_arguments *arguments, const char *value)
{
    uint64_t clients = 0;

    if (!wp_parse_count(value, &clients) || clients < 1 || clients > WP_MOST_CLIENTS)
        return cli_fail(CLI_USAGE, "invalid --clients '%s': expected a number from 1 to %d", value,
                        WP_MOST_CLIENTS);
    arguments->traffic.clients = (unsigned)clients;
    return CLI_OK;
}

static enum cli_status take_no_group_commit(struct cli_arguments *arguments, const char *value)
{
    (void)value;
    arguments->traffic.alone = true;
    return CLI_OK;
}

static enum cli_status take_second_file(struct cli_arguments *arguments, const char *value)
{
    enum { MOST_SYNCS = 7 };
    const char *count = value;
    char size[WP_NAME_MAX];
    uint64_t bytes = 0;
    uint64_t syncs = 1;

    wp_next_field(&count, 'x', size, sizeof size);
    if (!wp_parse_size(size, &bytes) || (count != NULL && !wp_parse_count(count, &syncs)) ||
        bytes < 1 || bytes > WP_MOST_SECOND_BYTES || syncs < 1 || syncs > MOST_SYNCS)
        return cli_fail(CLI_USAGE,
                        "invalid --second-file '%s': expected SIZE[xSYNCS], such as 120 or 4kx3, "
                        "with at most 64KiB and %d syncs",
                        value, MOST_SYNCS);
    arguments->traffic.second_bytes = (unsigned)bytes;
    arguments->traffic.second_syncs = (unsigned)syncs;
    return CLI_OK;
}

static enum cli_status take_one_writer(struct cli_arguments *arguments, const char *value)
{
    (void)value;
    arguments->traffic.has_one_writer = true;
    return CLI_OK;
}

static enum cli_status take_rate(struct cli_arguments *arguments, const char *value)
{
    uint64_t *rate = &arguments->traffic.rate;

    if (wp_parse_count(value, rate) && *rate >= 1 && *rate <= WP_MOST_RATE)
        return CLI_OK;
    return cli_fail(CLI_USAGE, "invalid --rate '%s': expected from 1 to %d commits a second", value,
                    WP_MOST_RATE);
}

static enum cli_status take_checkpoint(struct cli_arguments *arguments, const char *value)
{
    uint64_t *size = &arguments->traffic.checkpoint;

    arguments->fits_checkpoint = strcmp(value, "auto") == 0;
    if (arguments->fits_checkpoint) {
        *size = LARGEST_FITTED_CHECKPOINT;
        return CLI_OK;
    }
    if (wp_parse_size(value, size) && *size >= 4 * WP_KIB && *size <= 1024 * WP_GIB)
        return CLI_OK;
    return cli_fail(
        CLI_USAGE,
        "invalid --checkpoint '%s': expected auto, or a size from 4KiB to 1024GiB, such as 256M",
        value);
}

static const struct cli_option latency_options[] = {
    {"duration", "TIME", "go on committing for that long", CLI_LATENCY, take_duration},
    {"max-p99", "TIME", "exit 1 if unsafe, or if the p99 is above it", CLI_LATENCY, take_max_p99},
    {"clients", "N", "commit from N clients at once", CLI_CLIENTS, take_clients},
    {"no-group-commit", NULL, "each of them syncs for itself", CLI_CLIENTS, take_no_group_commit},
    /* Whatever takes the other options that learn prints must take these two. */
    {"second-file", "SIZE[xSYNCS]", "each commit also rewrites and syncs that", CLI_PROBING,
     take_second_file},
    {"one-writer", NULL, "clients take turns, and share no sync", CLI_PROBING, take_one_writer},
    {"rate", "N", "commits arrive at N a second", CLI_LATENCY, take_rate},
    {"checkpoint", "SIZE|auto", "meanwhile dirty and sync that much, repeatedly", CLI_LATENCY,
     take_checkpoint},
    {0},
};

/* NULL if FORMAT has no place for the latency. */
static wp_writer *writer_with_latency(const char *format)
{
    static const struct {
        const char *name;
        wp_writer *write;
    } writers[] = {{"text", wp_write_latency_text},
                   {"json", wp_write_latency_json},
                   {"svg", wp_write_latency_svg},
                   {"tap", wp_write_latency_tap}};

    for (size_t i = 0; i < WP_COUNT(writers); i++)
        if (strcmp(writers[i].name, format) == 0)
            return writers[i].write;
    return NULL;
}

wp_writer *wp_latency_writer(const char *format)
{
    wp_writer *write = writer_with_latency(format);

    return write != NULL ? write : wp_format_named(format)->write;
}

static void time_commits(struct wp_run *work, struct wp_record *record,
                         const struct wp_report *report)
{
    const struct wp_setup setup = wp_timed_setup(report, &shared_tally->traffic);

    wp_time_latency(record, work, &setup, shared_tally);
    shared_tally->conditions.direct_path = wp_find_direct_path(work->scratch, report);
}

/* Limits that the user did not give are lifted for the commits that the user asked for. */
static void plan_latency(struct cli_arguments *arguments, struct wp_tally *tally)
{
    struct wp_settings usual = arguments->settings;
    char error[WP_LINE_MAX];

    tally->duration = (int64_t)arguments->duration;
    tally->limit = (int64_t)arguments->max_p99;
    tally->purpose = tally->duration > 0           ? WP_FOR_DURATION
                     : tally->limit > 0            ? WP_FOR_LIMIT
                     : usual.effort == WP_THOROUGH ? WP_FOR_TAIL
                                                   : WP_FOR_COSTS;
    tally->traffic = arguments->traffic;
    /* A limit is for what the user runs, unless the output is to put the choices in force. */
    tally->traffic.keeps_defaults =
        tally->limit > 0 && writer_with_latency(arguments->format) != NULL;
    tally->fits_checkpoint = arguments->fits_checkpoint;
    tally->awaits_checkpoint = arguments->awaits_checkpoint;
    tally->has_short_segment = tally->purpose == WP_FOR_COSTS;
    if (tally->purpose < WP_FOR_LIMIT) {
        /* The races of a kernel that has become slow must leave compare its costs. */
        if (wp_settings_complete(&usual, error) >= 0)
            tally->reserved_time = (int64_t)usual.max_time / SHARE_KEPT_FOR_COSTS;
        return;
    }
    tally->lifts_byte_limit = usual.max_bytes == 0;
    /* A limit that was given is shared, or the races could take all of it. */
    tally->reserved_time =
        (int64_t)WP_MIN(usual.max_time / 2, tally->duration > 0 ? arguments->duration : UINT64_MAX);
    if (usual.max_time != 0 || wp_settings_complete(&usual, error) < 0)
        return;
    tally->reserved_time =
        TIME_TO_SPARE + (tally->duration > 0
                             ? tally->duration
                             : WP_MOST_LIMIT_COMMITS * WP_MIN(tally->limit, 10 * WP_SECOND));
    if (tally->duration == 0 && tally->traffic.rate > 0)
        tally->reserved_time += WP_MOST_LIMIT_COMMITS * WP_SECOND / (int64_t)tally->traffic.rate;
    if (tally->awaits_checkpoint)
        tally->reserved_time +=
            (int64_t)(tally->traffic.checkpoint / SLOWEST_CHECKPOINT) * WP_SECOND;
    arguments->settings.max_time = usual.max_time + (uint64_t)tally->reserved_time;
}

static enum cli_status probe_with_latency(struct cli_arguments arguments, struct wp_report *report)
{
    const struct wp_processor_times start = wp_read_processor_times();
    struct cli_probe probe;
    enum cli_status status;

    shared_tally =
        mmap(NULL, sizeof *shared_tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    if (shared_tally == MAP_FAILED)
        return cli_fail(CLI_CANNOT_TELL, "cannot share memory with the probe: %s",
                        wp_error_text(-errno));
    plan_latency(&arguments, shared_tally);
    probe = cli_probe_of(&arguments);
    probe.hooks.extra_stage = time_commits;
    probe.hooks.extra_time = shared_tally->reserved_time;
    status = cli_supervise(&probe, report);
    shared_tally->conditions.processors = wp_judge_processors(start);
    if (status == CLI_OK) {
        wp_summarise_tally(shared_tally, &report->latency);
        wp_warn_of_direct_path(report);
    }
    munmap(shared_tally, sizeof *shared_tally);
    return status;
}

/* Only compare reads the costs, so a run that is not stored mostly does without them. */
static bool wants_commits(const struct cli_arguments *arguments)
{
    const struct wp_engine *engine = wp_engine_of_log(arguments->settings.log);

    if (strcmp(arguments->format, "text") != 0)
        return strcmp(arguments->format, "json") == 0;
    if (arguments->traffic.second_syncs > 0 || (engine != NULL && engine->second_file.syncs > 0))
        return true;
    return arguments->settings.effort == WP_THOROUGH;
}

static enum cli_status run_and_judge(const struct cli_arguments *arguments)
{
    bool asked = arguments->duration > 0 || arguments->max_p99 > 0;
    bool wanted = asked || wants_commits(arguments);
    char words[WP_LINE_MAX];
    struct wp_report report = {.probed = false};
    const struct cli_probe races_only = cli_probe_of(arguments);
    enum wp_outcome outcome;
    enum cli_status status =
        wanted ? probe_with_latency(*arguments, &report) : cli_supervise(&races_only, &report);

    if (status != CLI_OK)
        return status;
    if (report.interrupted)
        WP_SET(report.latency.stopped, "it was interrupted");
    status = cli_deliver_report(arguments, &report, wp_latency_writer(arguments->format));
    cli_end_if_signalled();
    if (status == CLI_OK && !report.probed)
        return cli_fail_for_default_sync(&report);
    if (!asked || (outcome = wp_judge_latency(&report, words)) == WP_FINE)
        return status;
    return cli_fail(status == CLI_OK || outcome == WP_FAILED ? cli_status_of(outcome) : status,
                    "%s", words);
}

/* A run takes at most half of the free space, and the checkpoint at most half of that. */
static enum cli_status check_room_for_checkpoint(const struct cli_arguments *arguments)
{
    uint64_t size = arguments->traffic.checkpoint;
    struct statvfs volume;
    uint64_t free_bytes;

    /* A filesystem that did not answer the search would hang us here. */
    if (size == 0 || arguments->fits_checkpoint || arguments->found.search.result == WP_LOG_UNKNOWN)
        return CLI_OK;
    if (statvfs(cli_probe_of(arguments).directory, &volume) < 0 || volume.f_blocks == 0)
        return CLI_OK;
    free_bytes = (uint64_t)volume.f_bavail * volume.f_frsize;
    if (size <= free_bytes / 4)
        return CLI_OK;
    return cli_fail(CLI_USAGE, "--checkpoint=%s is more than a quarter of the %s that is free",
                    WP_SIZE(size), WP_SIZE(free_bytes));
}

static bool waits_for_second_file(const struct cli_arguments *arguments)
{
    const struct wp_engine *engine = wp_engine_of_log(arguments->settings.log);

    if (arguments->traffic.second_syncs > 0)
        return true;
    return engine != NULL && engine->second_file.syncs > 0 && engine->second_file.interval_ms == 0;
}

static enum cli_status run_with_latency(const struct cli_arguments *given)
{
    const struct wp_traffic *traffic = &given->traffic;
    bool has_traffic =
        traffic->clients > 0 || traffic->alone || traffic->rate > 0 || traffic->checkpoint > 0;
    struct cli_arguments completed = *given;
    const struct cli_arguments *arguments = &completed;

    if (has_traffic && given->settings.no_timing)
        return cli_fail(CLI_USAGE,
                        "clients and checkpoints are timed, so they cannot go with --no-timing");
    if (traffic->alone && !traffic->has_one_writer && waits_for_second_file(given))
        return cli_fail(CLI_USAGE, "--no-group-commit cannot time commits that sync a second file, "
                                   "such as MySQL's binary log");
    if (check_room_for_checkpoint(given) != CLI_OK)
        return CLI_USAGE;
    if (has_traffic && given->duration == 0 && given->max_p99 == 0) {
        completed.duration = USUAL_DURATION;
        completed.awaits_checkpoint = traffic->checkpoint > 0;
    }
    if (arguments->settings.no_timing && (arguments->duration > 0 || arguments->max_p99 > 0))
        return cli_fail(CLI_USAGE, "--%s times commits, so it cannot go with --no-timing",
                        arguments->duration > 0 ? "duration" : "max-p99");
    if (strcmp(arguments->format, "svg") == 0 && arguments->duration == 0)
        return cli_fail(CLI_USAGE, "--format=svg draws a long run, and needs --duration");
    if (arguments->duration > 0 && arguments->max_p99 == 0 &&
        writer_with_latency(arguments->format) == NULL)
        return cli_fail(
            CLI_USAGE,
            "--format=%s would show nothing of --duration; store the run with --format=json",
            arguments->format);
    return cli_repeat(arguments, run_and_judge);
}

const struct cli_command cli_latency_command = {
    .name = "run",
    .operands = "[DIR]",
    .summary = "probe DIR, by default the current directory",
    .formats = "text, json, header, site, conf, tap, svg",
    .most_operands = 1,
    .options = CLI_PROBING | CLI_OUTPUT | CLI_EXPECT | CLI_REPEAT | CLI_LATENCY | CLI_CLIENTS |
               CLI_REPORT | CLI_FINDS_LOG | CLI_HOST,
    .own_options = latency_options,
    .run = run_with_latency,
};
