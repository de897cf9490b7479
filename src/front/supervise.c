/* Running the library in a child process.
 *
 * The child holds none of our descriptors, and keeps its record in memory that we share. If it
 * hangs we judge what it had found, and it cleans up when it wakes. If a sandbox kills it, the
 * shared state says in which call, and a new child runs without that call. */
#include "supervise.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long the child may overrun its time limit, and take to clean up after a signal. */
#define OVERRUN (300 * WP_MILLISECOND)
#define CLEAN_UP_TIME (2 * WP_SECOND)
enum { TICK_MS = 50, MOST_DESCRIPTORS = 4096 };

struct shared_state {
    volatile sig_atomic_t cancel, finished, call, percent;
    const char *volatile stage;
    pid_t parent;
    bool forbidden[WP_CALLS];
    int result;
    char error[WP_ERROR_MAX];
    struct wp_record record;
    struct wp_report report;
};

struct supervisor {
    struct wp_request request;
    struct shared_state *shared;
    int64_t start, waited;
    bool shows_progress;
};

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught_signal;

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
    for (size_t i = 0; i < WP_COUNT(ending_signals); i++) {
        struct sigaction action;

        if (sigaction(ending_signals[i], NULL, &action) < 0 || action.sa_handler == SIG_IGN)
            continue;
        action.sa_handler = handler;
        action.sa_flags = SA_RESTART;
        sigaction(ending_signals[i], &action, NULL);
    }
}

static int admit_call(void *data, enum wp_call call)
{
    struct shared_state *shared = data;

    shared->call = (sig_atomic_t)call;
    return shared->forbidden[call] ? -WP_EKILLED : 0;
}

static void post_progress(void *data, const char *stage, int percent)
{
    struct shared_state *shared = data;

    shared->stage = stage;
    shared->percent = percent;
}

static int is_cancelled(void *data)
{
    const struct shared_state *shared = data;

    return caught_signal != 0 || shared->cancel || getppid() != shared->parent;
}

/* A reader of our output waits until every copy of the pipe is closed. */
static void shed_descriptors(int kept)
{
    int null;

    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        if (fd != kept)
            close(fd);
    /* So that nothing meant for standard error lands in a scratch file. */
    do
        null = open("/dev/null", O_RDWR);
    while (null >= 0 && null < STDERR_FILENO);
}

static void run_child(struct supervisor *supervisor, int exit_pipe)
{
    const struct rlimit no_core = {0, 0};
    struct shared_state *shared = supervisor->shared;
    struct wp_request request = supervisor->request;
    struct wp_interceptor interceptor;

    shed_descriptors(exit_pipe);
    setrlimit(RLIMIT_CORE, &no_core);
    wp_intercept(&interceptor, request.os, admit_call, shared);
    request.os = &interceptor.os;
    request.hooks = (struct wp_hooks){.progress = post_progress,
                                      .progress_data = shared,
                                      .cancel = is_cancelled,
                                      .cancel_data = shared};
    request.settings.max_time -= (uint64_t)supervisor->waited;
    shared->result = wp_run(&request, &shared->record, &shared->report, shared->error);
    shared->finished = 1;
    _exit(0);
}

/* True once the child has closed its end of the pipe by ending. Quiet polls are counted as well as
 * the clock, in case that stands still. */
static bool await_child(struct supervisor *supervisor, int exit_pipe)
{
    const struct wp_os *os = supervisor->request.os;
    struct shared_state *shared = supervisor->shared;
    struct pollfd watch = {exit_pipe, POLLIN, 0};
    int64_t limit = (int64_t)supervisor->request.settings.max_time + OVERRUN;
    int ready = 0;

    while (ready <= 0 && supervisor->waited < limit) {
        int64_t now = 0;

        if (caught_signal != 0 && !shared->cancel) {
            shared->cancel = 1;
            limit = supervisor->waited + CLEAN_UP_TIME;
        }
        if (supervisor->shows_progress && shared->stage != NULL)
            fprintf(stderr, "\r\033[K%3d%% %s", (int)shared->percent, shared->stage);
        ready = poll(&watch, 1, TICK_MS);
        if (ready == 0 || (ready < 0 && errno != EINTR))
            supervisor->waited += TICK_MS * WP_MILLISECOND;
        if (os->now(os, &now) == 0)
            supervisor->waited = WP_MAX(supervisor->waited, now - supervisor->start);
    }
    if (supervisor->shows_progress)
        fprintf(stderr, "\r\033[K");
    return ready > 0;
}

/* Runs one child. Returns NULL if it ended, with its wait status in *STATUS, or else why not. */
static const char *try_child(struct supervisor *supervisor, int *status)
{
    const char *trouble = NULL;
    int exit_pipe[2];
    pid_t child;

    if (pipe(exit_pipe) < 0)
        return "no process could be started for the probe";
    child = fork();
    if (child == 0)
        run_child(supervisor, exit_pipe[1]);
    close(exit_pipe[1]);
    if (child < 0)
        trouble = "no process could be started for the probe";
    else if (!await_child(supervisor, exit_pipe[0]))
        trouble = "the filesystem did not answer within the time limit";
    else
        waitpid(child, status, 0);
    close(exit_pipe[0]);
    return trouble;
}

/* NULL if a child finished the run; else why none did. */
static const char *run_children(struct supervisor *supervisor)
{
    struct shared_state *shared = supervisor->shared;

    for (;;) {
        int status = 0;
        const char *trouble = try_child(supervisor, &status);

        if (trouble != NULL)
            shared->cancel = 1;
        if (trouble != NULL || shared->finished)
            return trouble;
        if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGSYS || shared->forbidden[shared->call])
            return "the probe was killed";
        shared->forbidden[shared->call] = true;
    }
}

enum cli_status cli_supervise(const struct cli_probe *probe, struct wp_report *report)
{
    struct wp_os os;
    struct supervisor supervisor = {
        .request = {&os, probe->settings, .directory = probe->directory, .timing = probe->timing},
        .shows_progress = probe->shows_progress};
    enum cli_status status = CLI_OK;
    char error[WP_LINE_MAX];
    struct shared_state *shared;
    const char *trouble;

    wp_os_native(&os);
    if (wp_settings_complete(&supervisor.request.settings, &os.platform, error) < 0)
        return cli_fail(CLI_USAGE, "%s", error);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    if (shared == MAP_FAILED)
        return cli_fail(CLI_CANNOT_TELL, "cannot share memory with the probe: %s",
                        wp_error_text(-errno));
    supervisor.shared = shared;
    shared->parent = getpid();
    wp_run_begin(&supervisor.request, &shared->record);
    (void)os.now(&os, &supervisor.start);

    signal(SIGCHLD, SIG_DFL);
    handle_ending_signals(catch_signal);
    trouble = run_children(&supervisor);
    handle_ending_signals(SIG_DFL);
    if (!probe->outlives_signal)
        cli_end_if_signalled();

    if (trouble != NULL) {
        WP_SET(shared->record.left_because, "%s", trouble);
        shared->record.abandoned = true;
        shared->record.elapsed = supervisor.waited;
        wp_conclude(&shared->record, report);
    } else if (shared->result == 0 || (shared->result == -ECANCELED && caught_signal != 0))
        *report = shared->report;
    else
        status = cli_fail(shared->result == -ECANCELED ? CLI_CANNOT_TELL : CLI_USAGE, "%s",
                          shared->error);
    report->interrupted = caught_signal != 0;
    munmap(shared, sizeof *shared);
    return status;
}
