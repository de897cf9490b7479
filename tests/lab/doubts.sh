#!/bin/sh
# Where the evidence falls short, no sync is real, no default moves, and a host's header promises nothing.
. "$SRC/tests/lab/lab.sh"
. "$SRC/tests/lab/crowd.sh"
. "$SRC/tests/hosts/host.sh"
need_lab_disk
need sfdisk autoconf strace "$built/neighbour"
make_plain_host host

# header_is_true PLACE CAUSE
header_is_true() {
    rm -f host/walprobe_config.h
    run in_directory host ./configure CFLAGS=-O0 --with-wal-probe-dir="$work/mnt" --with-wal-probe-effort=quick
    is "$1: configure's header says unverified, and keeps the default" \
        "$status $(macro host O_DSYNC_VERDICT) have=$(macro host HAVE_REAL_O_DSYNC) $(macro host DEFAULT_SYNC_METHOD_NAME)" \
        '0 WALPROBE_VERDICT_UNVERIFIED have= "fdatasync"'
    has "$1: configure gives the cause" "$(tr -s '\n ' '  ' <stderr)" "$2"
}

# is_doubted NAME CAUSE: every sync of the report in $out is unverified, and the reason holds CAUSE.
is_doubted() {
    is "$1: unverified" "$(sync_verdicts)" unverified/unobserved
    has "$1: the cause" "$(json .verdicts.fdatasync.reason)" "$2"
}

# is_timed_in_doubt NAME [VARIABLE=VALUE]: under a wrapper with which open_datasync is by far the fastest.
is_timed_in_doubt() {
    probe_bent PRELOAD_DELAY=5000 ${2:+"$2"} -- mnt --workload=commit --effort=quick --prealloc-method=write_zeros \
        --sync-methods=fdatasync,open_datasync
    is "$1: the syncs are timed, and labelled" \
        "$(json '[.timings[] | select(.workload == "commit") | "\(.method):\(.unverified)"] | unique | join(" ")')" "fdatasync:true open_datasync:true"
    is "$1: the faster one is not chosen" "$(choice sync)" fdatasync/default
}

lab_mount ext4 rw -O fast_commit
probe -- mnt --no-timing
is_doubted fast_commit "tune2fs -O ^fast_commit"
has "fast_commit: the command that shows the loss" "$(json .verdicts.fdatasync.reason)" \
    "walprobe crash-test --fs=ext4 --mkfs-options='-O fast_commit'"
header_is_true fast_commit fast_commit
probe_bent PRELOAD_ONLY=fdatasync PRELOAD_SYNC=write_and_wait -- mnt --no-timing
is "fast_commit: fsync does not stand in for a fake fdatasync" "$(verdicts fdatasync fsync) $(choice sync)" \
    "fake/missing unverified/unobserved fdatasync/default"
mount -t tmpfs none /proc/fs
probe -- mnt --no-timing
umount /proc/fs
is_doubted "fast_commit behind a hidden /proc/fs" "/proc/fs is hidden"
IMAGE_SIZE=64M make_image mnt/inner.img ext4
mount_at inner -o loop mnt/inner.img
probe -- inner --no-timing
is_doubted "fast_commit under a loop device" fast_commit
probe -- ram --no-timing
is "fast_commit is not blamed for another filesystem" "$(json '.verdicts.fdatasync.reason, .warnings[]' | grep -c fast_commit)" 0
clear_lab

lab_mount ext4 rw -O fast_commit
hidden_overlay mnt
probe -- merged --no-timing
is_doubted "fast_commit under a container" fast_commit
clear_lab

for feature in ^has_journal inline_data; do
    lab_mount ext4 rw -O $feature
    probe -- mnt --no-timing --log=rocksdb
    is_doubted "$feature, a log that grows" "this log grows"
    probe -- mnt --no-timing --log=mysql --expect=safe
    is "$feature, MySQL's binary log" "$status $(json .system.unsafe_growth)" "3 $(echo $feature | sed 's/^^has_/no /')"
    is "$feature, a note on directories only without a journal" \
        "$(json 'any(.notes[]; test("large directory")) == (.system.unsafe_growth == "no journal")')" true
    probe -- mnt --effort=quick --sync-methods=fdatasync --prealloc-methods=write_zeros,none
    is "$feature, a log of zeros" "$(sync_verdicts) $(choice prealloc)" "real/seen write_zeros/measured"
    clear_lab
done

lab_mount ext4
probe_bent PRELOAD_ONLY=fsync PRELOAD_SYNC=stub -- mnt --no-timing --log=postgresql --expect=safe
is "a real fdatasync is not safe where names are not synced" "$status $(verdicts fdatasync directory_sync)" "1 real/seen fake"
probe_bent PRELOAD_ONLY=fdatasync PRELOAD_DELAY=10000 -- mnt --workload=commit --effort=quick --max-p99=8ms
is "a limit is held against the default, though another method is quicker" "$status $(json '.latency.p50_us > 10000')" "1 true"
probe -- mnt --no-timing --log=rocksdb
is "a log may grow on plain ext4" "$(sync_verdicts)" real/seen
probe_bent PRELOAD_ONLY=fdatasync PRELOAD_SYNC=one_in_five -- mnt --no-timing
is "a flush that is missing now and then puts every method in doubt" \
    "$(verdicts fdatasync fsync open_datasync open_sync) $(choice sync)" \
    "fake/missing unverified/unobserved unverified/unobserved unverified/unobserved fdatasync/default"
is_timed_in_doubt "a kernel that counts no flushes" PRELOAD_COUNTERS=old
is_doubted "a kernel that counts no flushes" "Linux 5.5"
clear_lab

for case in "virtio-without-flush:offers no flush" "scsi:writes through"; do
    lab_mount ext4
    pose_as_write_through "${case%:*}"
    is_timed_in_doubt "${case%:*}"
    is_doubted "${case%:*}" "${case#*:}"
    header_is_true "${case%:*}" "the disk gets no flush, and may have a cache"
    clear_lab
done

shared_disk ext4
probe strace -f -o /dev/null -- mnt --no-timing
is "a tracer on a quiet disk does no harm" "$(sync_verdicts)" real/seen
start_neighbours flusher apart
probe strace -f -o /dev/null -- mnt --no-timing
is_doubted "a tracer on a busy disk" tracer
probe strace -f -o /dev/null env LD_PRELOAD="$tools/preload.so" PRELOAD_SYNC=only_growth -- mnt --no-timing
is "under a tracer, a sync that flushes no overwrite is not real" "$status $(sync_verdicts | grep -c real)" "0 0"
# Only the imitation of a commit writes to a file in memory, so only its counters are lost.
mount --bind /dev/null /proc/diskstats
probe_bent PRELOAD_COUNTERS=fails -- mnt --no-timing
umount /proc/diskstats
is "a trial whose counters cannot be read is not won" "$status $(sync_verdicts)" "0 unverified/unobserved"
check "the flusher kept working" neighbours_are_alive
finish
