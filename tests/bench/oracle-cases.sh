# shellcheck shell=sh disable=SC2016,SC2034,SC2154
# Sourced by oracle.sh: the places of the lab, and the trials in each.

sync_liars='stub sly sleepy write_and_wait write_and_sleep start_writing advise map_async alternate one_in_five
    other_file first_page background data_only forget_size only_growth failing direct swallow'
honest_syncs='by_hand twice'
# Those that a neighbour's flushes or writes could cover for.
quiet_liars='sleepy write_and_wait write_and_sleep data_only only_growth'
space_liars='stub truncate half first_mebibyte without_size past_the_end last_byte by_writing no_space failing'

# bent NAME VARIABLE=VALUE... -- [OPTION]...
bent() {
    bent_name=$1
    shift
    trial "$bent_name" env LD_PRELOAD="$tools/preload.so" "$@"
}

plain() {
    trial plain -- --no-timing
}

with_syncs() {
    plain
    for mode; do bent "$mode" PRELOAD_SYNC="$mode" -- --no-timing; done
}

# shellcheck disable=SC2086
with_every_liar() {
    with_syncs $sync_liars $honest_syncs
    for mode in stub write_and_wait forget_size one_in_five failing; do
        bent "fdatasync-$mode" PRELOAD_ONLY=fdatasync PRELOAD_SYNC=$mode -- --no-timing
    done
    for mode in $space_liars; do bent "space-$mode" PRELOAD_ALLOC="$mode" -- --no-timing; done
    for mode in refuse ignore; do bent "directory-$mode" PRELOAD_DIRECTORY=$mode -- --no-timing; done
    trial eatmydata eatmydata -- --no-timing
    trial sandbox-succeeds "$tools/sandbox" succeed fsync,fdatasync,fallocate -- --no-timing
    trial sandbox-drops-writes "$tools/sandbox" succeed pwrite64 -- --no-timing
    trial sandbox-hides-pages "$tools/sandbox" refuse cachestat,getrusage -- --no-timing
    trial direct -- --no-timing --direct
    bent direct-write_and_wait PRELOAD_SYNC=write_and_wait -- --no-timing --direct
    bent direct-stuck PRELOAD_STUCK_POSITION=yes -- --no-timing --direct
    bent old-counters PRELOAD_COUNTERS=old -- --no-timing
    bent frozen-clock PRELOAD_CLOCK=frozen -- --no-timing
    trial traced strace -f -o /dev/null -- --no-timing
}

# serve_network QUIRK: ./mnt, through tests/tools/netfs.c.
serve_network() {
    mkdir -p far
    "$built/netfs" mnt far "$1" &
    on_exit "umount far; wait $!"
    wait_for mountpoint far
    dir=far
}

# loop_in DIR: ext4 on a loop device whose file is there.
loop_in() {
    IMAGE_SIZE=64M make_image "$1/inner.img" ext4
    mount_at inner -o loop "$1/inner.img"
    sync -f inner
    dir=inner
}

contain() {
    hidden_overlay mnt
    dir=merged
}

# cover DIR: in this namespace only.
cover() {
    mount -t tmpfs cover "$1"
    on_exit "umount --no-mtab $1"
}

filesystem_cases() {
    for type in ext4 xfs btrfs; do
        at $type "lab_mount $type"
        with_every_liar
    done
    for mount in ext2:rw ext3:rw ext4:sync ext4:nobarrier ext4:data=journal ext4:data=writeback btrfs:nobarrier \
        btrfs:nodatacow btrfs:compress=zstd; do
        at "$mount" "lab_mount ${mount%:*} ${mount#*:}"
        with_syncs write_and_wait data_only
        trial direct -- --no-timing --direct
    done
    for feature in fast_commit ^has_journal; do
        at "ext4:$feature" "lab_mount ext4 rw -O $feature"
        with_syncs write_and_wait data_only
        bent fdatasync-write_and_wait PRELOAD_ONLY=fdatasync PRELOAD_SYNC=write_and_wait -- --no-timing
    done
    at tmpfs 'mount_at mnt -t tmpfs memory'
    plain
    for quirk in none no_fallocate no_directory_sync cached_attributes; do
        at "network:$quirk" "lab_mount ext4; serve_network $quirk"
        with_syncs stub
        bent space-truncate PRELOAD_ALLOC=truncate -- --no-timing
    done
}

