/* Does a preallocation call make the filesystem reserve the space?
 *
 * The control is a file of the same length made by ftruncate, which reserves and writes nothing.
 * A signal that cannot tell the two apart is not used. */
#include "observe.h"

struct space_signals {
    struct wp_stat status;
    uint64_t mapped;
    bool has_map;
    int has_data;     /* negative if unknown */
    uint64_t dirtied; /* page cache charged to us while it was made */
};

struct space_trial {
    uint64_t length;
    bool kernel_refuses; /* the bare system call */
    bool call_failed, reads_as_zeros;
    struct space_signals control, subject;
};

typedef int space_call(WP_OS, int fd, uint64_t at, uint64_t size);

static int truncate_only(WP_OS, int fd, uint64_t at, uint64_t size)
{
    return os->set_size(os, fd, at + size);
}

static int ends_in_zeros(const struct wp_os *os, int fd, uint64_t length, bool *zeros)
{
    static const char expected[512];
    char found[sizeof expected];
    ssize_t count = wp_read_all(os, fd, found, sizeof found, length - sizeof found);

    *zeros = count == (ssize_t)sizeof found && memcmp(found, expected, sizeof found) == 0;
    return count < 0 ? (int)count : 0;
}

static int read_space_signals(const struct wp_os *os, int fd, struct space_trial *trial,
                              struct space_signals *signals)
{
    int result = os->stat_fd(os, fd, &signals->status);

    signals->has_map = os->mapped(os, fd, trial->length, &signals->mapped) == 0;
    /* Before reading: a cached page of reserved space counts as data. */
    signals->has_data = os->has_data(os, fd);
    return result < 0 ? result : ends_in_zeros(os, fd, trial->length, &trial->reads_as_zeros);
}

/* Makes a file with CALL, looks at it, and removes it. */
static int observe_space(struct wp_session *session, space_call *call, struct space_trial *trial,
                         struct space_signals *signals)
{
    const struct wp_os *os = session->os;
    char name[WP_NAME_MAX];
    uint64_t before = 0;
    uint64_t after = 0;
    int fd = wp_scratch_new_file(&session->scratch, name);
    bool charging = os->charged(os, &before) == 0;
    int result = fd < 0 ? fd : call(os, fd, 0, trial->length);

    trial->call_failed = fd >= 0 && result < 0;
    signals->dirtied = charging && os->charged(os, &after) == 0 ? after - before : 0;
    if (result == 0)
        result = read_space_signals(os, fd, trial, signals);
    wp_close(os, &fd);
    (void)os->remove_at(os, session->scratch.dir, name, 0);
    return result;
}

static int run_space_trial(struct wp_session *session, space_call *call, struct space_trial *trial)
{
    const struct wp_os *os = session->os;
    const uint64_t least = 64 * WP_KIB;
    /* Enough to see an emulation at work without paying for a whole segment of it. */
    const uint64_t short_length = 256 * WP_KIB;
    /* The call may turn out to write it all. */
    uint64_t allowance = session->settings->max_bytes - session->report->bytes_written;
    uint64_t room =
        WP_MIN(WP_MIN(allowance, session->room) / 2, session->size_limit) / least * least;
    int result;

    if (room == 0)
        return session->size_limit < least ? -EFBIG
               : allowance < session->room ? -ENOBUFS
                                           : -ENOSPC;
    trial->length = WP_MIN(room, short_length);
    if (call == os->allocate_libc && os->traits.has_fallocate) {
        result = observe_space(session, os->allocate_raw, trial, &trial->subject);
        trial->kernel_refuses = trial->call_failed && wp_error_is_refusal(result);
        if (result == 0)
            trial->length = WP_MIN(room, 16 * WP_MIB);
    }
    result = observe_space(session, truncate_only, trial, &trial->control);
    trial->call_failed = false;
    if (result == 0)
        result = observe_space(session, call, trial, &trial->subject);
    session->report->bytes_written += WP_MIN(trial->subject.dirtied, trial->length);
    return result;
}

static void weigh_space(const struct wp_session *session, const struct space_trial *trial,
                        bool through_libc, struct wp_verdict *verdict)
{
    const struct space_signals *control = &trial->control;
    const struct space_signals *subject = &trial->subject;
    uint64_t half = trial->length / 2;
    bool by_blocks = control->status.allocated < half;
    bool by_map = control->has_map && subject->has_map && control->mapped < half;
    bool wrote = trial->kernel_refuses || (subject->dirtied >= half && control->dirtied < half) ||
                 (subject->has_data == 1 && control->has_data == 0);

    if (subject->status.size != trial->length || !trial->reads_as_zeros)
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE,
                       "it succeeds but does not give the file its length in zeros");
    else if ((by_blocks && subject->status.allocated < trial->length && !trial->kernel_refuses) ||
             (by_blocks && subject->status.allocated < half) ||
             (by_map && subject->mapped < trial->length))
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE, "it succeeds without reserving the space");
    else if (through_libc && wrote)
        wp_verdict_set(verdict, WALPROBE_VERDICT_EMULATED, "%s",
                       trial->kernel_refuses
                           ? "the filesystem cannot reserve space, so libc writes to every block"
                           : "it writes the blocks instead of reserving them");
    else if (session->place.remote)
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "whether the server behind this %s mount reserved the space cannot be seen",
                       session->report->system.filesystem);
    else if (!by_blocks && !by_map)
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "nothing here tells reserved space from a hole");
    else
        wp_verdict_set(verdict, WALPROBE_VERDICT_REAL, "the filesystem reserved the whole length");
}

static void describe_space_signals(struct wp_verdict *verdict, const char *label,
                                   const struct space_signals *signals)
{
    WP_ADD(verdict->evidence, "; %s: %s allocated, %s mapped, %s dirtied", label,
           WP_SIZE(signals->status.allocated), signals->has_map ? WP_SIZE(signals->mapped) : "?",
           WP_SIZE(signals->dirtied));
}

void wp_is_prealloc_real(struct wp_session *session, enum wp_subject subject)
{
    const struct wp_os *os = session->os;
    struct wp_verdict *verdict = &session->report->verdicts[subject];
    bool through_libc = subject == WP_POSIX_FALLOCATE;
    struct space_trial trial;
    int result = wp_must_stop(session, session->deadline);

    memset(&trial, 0, sizeof trial);
    if (result == 0)
        result = run_space_trial(session, through_libc ? os->allocate_libc : os->allocate_zeroes,
                                 &trial);
    if (result < 0) {
        wp_verdict_from_error(verdict, result, trial.call_failed);
        return;
    }
    weigh_space(session, &trial, through_libc, verdict);
    WP_SET(verdict->evidence, "asked for %s%s", WP_SIZE(trial.length),
           trial.kernel_refuses ? ", which the bare system call refuses" : "");
    describe_space_signals(verdict, "got", &trial.subject);
    describe_space_signals(verdict, "control", &trial.control);
}
