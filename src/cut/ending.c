#include "ending.h"
#include "control.h"

#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    /* A test rig may make its cut by killing the writer and at once copying the disk. */
    KILL_GRACE_S = 1,
    RECEIPT_WAIT_MS = 1000,
    WATCH_MS = 250,
    LONGEST_PAUSE_MS = 2000
};

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught_signal;

static void catch_signal(int number)
{
    caught_signal = number;
}

bool cut_is_told_to_end(void)
{
    return caught_signal != 0;
}

/* A signal that was ignored when we started, as under nohup, stays ignored. */
static void handle_ending_signals(void (*handler)(int))
{
    for (size_t i = 0; i < WP_COUNT(ending_signals); i++) {
        struct sigaction action;

        if (sigaction(ending_signals[i], NULL, &action) < 0 || action.sa_handler == SIG_IGN)
            continue;
        action.sa_handler = handler;
        action.sa_flags = 0;
        sigaction(ending_signals[i], &action, NULL);
    }
}

/* False if the disk is gone. */
static bool sync_control(const struct cut_ending *ending)
{
    int dir = open(ending->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    bool is_synced;

    if (dir < 0)
        return false;
    is_synced = cut_sync_control(dir, ending->run, *ending->total);
    close(dir);
    return is_synced;
}

/* Whoever reads the receipts may have stopped. */
static void print_end(const struct cut_ending *ending)
{
    struct pollfd output = {.fd = STDOUT_FILENO, .events = POLLOUT};
    char line[CUT_RECEIPT_MAX];

    if (poll(&output, 1, RECEIPT_WAIT_MS) > 0)
        dprintf(STDOUT_FILENO, "%s", cut_end_receipt(line, ending->run));
}

/* A writer that is stopped, or whose receipts are not read, rests the drive too. If it goes on
 * later, the synced control is soon out of date again. */
static void wait_for_death(const struct cut_ending *ending, int lifeline)
{
    struct pollfd writer = {.fd = lifeline, .events = POLLIN};
    uint64_t total = 0;
    int64_t still_ms = 0;

    while (poll(&writer, 1, WATCH_MS) == 0) {
        still_ms = total == *ending->total ? still_ms + WATCH_MS : 0;
        if (total > 0 && still_ms == LONGEST_PAUSE_MS)
            sync_control(ending);
        total = *ending->total;
    }
}

/* With a session and a name of its own, it outlives a kill of the writer's group or name. */
static void watch(const struct cut_ending *ending, int lifeline)
{
    setsid();
#ifdef __linux__
    prctl(PR_SET_NAME, "cut-watcher");
#endif
    close(STDIN_FILENO);
    close(STDERR_FILENO);
    if (chdir("/") < 0)
        return;
    wait_for_death(ending, lifeline);
    sleep(KILL_GRACE_S);
    if (sync_control(ending))
        print_end(ending);
}

int cut_watch_for_end(struct cut_ending *ending)
{
    void *shared =
        mmap(NULL, sizeof *ending->total, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    int ends[2];

    if (shared == MAP_FAILED || pipe(ends) < 0)
        return -errno;
    ending->total = shared;
    signal(SIGPIPE, SIG_IGN);
    ending->watcher = fork();
    if (ending->watcher < 0)
        return -errno;
    if (ending->watcher == 0) {
        close(ends[1]);
        watch(ending, ends[0]);
        _exit(0);
    }
    close(ends[0]);
    ending->lifeline = ends[1];
    handle_ending_signals(catch_signal);
    return 0;
}

void cut_end(struct cut_ending *ending, int error)
{
    handle_ending_signals(SIG_DFL);
    /* A full disk has its power, but may refuse the sync. */
    if (sync_control(ending) || error == -ENOSPC || error == -EDQUOT)
        print_end(ending);
    kill(ending->watcher, SIGKILL);
    waitpid(ending->watcher, NULL, 0);
    close(ending->lifeline);
    if (caught_signal != 0)
        raise(caught_signal);
}
