/* What one side of a comparison says as a whole. */
#ifndef WP_COMPARE_SIDES_H
#define WP_COMPARE_SIDES_H

#include "../stored/batch.h"

/* Were other programs using the disk in every report? If not, only the quiet ones are timed. */
bool wp_batch_is_busy(const struct wp_batch *batch);
/* Were the processors contended or emulated in at least half of the reports? */
bool wp_batch_is_noisy(const struct wp_batch *batch);
/* Could a sync with the verdict NEW be slower than one with OLD merely because it does more of its
 * job, or quicker because it does less? One that only went out of sight does no more than before.
 */
bool wp_work_differs(const struct wp_verdict *old, const struct wp_verdict *new);
/* The verdict of a batch: the worst that any report saw, passing over those that could not tell. */
const struct wp_verdict *wp_batch_verdict(const struct wp_batch *batch, int check);
/* Such a method takes another write and flush in each commit in which the clock has ticked. */
bool wp_syncs_file_time(int sync_method);

#endif
