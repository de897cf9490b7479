#!/bin/sh
# Frozen, full, failing and crowded filesystems.
. "$SRC/tests/lab/lab.sh"
. "$SRC/tests/hosts/host.sh"
need_lab_disk
need fuser fsfreeze autoreconf
make_plain_host host

has_no_scratch() {
    [ -z "$(find mnt -name 'walprobe*')" ]
}

# A hang here would outlast any limit, so the bound is generous; make bench measures the margin.
loop_mount ext4
on_exit "fsfreeze --unfreeze mnt 2>/dev/null"
fsfreeze --freeze mnt
run timeout 20 sh -c "'$walprobe' mnt --max-time=1 --format=json 2>&1 3>&1 | grep -v ^walprobe:"
is "frozen: the command ends, also into a pipe" "$status $(sync_verdicts) $(choice sync)" \
    "0 unverified/unobserved fdatasync/default"
has "frozen: and says why" "$(json '.warnings[0]')" "did not answer within the time limit"
run in_directory host timeout 30 sh -c "./configure --with-wal-probe-dir='$work/mnt' --with-wal-probe-time=1 2>&1 | cat"
is "frozen: configure goes on with the defaults" "$status $(grep -c WARNING stdout) $(macro host DEFAULT_SYNC_METHOD_NAME)" \
    '0 1 "fdatasync"'
fsfreeze --unfreeze mnt
wait_for is_unused mnt
check "frozen: the children clean up when it thaws" has_no_scratch

preloaded PRELOAD_DELAY=30000 "$walprobe" mnt --max-time=3 --format=json >late.json &
has_track() {
    find mnt -name '*.tmp' -size 2048k | grep -q .
}
wait_for has_track
fsfreeze --freeze mnt
wait $!
fsfreeze --unfreeze mnt
out=$(cat late.json)
is "frozen during the race: the verdicts are kept" "$(verdicts fdatasync) $(choice sync) $(json '.warnings | length')" \
    "real/seen fdatasync/default 1"
wait_for is_unused mnt
check "and nothing is left" has_no_scratch

for run in $(seq 20); do
    as_user "$walprobe" mnt --format=json --max-bytes=8M >"crowd-$run.json" &
done
wait
is "twenty runs at once all report, and none calls a method fake" \
    "$(jq -s -c '[length, all(.probed), any(.[].verdicts[]; .value == "fake"), any(.verdicts.fdatasync.value == "real")]' crowd-*.json)" \
    '[20,true,false,true]'
check "leave nothing" has_no_scratch

mkdir -m 755 mnt/closed
probe -- mnt/closed
has "a directory that is not ours" "$status $(verdicts fdatasync) $err" "3 unverified/unobserved walprobe: $work/mnt/closed: could not be tested: Permission denied"
mount -o remount,ro mnt
probe -- mnt
has "a read-only filesystem" "$status $(json '.warnings[0]')" "Read-only"
clear_lab

IMAGE_SIZE=32M loop_mount ext4 rw -m 0
probe -- mnt
is "a small disk gives verdicts" "$status $(sync_verdicts) $(verdicts posix_fallocate)" "0 real/seen real"
dd if=/dev/zero of=mnt/filler bs=64k 2>/dev/null
probe -- mnt
is "a full disk is unverified, not unsupported" "$status $(verdicts fdatasync posix_fallocate)" "3 unverified/unobserved unverified"
clear_lab

for fault in fail_writes fail_flushes; do
    lab_mount ext4
    sync -f mnt
    disk $fault=1000000
    probe -- mnt
    is "a disk that has $fault is not real" "$(sync_verdicts)" unverified/unobserved
    clear_lab
done

lab_mount ext4
sync -f mnt
disk flushes=0 writes=0 bytes=0
dd if=/dev/zero of=mnt/counted bs=4k count=5 status=none
is "the lab disk counts no flush without a sync" "$(grep '^flushes=' fuse/control)" flushes=0
sync mnt/counted
is "and counts the writes, bytes and flushes of a sync" \
    "$(awk -F = '$2 > 0 && $1 != "sector" { printf "%s ", $1 }' fuse/control)" "writes bytes flushes "
finish
