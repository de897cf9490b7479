/* Running the library under the core's watchdog, with progress on a terminal. A signal cancels the
 * run, and the child is given time to clean up before the signal ends us too. */
#include "supervise.h"

#include <signal.h>
#include <sys/mman.h>

#define CLEAN_UP_TIME (2 * WP_SECOND)
#define NO_LIMIT (INT64_MAX / 2)

static volatile sig_atomic_t caught_signal;
/* The watchdog's callback takes no data of ours. */
static bool shows_progress;

static void catch_signal(int number)
{
    caught_signal = number;
}

void cli_end_if_signalled(void)
{
    if (caught_signal != 0)
        raise(caught_signal);
}

/* A signal that was ignored when we started, as under nohup, stays ignored. */
static void handle_ending_signals(void (*handler)(int))
{
    static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

    for (size_t i = 0; i < WP_COUNT(ending_signals); i++) {
        struct sigaction action;

        if (sigaction(ending_signals[i], NULL, &action) < 0 || action.sa_handler == SIG_IGN)
            continue;
        action.sa_handler = handler;
        action.sa_flags = SA_RESTART;
        sigaction(ending_signals[i], &action, NULL);
    }
}

static int64_t on_tick(struct wp_run *run)
{
    static const char *shown_stage;
    static int shown_percent;
    const struct wp_record *record = run->request.watcher_data;

    if (shows_progress && (record->stage != shown_stage || record->percent != shown_percent)) {
        shown_stage = record->stage;
        shown_percent = record->percent;
        fprintf(stderr, "\r\033[K%3d%% %s", shown_percent, shown_stage != NULL ? shown_stage : "");
    }
    if (caught_signal == 0)
        return NO_LIMIT;
    run->is_cancelled = true;
    return CLEAN_UP_TIME;
}

static enum cli_status watch_probe(const struct cli_probe *probe,
                                   const struct wp_settings *settings, struct wp_record *record,
                                   struct wp_report *report)
{
    enum cli_status status = CLI_OK;
    struct wp_run *run;

    record->hooks = probe->hooks;
    shows_progress = probe->shows_progress;
    handle_ending_signals(catch_signal);
    run = wp_run_watched(wp_request_for(record, settings, probe->directory), on_tick);
    handle_ending_signals(SIG_DFL);
    if (shows_progress)
        fprintf(stderr, "\r\033[K");
    if (!probe->outlives_signal)
        cli_end_if_signalled();
    if (run == NULL)
        return cli_fail(CLI_CANNOT_TELL, "cannot share memory with the probe");
    if (run->refusal < 0)
        status = cli_fail(CLI_USAGE, "%s", run->message);
    else
        wp_make_report(run, record, report);
    report->interrupted = caught_signal != 0;
    munmap(run, sizeof *run);
    return status;
}

enum cli_status cli_supervise(const struct cli_probe *probe, struct wp_report *report)
{
    struct wp_settings settings = probe->settings;
    char error[WP_LINE_MAX];
    struct wp_record *record;
    enum cli_status status;

    if (wp_settings_complete(&settings, error) < 0)
        return cli_fail(CLI_USAGE, "%s", error);
    record = mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    if (record == MAP_FAILED)
        return cli_fail(CLI_CANNOT_TELL, "cannot share memory with the probe: %s",
                        wp_error_text(-errno));
    status = watch_probe(probe, &settings, record, report);
    munmap(record, sizeof *record);
    return status;
}
