/* Does a preallocation call make the filesystem reserve the space? A signal that cannot tell the
 * file from the control, which reserves and writes nothing, is not used. */
#include "decide.h"

static void weigh_space(const struct wp_record *record, const struct wp_space_evidence *seen,
                        struct wp_verdict *verdict)
{
    const struct wp_evidence *evidence = &record->evidence;
    const struct wp_space_signals *control = &seen->control;
    const struct wp_space_signals *got = &seen->got;
    uint64_t half = seen->length / 2;
    bool by_blocks = control->allocated < half;
    bool by_map = control->has_map && got->has_map && control->mapped < half;
    /* On FreeBSD's UFS no signal shows it: ftruncate gives the control a last block of data. */
    bool known_to_write = record->platform.allocates_by_writing && !evidence->mount.remote;
    bool wrote = seen->kernel_refuses || (got->dirtied >= half && control->dirtied < half) ||
                 (got->has_data == 1 && control->has_data == 0);

    if (got->size != seen->length || !got->reads_as_zeros)
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE,
                       "it succeeds but does not give the file its length in zeros");
    else if ((by_blocks && got->allocated < (seen->kernel_refuses ? half : seen->length)) ||
             (by_map && got->mapped < seen->length))
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE, "it succeeds without reserving the space");
    else if (seen == &evidence->posix_fallocate && (wrote || known_to_write))
        wp_verdict_set(verdict, WALPROBE_VERDICT_EMULATED, "%s",
                       seen->kernel_refuses
                           ? "the filesystem cannot reserve space, so libc writes to every block"
                           : "it writes the blocks instead of reserving them");
    else if (evidence->mount.remote)
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "whether the server behind this %s mount reserved the space cannot be seen",
                       evidence->system.filesystem);
    else if (!by_blocks && !by_map)
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "nothing here tells reserved space from a hole");
    else
        wp_verdict_set(verdict, WALPROBE_VERDICT_REAL, "the filesystem reserved the whole length");
}

static void describe_space_signals(struct wp_verdict *verdict, const char *label,
                                   const struct wp_space_signals *signals)
{
    WP_ADD(verdict->evidence, "; %s: %s allocated, %s mapped, %s dirtied", label,
           WP_SIZE(signals->allocated), signals->has_map ? WP_SIZE(signals->mapped) : "?",
           WP_SIZE(signals->dirtied));
}

void wp_judge_space(const struct wp_record *record, const struct wp_space_evidence *seen,
                    struct wp_verdict *verdict)
{
    /* An error is held against the call only if writing zeros does not meet one too. */
    struct wp_attempt attempt = {seen->attempt.finished, seen->attempt.error,
                                 seen->attempt.call_failed &&
                                     wp_error_is_refusal(seen->attempt.error)};

    if (!wp_judge_attempt(record, &attempt, verdict)) {
        if (seen->zeros_fit)
            wp_verdict_fail(verdict, attempt.error);
        return;
    }
    weigh_space(record, seen, verdict);
    WP_SET(verdict->evidence, "asked for %s%s", WP_SIZE(seen->length),
           seen->kernel_refuses ? ", which the bare system call refuses" : "");
    describe_space_signals(verdict, "got", &seen->got);
    describe_space_signals(verdict, "control", &seen->control);
}
