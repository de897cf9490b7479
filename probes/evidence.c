#include "run.h"

void wp_add_commit(struct wp_evidence *seen, const struct wp_storage *storage,
                   enum wp_write_kind kind, struct wp_activity activity)
{
    wp_disk_set by_fua = seen->may_use_fua && kind == WP_OVERWRITE ? storage->fua : 0;
    wp_disk_set unflushed =
        activity.wrote & storage->cached & ~activity.flushed & ~storage->behind_journal;
    wp_disk_set wrote = activity.wrote & storage->nearest;

    seen->commits++;
    seen->counted += activity.is_counted;
    seen->wrote += wrote != 0;
    seen->waited += activity.waits > 0;
    seen->flushed[kind].won += activity.flushes > 0;
    if (activity.is_counted && activity.flushes == 0) {
        seen->flushed[kind].lost++;
        seen->bare += (wrote & (by_fua | ~storage->cached)) == 0;
    }
    seen->written |= activity.wrote;
    seen->not_always_unflushed |= ~unflushed | by_fua;
    seen->used_fua |= (unflushed & by_fua) != 0;
    if ((unflushed & ~by_fua) != 0) {
        seen->exposed++;
        seen->exposed_by = kind;
        seen->unflushed |= unflushed & ~by_fua;
        seen->flushes_only_some |= activity.flushes > 0;
    }
    wp_note(&seen->fault, WP_STAYS_IN_PAGE_CACHE, activity.skips_zfs_log);
}
