/* Running in a child process. If that hangs we answer from what it had found, and it cleans up when
 * it wakes. If a sandbox kills it, a new child runs without that step. */
#include "run.h"

#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define OVERRUN (300 * WP_MILLISECOND)
enum { TICK_MS = 2, MOST_DESCRIPTORS = 4096 };

/* A signal ends only its parent. Then the child stops, and cleans up. It holds none of our
 * descriptors, since a reader of our output waits until every copy of its pipe is closed. */
static void run_child(struct wp_run *run)
{
    static const int ignored[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};

    for (size_t i = 0; i < WP_COUNT(ignored); i++)
        signal(ignored[i], SIG_IGN);
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        close(fd);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        (void)open("/dev/null", O_RDWR);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    wp_run(run);
    _exit(0);
}

/* Returns the child's wait status. Ticks are counted too, since the clock may stand still. */
static int watch_child(struct wp_run *run, int64_t (*on_tick)(struct wp_run *run))
{
    int64_t limit = (int64_t)run->settings.max_time + OVERRUN;
    int64_t waited = 0;
    int status = 0;
    pid_t child = fork();

    if (child == 0)
        run_child(run);
    while (child > 0 && waited < limit && waitpid(child, &status, WNOHANG) == 0) {
        if (on_tick != NULL)
            limit = WP_MIN(limit, waited + on_tick(run));
        poll(NULL, 0, TICK_MS);
        waited = WP_MAX(waited + TICK_MS * WP_MILLISECOND, wp_clock() - run->start);
    }
    if (!run->is_finished) {
        run->is_cancelled = true;
        run->obstacle = waited < limit ? -WP_ENOCHILD : -WP_EHUNG;
    }
    return status;
}

struct wp_run *wp_run_watched(struct wp_request request, int64_t (*on_tick)(struct wp_run *run))
{
    signal(SIGCHLD, SIG_DFL);
    for (;;) {
        struct wp_run *run =
            mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);

        if (run == MAP_FAILED)
            return NULL;
        wp_prepare_run(run, &request);
        run->watchdog = getpid();
        int status = watch_child(run, on_tick);
        if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGSYS || request.is_forbidden[run->step])
            return run;
        request.is_forbidden[run->step] = true;
        munmap(run, sizeof *run);
    }
}