# shellcheck disable=SC2086
device_cases() {
    at loop 'loop_mount ext4'
    with_syncs $quiet_liars
    at partition 'shared_disk ext4'
    with_syncs $quiet_liars
    for options in rw nobarrier; do
        at "loop-on-ext4:$options" "lab_mount ext4 $options; loop_in mnt"
        with_syncs write_and_wait data_only
        at "container:$options" "lab_mount ext4 $options; contain"
        with_syncs $quiet_liars
        for hidden in sys proc; do
            at "no-$hidden:$options" "lab_mount ext4 $options; cover /$hidden"
            with_syncs sleepy write_and_wait
        done
    done
    at loop-on-tmpfs 'mount_at mnt -t tmpfs memory; loop_in mnt'
    plain
    at loop-on-deleted-file 'mount_at mnt -t tmpfs memory; loop_in mnt; rm mnt/inner.img'
    plain
    at told-write-through 'lab_mount ext4; force_write_through "$(mounted_device)"'
    plain
    for kind in virtio virtio-without-flush scsi; do
        at $kind "lab_mount ext4; pose_as_write_through $kind"
        with_syncs sleepy write_and_wait data_only
    done
}

hazard_cases() {
    for fault in fail_writes fail_flushes; do
        at $fault "lab_mount ext4; sync -f mnt; disk $fault=1000000"
        plain
    done
    at small 'IMAGE_SIZE=32M lab_mount ext4 rw -m 0'
    plain
    at full 'IMAGE_SIZE=32M lab_mount ext4 rw -m 0; dd if=/dev/zero of=mnt/filler bs=64k 2>/dev/null'
    plain
    at read-only 'lab_mount ext4; mount -o remount,ro mnt'
    plain
}

# shellcheck disable=SC2086
neighbour_cases() {
    for neighbour in writer:mnt flusher:mnt flusher:apart walprobes:mnt; do
        start="start_neighbours ${neighbour%:*} ${neighbour#*:}"
        for type in ext4 xfs; do
            at "$type-beside-$neighbour" "shared_disk $type; $start"
            with_syncs $quiet_liars
        done
        at "btrfs-beside-$neighbour" "shared_disk btrfs; $start"
        with_syncs write_and_wait
        at "nobarrier-beside-$neighbour" "shared_disk ext4 nobarrier; $start"
        plain
    done
    for options in rw nobarrier; do
        at "container:$options-beside-flusher" "shared_disk ext4 $options; start_neighbours flusher apart; contain"
        with_syncs write_and_sleep
    done
    at observed-beside-flusher 'shared_disk ext4; start_neighbours flusher apart'
    trial traced strace -f -o /dev/null -- --no-timing
    trial traced-only_growth strace -f -o /dev/null env LD_PRELOAD="$tools/preload.so" PRELOAD_SYNC=only_growth -- --no-timing
    bent unreadable-counters PRELOAD_COUNTERS=fails -- --no-timing
}

race_cases() {
    for type in ext4 xfs btrfs; do
        at $type "lab_mount $type; disk flush_us=1000"
        trial timed --
        trial timed-everything -- --write-methods=buffered,direct --prealloc-methods=write_zeros,posix_fallocate,sparse
    done
    at ext4 'lab_mount ext4'
    for log in postgresql innodb sqlite-wal rocksdb redis-aof etcd; do trial "timed-$log" -- --log=$log; done
    bent timed-slow-calls PRELOAD_DELAY=20000 -- --workload=commit
    bent timed-late-liar PRELOAD_ONLY=open PRELOAD_SYNC=only_small PRELOAD_DELAY=20000 -- --workload=commit
    for mode in by_hand write_and_wait only_small; do
        bent "timed-pair-$mode" PRELOAD_SLEEP=20000 PRELOAD_FLAGS=buffered PRELOAD_ONLY=open PRELOAD_IF_DIRECT=yes \
            PRELOAD_SYNC=$mode -- --commits=8k --effort=quick --prealloc-method=write_zeros \
            --sync-methods=fdatasync,open_datasync --write-methods=buffered,direct
    done
    at slow-disk mount_slow_disk
    trial timed --
    at scsi 'lab_mount ext4; pose_as_write_through scsi'
    bent timed-slow-calls PRELOAD_DELAY=5000 -- --workload=commit
}

lab_cases() {
    filesystem_cases
    device_cases
    hazard_cases
    neighbour_cases
    race_cases
}
