/* The runner, which does all that a kernel could hang or kill, and its supervisor. */
#include "rig.h"
#include "../front/cli.h"
#include "../probing.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 100, PATIENCE_S = 60, TAINTED_BY_OOPS = 1 << 7 };

/* Options such as "-t ext2" or noload take it away, and ext4 then promises less. */
static bool has_lost_journal(const struct crash_rig *rig)
{
    const char *device = strrchr(rig->disks[0].devices[CRASH_RECORDING].path, '/') + 1;

    return rig->run->filesystem->fsck == NULL && wp_lacks_journal(device);
}

static bool mount_fresh(const struct crash_rig *rig)
{
    struct crash_run *run = rig->run;
    int result;

    crash_enter_stage(rig, "mounting a new filesystem");
    disk_start_recording(rig->recording);
    if (wp_is_same(run->filesystem->type, "btrfs"))
        crash_forget_btrfs(&rig->disks[0].devices[CRASH_REPLAYING]);
    result = crash_restore_images(rig);
    if (result == 0)
        result = crash_mount(rig, CRASH_RECORDING);
    if (result == -ENODEV)
        WP_SET(run->trouble, "it needs a kernel with %s", run->filesystem->type);
    else if (result == -EINVAL && rig->options->mount[0] != '\0')
        WP_SET(run->trouble, "check --mount-options: the kernel refuses to mount it");
    else if (result < 0)
        WP_SET(run->trouble, "cannot mount a new filesystem: %s; the kernel's messages say why",
               wp_error_text(result));
    else if (has_lost_journal(rig))
        WP_SET(run->trouble, "these options leave it without a journal; give --fs=ext4-no-journal");
    return run->trouble[0] == '\0';
}

static void skip(struct crash_test *test, int error)
{
    test->outcome = CRASH_SKIPPED;
    if (error == -ENOSYS && test->plan.call == CUT_IO_SUBMIT)
        WP_SET(test->found, "it needs a kernel with CONFIG_AIO");
    else if (error == -ENOSYS && test->plan.call == CUT_IO_URING)
        WP_SET(test->found, "it needs a kernel with CONFIG_IO_URING, and a walprobe with liburing");
    else
        WP_SET(test->found, "a call that it needs is refused here: %s", wp_error_text(error));
}

static void run_test(const struct crash_rig *rig, struct crash_test *test)
{
    struct crash_history history;
    int result;
    int unmounted;

    test->outcome = CRASH_CANNOT_TELL;
    crash_enter_stage(rig, "committing");
    result = crash_commit(rig, test, &history);
    disk_stop_recording(rig->recording);
    crash_enter_stage(rig, "unmounting");
    unmounted = crash_unmount();
    if (unmounted < 0) {
        WP_SET(rig->run->trouble, "cannot unmount: %s", wp_error_text(unmounted));
    } else if (result < 0 && wp_error_is_refusal(result)) {
        skip(test, result);
    } else if (result < 0) {
        WP_SET(test->found, "cannot commit: %s", wp_error_text(result));
    } else if (rig->recording->has_overflowed) {
        WP_SET(test->found, "the filesystem wrote more than can be recorded");
    } else {
        crash_cut(rig, test, &history);
    }
}

static void run_tests(struct crash_rig *rig)
{
    struct crash_run *run = rig->run;
    unsigned tries = 0;

    while (run->done < run->count && run->trouble[0] == '\0' && mount_fresh(rig)) {
        struct crash_test *test = &run->tests[run->done];

        run_test(rig, test);
        tries++;
        if (!crash_disks_are_served(rig)) {
            test->outcome = CRASH_CANNOT_TELL;
            WP_SET(test->found, "its disk was gone");
            WP_SET(run->trouble, "the process that served the disk has died; is memory short?");
        }
        if (test->outcome == CRASH_FAILED)
            crash_keep(rig, test);
        if (test->outcome == CRASH_PASSED && tries < test->tries)
            continue;
        run->done++;
        tries = 0;
    }
}

/* A runner that cannot be killed must not hold our output open. It works where there are no files,
 * so that no word of the options can name one. */
