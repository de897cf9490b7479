#!/bin/sh
# No good news without evidence, and sight on a busy disk. tests/bench/sight.sh has the rates.
. "$SRC/tests/lab/lab.sh"
. "$SRC/tests/lab/crowd.sh"
. "$SRC/tests/hosts/host.sh"
need_lab_disk
need sfdisk autoconf "$built/neighbour"
make_plain_host host

# gate DIR [WRAPPER]...: prints the exit status of a gate on both methods, and then their verdicts.
gate() {
    gated=$1
    shift
    out=$(as_user "$@" "$walprobe" "$gated" --no-timing --format=json --expect=fdatasync=real,open_datasync=real 2>/dev/null)
    echo "$? $(verdicts fdatasync open_datasync)"
}

# matches NAME TEXT PATTERN
matches() {
    if echo "$2" | grep -Eqx "$3"; then pass "$1"; else fail "$1" "got '$2', wanted '$3'"; fi
}
is_real='0 real/seen real/seen'
is_fake='1( fake/[a-z]+){2}'
is_not_real='[13]( (fake|unverified)/[a-z]+){2}'

# header_for DIR: runs the host's configure, and prints its status and what the header says of O_DSYNC.
header_for() {
    rm -f host/walprobe_config.h
    run in_directory host ./configure CFLAGS=-O0 --with-wal-probe-dir="$work/$1" --with-wal-probe-effort=quick
    echo "$status $(macro host O_DSYNC_VERDICT) have=$(macro host HAVE_REAL_O_DSYNC)"
}

# while_covered DIR COMMAND...: DIR is covered in this namespace only.
while_covered() (
    covered=$1
    shift
    mount -t tmpfs cover "$covered" || return
    "$@"
    umount --no-mtab "$covered"
)

shared_disk ext4
for neighbour in writer flusher walprobes; do
    start_neighbours $neighbour mnt
    matches "sound, beside $neighbour: real" "$(gate mnt)" "$is_real"
    stop_background
done
pinned='--sync-method=fdatasync --prealloc-method=write_zeros --format=json'
# shellcheck disable=SC2086
"$walprobe" mnt $pinned >quiet.json
start_neighbours flusher apart
# shellcheck disable=SC2086
"$walprobe" mnt $pinned >busy.json
run "$walprobe" compare quiet.json busy.json
matches "compare passes no busy side, even with no race to show it" "$status" '[13]'
for liar in write_and_wait write_and_sleep sleepy; do
    matches "$liar, beside a flusher: not real" "$(gate mnt env LD_PRELOAD="$tools/preload.so" PRELOAD_SYNC=$liar)" "$is_not_real"
done
hidden_overlay mnt
matches "a sound container, beside a flusher: real" "$(gate merged)" "$is_real"
is "and configure's header says so" "$(header_for merged)" "0 WALPROBE_VERDICT_REAL have=1"
check "the flusher kept working" neighbours_are_alive
clear_lab

shared_disk ext4 nobarrier
start_neighbours flusher apart
matches "nobarrier, beside a flusher: not real" "$(gate mnt)" "$is_not_real"
matches "nor without /proc" "$(while_covered /proc gate mnt)" "$is_not_real"
hidden_overlay mnt
before=$(flush_count)
matches "nor in a container" "$(gate merged)" "$is_not_real"
matches "nor in configure's header" "$(header_for merged)" '0 WALPROBE_VERDICT_(FAKE|UNVERIFIED) have='
check "though the flusher's flushes reached the disk" test "$(flush_count)" -gt "$before"
stop_background

sync -f apart
before=$(flush_count)
for neighbour in writer walprobes; do
    start_neighbours $neighbour merged
    matches "a container on nobarrier, beside $neighbour: fake" "$(gate merged)" "$is_fake"
    stop_background
done
is "and the disk got no flush meanwhile" "$(flush_count)" "$before"
clear_lab

lab_mount ext4 nobarrier
matches "nobarrier, with neither /proc nor /sys: not real" "$(while_covered /sys while_covered /proc gate mnt)" "$is_not_real"
clear_lab

mount_at memory -t tmpfs memory
make_image memory/image ext4
mount_at mnt -o loop memory/image
matches "a loop device on memory: fake" "$(gate mnt)" "$is_fake"
for hidden in /sys /proc memory; do
    matches "with $hidden out of sight: not real" "$(while_covered $hidden gate mnt)" "$is_not_real"
done
rm memory/image
matches "with its file removed: not real" "$(gate mnt)" "$is_not_real"
clear_lab

loop_mount ext4
probe_bent PRELOAD_STUCK_POSITION=yes -- mnt --no-timing --direct
matches "direct, synced writes that leave the position alone: not real" "$(verdicts open_datasync open_sync)" \
    '((fake|unverified|unsupported)/[a-z_]+ ?){2}'
is "the methods that do not write so stay real" "$(verdicts fdatasync fsync)" "real/seen real/seen"
finish
