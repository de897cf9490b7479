#!/bin/sh
# Two methods that are each real can be fake together. Then they are not chosen, however fast they are.
. "$SRC/tests/lab/lab.sh"
need_lab_disk

# race [VARIABLE=VALUE]...: every sync is delayed, but that of a direct write through O_DSYNC.
race() {
    probe_bent PRELOAD_SLEEP=20000 PRELOAD_FLAGS=buffered PRELOAD_ONLY=open PRELOAD_IF_DIRECT=yes "$@" -- mnt \
        --commits=8k --effort=quick --prealloc-method=write_zeros \
        --sync-methods=fdatasync,open_datasync --write-methods=buffered,direct
    chosen=$(json '.choices | .sync_method.value + " " + .write_method.value')
}

lab_mount ext4
race
is "an honest combination wins" "$chosen" "open_datasync direct"
race PRELOAD_SYNC=write_and_wait
is "one that never flushes is not chosen" "$chosen" "fdatasync buffered"
is "and is not even timed" "$(json '[.combinations[]? | select(.sync_method == "open_datasync" and .write_method == "direct")] | length')" 0
race PRELOAD_SYNC=only_small
is "nor one that stops flushing when it is timed" "$chosen" "fdatasync buffered"
finish
