/* Running the library in a child process.
 *
 * The child holds none of our descriptors and shares only a board of memory with us. If it hangs we
 * go on with its last checkpoint, and it cleans up when it wakes. If a sandbox kills it, the board
 * says in which call, and a new child runs without that call. */
#include "cli.h"
#include "../../lib/decide/policy.h"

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

struct board {
    volatile sig_atomic_t cancel, finished, call, percent;
    volatile sig_atomic_t checkpoint; /* which of the two is whole */
    const char *volatile stage;
    pid_t parent;
    bool forbidden[WP_CALLS];
    int result;
    char error[WP_ERROR_MAX];
    struct wp_report report, checkpoints[2];
};

struct supervisor {
    struct wp_request request;
    struct board *board;
    int64_t start, waited;
    bool shows_progress;
};

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught_signal;

static void catch_signal(int number)
{
    caught_signal = number;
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
    struct board *board = data;

    board->call = (sig_atomic_t)call;
    return board->forbidden[call] ? -WP_EKILLED : 0;
}

static void post_checkpoint(void *data, const char *stage, int percent)
{
    struct board *board = data;

    board->checkpoints[!board->checkpoint] = board->report;
    board->checkpoint = !board->checkpoint;
    board->stage = stage;
    board->percent = percent;
}

static int is_cancelled(void *data)
{
    const struct board *board = data;

    return caught_signal != 0 || board->cancel || getppid() != board->parent;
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

static void run_child(struct supervisor *supervisor, int lifeline)
{
    const struct rlimit no_core = {0, 0};
    struct board *board = supervisor->board;
    struct wp_request request = supervisor->request;
    struct wp_gate gate;

    shed_descriptors(lifeline);
    setrlimit(RLIMIT_CORE, &no_core);
    wp_gate_init(&gate, request.os, admit_call, board);
    request.os = &gate.os;
    request.hooks = (struct wp_hooks){.progress = post_checkpoint,
                                      .progress_data = board,
                                      .cancel = is_cancelled,
                                      .cancel_data = board};
    request.settings.max_time -= supervisor->waited;
    board->result = wp_run(&request, &board->report, board->error);
    board->finished = 1;
    _exit(0);
}

/* True once the child has closed its end of the pipe by ending. Quiet polls are counted as well as
 * the clock, in case that stands still. */
static bool await_child(struct supervisor *supervisor, int lifeline)
{
    const struct wp_os *os = supervisor->request.os;
    struct board *board = supervisor->board;
    struct pollfd watch = {lifeline, POLLIN, 0};
    int64_t limit = supervisor->request.settings.max_time + OVERRUN;
    int ready = 0;

    while (ready <= 0 && supervisor->waited < limit) {
        int64_t now = 0;

        if (caught_signal != 0 && !board->cancel) {
            board->cancel = 1;
            limit = supervisor->waited + CLEAN_UP_TIME;
        }
        if (supervisor->shows_progress && board->stage != NULL)
            fprintf(stderr, "\r\033[K%3d%% %s", (int)board->percent, board->stage);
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
    int lifeline[2];
    pid_t child;

    if (pipe(lifeline) < 0)
        return "no process could be started for the probe";
    child = fork();
    if (child == 0)
        run_child(supervisor, lifeline[1]);
    close(lifeline[1]);
    if (child < 0)
        trouble = "no process could be started for the probe";
    else if (!await_child(supervisor, lifeline[0]))
        trouble = "the filesystem did not answer within the time limit";
    else
        waitpid(child, status, 0);
    close(lifeline[0]);
    return trouble;
}

/* NULL if the board holds a finished run; else why it does not. */
static const char *run_children(struct supervisor *supervisor)
{
    struct board *board = supervisor->board;

    for (;;) {
        int status = 0;
        const char *trouble = try_child(supervisor, &status);

        if (trouble != NULL)
            board->cancel = 1;
        if (trouble != NULL || board->finished)
            return trouble;
        if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGSYS || board->forbidden[board->call])
            return "the probe was killed";
        board->forbidden[board->call] = true;
    }
}

static void salvage(const struct supervisor *supervisor, const char *trouble,
                    struct wp_report *report)
{
    int64_t milliseconds = supervisor->waited / WP_MILLISECOND;

    wp_conclude(report, trouble);
    if (wp_may_measure(report))
        wp_remark(&report->warnings, "the run did not finish: %s.", trouble);
    report->elapsed_s = (double)milliseconds / 1e3;
}

enum cli_status cli_supervise(const struct cli_arguments *arguments, wp_timing_stage *timing,
                              struct wp_report *report)
{
    struct wp_os os;
    struct supervisor supervisor = {
        .request = {.os = &os, .settings = arguments->settings, .timing = timing}};
    enum cli_status status = CLI_OK;
    char error[WP_LINE_MAX];
    struct board *board;
    const char *trouble;

    wp_os_native(&os);
    if (wp_settings_complete(&supervisor.request.settings, &os.traits, error) < 0)
        return cli_fail(CLI_USAGE, "%s", error);
    supervisor.request.directory = arguments->operand_count > 0 ? arguments->operands[0] : ".";
    supervisor.shows_progress = cli_is_terminal(STDERR_FILENO);
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    if (board == MAP_FAILED)
        return cli_fail(CLI_CANNOT_TELL, "cannot share memory with the probe: %s",
                        wp_error_text(-errno));
    supervisor.board = board;
    board->parent = getpid();
    wp_run_begin(&supervisor.request, &board->checkpoints[0]);
    (void)os.now(&os, &supervisor.start);

    signal(SIGCHLD, SIG_DFL);
    handle_ending_signals(catch_signal);
    trouble = run_children(&supervisor);
    handle_ending_signals(SIG_DFL);
    if (caught_signal != 0)
        raise(caught_signal);

    *report = trouble == NULL ? board->report : board->checkpoints[board->checkpoint];
    if (trouble != NULL)
        salvage(&supervisor, trouble, report);
    else if (board->result < 0)
        status =
            cli_fail(board->result == -ECANCELED ? CLI_CANNOT_TELL : CLI_USAGE, "%s", board->error);
    munmap(board, sizeof *board);
    return status;
}
