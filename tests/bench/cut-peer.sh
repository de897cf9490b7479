#!/bin/sh
# fio's verify state on the liars of tests/lab/cuts.sh. fio stops at a trigger, saves what it has written,
# and then runs the command that cuts the power. A second fio reads that back.
#
#   RUNS   cuts for each row (20)
. "$SRC/tests/bench/bench.sh"
need fio
job='--name=log --size=32m --rw=write --bs=8k --fdatasync=1 --verify=crc32c --aux-path=ram'

# cut_fio MOUNT-OPTIONS END-COMMAND [KNOB]...: prints "alarm" or "pass".
# shellcheck disable=SC2086
cut_fio() {
    options=$1 end=$2
    shift 2
    IMAGE_SIZE=128M lab_mount ext4 "$options"
    dd if=/dev/zero of=mnt/log bs=1M count=32 status=none && sync -f mnt
    disk flush_us=500 "$@"
    rm -f ram/trigger ram/*.state
    (sleep 0.7 && : >ram/trigger) &
    fio $job --filename=mnt/log --rate_iops=1000 --do_verify=0 --verify_state_save=1 --trigger-file="$work/ram/trigger" --trigger="$end" >/dev/null 2>&1
    wait $!
    clear_lab
    mount_survivor platter ext4
    if fio $job --filename=survivor/log --verify_only --verify_state_load=1 --verify_fatal=1 >ram/said 2>&1; then echo pass; else echo alarm; fi
    umount survivor
}

# row NAME MOUNT-OPTIONS END-COMMAND [KNOB]...
row() {
    name=$1
    shift
    for _ in $(seq "${RUNS:-20}"); do cut_fio "$@"; done >outcomes
    echo "# $name: an alarm in $(grep -c alarm outcomes) of ${RUNS:-20}"
}

cut='echo dead=1 >>fuse/control'
row "sound ext4" rw "$cut"
is "the job is one that a sound disk can pass" "$(grep -m 1 pass outcomes)" pass
row "a disk that ignores flushes" rw "$cut" cut=1
row "one that keeps the last 100 ms in its cache" rw "$cut" linger_ms=100
row nobarrier nobarrier "$cut"
row "a clean shutdown, and no cut" rw true
finish