static void be_runner(struct crash_rig *rig)
{
    int nothing = open("/dev/null", O_RDWR);

    setpgid(0, 0);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    if (nothing < 0 || chdir("/sys") < 0 || access("/proc/self/fd", F_OK) < 0)
        WP_SET(rig->run->trouble, "it needs /dev, /proc and /sys");
    else if (crash_format_images(rig) && crash_attach_disks(rig))
        run_tests(rig);
}

/* 0 if there is no such file. */
static unsigned long read_number(const char *path)
{
    return strtoul(WP_TEXT(path, "", ""), NULL, 10);
}

/* Before Linux 6.2 only the first one shows, as a taint. */
static unsigned long count_oopses(void)
{
    unsigned long counted = read_number("/sys/kernel/oops_count");
    bool is_tainted = (read_number("/proc/sys/kernel/tainted") & TAINTED_BY_OOPS) != 0;

    return counted > 0 ? counted : is_tainted;
}

static void show_progress(const struct crash_run *run, bool is_over)
{
    if (!cli_is_terminal(STDERR_FILENO))
        return;
    fprintf(stderr, "\r\033[K");
    if (!is_over)
        fprintf(stderr, "%s: %zu of %zu tests", run->filesystem->name, run->done, run->count);
}

/* Returns the signal that ended the RUNNER, or 0; or -ETIMEDOUT, or -EFAULT after an oops. It
 * counts its own waits, so that time spent suspended is not held against the kernel. */
static int watch(const struct crash_run *run, pid_t runner)
{
    unsigned long earlier_oopses = count_oopses();
    unsigned heartbeat = run->heartbeat;
    int silent_ms = 0;
    int status = 0;

    for (;;) {
        bool has_ended = waitpid(runner, &status, WNOHANG) != 0;

        if (count_oopses() > earlier_oopses)
            return -EFAULT;
        if (has_ended)
            return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        silent_ms = heartbeat == run->heartbeat ? silent_ms + POLL_MS : 0;
        heartbeat = run->heartbeat;
        if (silent_ms > PATIENCE_S * 1000)
            return -ETIMEDOUT;
        show_progress(run, false);
        poll(NULL, 0, POLL_MS);
    }
}

static void blame_kernel(struct crash_rig *rig, const char *stage, int end)
{
    struct crash_run *run = rig->run;
    struct crash_test *test = &run->tests[WP_MIN(run->done, run->count - 1)];

    test->outcome = CRASH_FAILED;
    test->promise = "Linux's custom: a filesystem neither hangs nor oopses";
    if (end == -ETIMEDOUT)
        WP_SET(test->found, "nothing for %d s while %s", PATIENCE_S, stage);
    else
        WP_SET(test->found, "an oops while %s", stage);
    WP_SET(run->trouble, "no test was run after the kernel %s",
           end == -ETIMEDOUT ? "hung" : "oopsed");
    crash_keep(rig, test);
}

static void supervise(struct crash_rig *rig)
{
    struct crash_run *run = rig->run;
    pid_t supervisor = getpid();
    pid_t runner = fork();
    const char *stage;
    int end;

    if (runner == 0) {
        crash_end_with(supervisor);
        be_runner(rig);
        _exit(0);
    }
    if (runner < 0) {
        WP_SET(run->trouble, "cannot start a process: %s", wp_error_text(-errno));
        return;
    }
    end = watch(run, runner);
    stage = run->stage;
    show_progress(run, true);
    /* With its servers gone, whatever waits for a disk gets an error. */
    if (end < 0)
        kill(-runner, SIGKILL);
    if (end > 0)
        WP_SET(run->trouble, "its process was ended by a signal: %s", strsignal(end));
    else if (end < 0 && stage == NULL)
        WP_SET(run->trouble, "making the filesystem and its disk did not finish");
    else if (end < 0)
        blame_kernel(rig, stage, end);
}

void crash_supervise(struct crash_run *run, const struct crash_options *options)
{
    struct crash_rig rig = {.run = run, .options = options};

    /* If it were ignored, no child could be waited for. */
    signal(SIGCHLD, SIG_DFL);
    if (crash_make_images(&rig))
        supervise(&rig);
    crash_free_images(&rig);
}
