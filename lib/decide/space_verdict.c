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
        wp_give(verdict, WALPROBE_VERDICT_FAKE, WP_WRONG_CONTENTS);
    else if ((by_blocks && got->allocated < (seen->kernel_refuses ? half : seen->length)) ||
             (by_map && got->mapped < seen->length))
        wp_give(verdict, WALPROBE_VERDICT_FAKE, WP_SPACE_NOT_RESERVED);
    else if (seen->by_libc && (wrote || known_to_write))
        wp_give(verdict, WALPROBE_VERDICT_EMULATED,
                seen->kernel_refuses ? WP_LIBC_WRITES : WP_BLOCKS_WRITTEN);
    else if (evidence->mount.remote)
        wp_give(verdict, WALPROBE_VERDICT_UNVERIFIED, WP_SPACE_ON_SERVER);
    else if (!by_blocks && !by_map)
        wp_give(verdict, WALPROBE_VERDICT_UNVERIFIED, WP_NO_SPACE_SIGNAL);
    else
        wp_give(verdict, WALPROBE_VERDICT_REAL, WP_SPACE_RESERVED);
}

/* Zeroing takes a recent kernel, a disk that can do it, and a filesystem that asks it to. */
static struct wp_reason who_refused(const struct wp_stack *stack, struct wp_reason cause)
{
    if (cause.error != -EOPNOTSUPP || stack->count == 0 || stack->undescribed)
        return cause;
    cause.why = WP_REFUSED_BY_FILESYSTEM;
    if (stack->devices[0].zeroing == WP_KERNEL_CANNOT_ZERO)
        cause.why = WP_REFUSED_BY_KERNEL;
    if (stack->devices[0].zeroing == WP_DEVICE_CANNOT_ZERO)
        cause.why = WP_REFUSED_BY_DISK;
    return cause;
}

void wp_judge_space(const struct wp_record *record, const struct wp_space_evidence *seen,
                    struct wp_verdict *verdict)
{
    /* An error is held against the call only if writing zeros does not meet one too. */
    struct wp_attempt attempt = {seen->attempt.finished, seen->attempt.error,
                                 seen->attempt.call_failed &&
                                     wp_error_is_refusal(seen->attempt.error)};

    if (wp_judge_attempt(&attempt, verdict))
        weigh_space(record, seen, verdict);
    else if (seen->zeros_fit)
        wp_give(verdict, WALPROBE_VERDICT_UNVERIFIED, WP_CALL_FAILS);
    else if (verdict->cause.why == WP_REFUSED && !seen->by_libc)
        verdict->cause = who_refused(&record->evidence.stack, verdict->cause);
}
