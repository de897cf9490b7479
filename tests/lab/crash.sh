#!/bin/sh
# walprobe crash-test on the running kernel: a few of its tests on each filesystem, storage that must
# fail, and what it leaves behind. Whole runs, and kernels with real bugs, take too long for here.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need mkfs.xfs mkfs.btrfs e2fsck
one=fdatasync.buffered.pwrite.end.create

crash() {
    run "$walprobe" crash-test "$@"
}

outcomes() {
    json '[.tests[].outcome] | unique | join(" ")'
}

crash --fs=ext4,ext4-no-journal,xfs,xfs-external-log,btrfs --test=$one --format=json
is "each filesystem keeps its commits" "$status $(outcomes) $(json '.tests | length')" "0 passed 5"
is "through cuts with the cache lost, and with a part kept" "$(json 'all(.tests[]; .cuts > 5)')" true
crash --fs=ext4 --format=json --test='open_datasync.direct.*.zeros.create,fdatasync.buffered.m*.hole.create'
is "by every call" "$status $(json '[.tests[] | select(.outcome == "passed")] | length >= 6')" "0 true"
is "the four overwrites of three commits take a flush each" "$(json '.tests[0].flushes_per_commit')" 1.33

crash --test=ext4/$one --format=tap
passing=$(echo "$out" | grep '^ok')
crash --fs=ext4 --test=$one --format=tap --mount-options=noatime,nobarrier --keep=kept
is "nobarrier fails, under the same name" "$status $(echo "$out" | grep '^not ok')" "1 not $passing"
has "the requests are kept" "$(cat kept/ext4.$one.requests)" "# the cut"
check "and so is the image" dumpe2fs -h kept/ext4.$one.img
repeat=$(echo "$out" | sed -n 's/^# Repeat: *//p')
run env PATH="$tools:$PATH" sh -c "$repeat"
has "its command repeats the failure" "$status $out" "1 FAILED: 1 of 1 test"

# breaks NAME TEST WANTED VARIABLE=VALUE...
breaks() {
    name=$1 test=$2 wanted=$3
    shift 3
    run preloaded "$@" "$walprobe" crash-test --fs=ext4 --test="$test" --format=json
    has "$name" "$status $(json '.tests[0] | [.promise, .acknowledged, .came_back] | join("; ")')" "1 $wanted"
}
breaks "a sync that does nothing loses a commit" $one \
    "POSIX's: synced data can be read back; commit 1 of 000000000001.log, 100 bytes at offset 0; 0 of those" \
    PRELOAD_SYNC=stub PRELOAD_ONLY=fdatasync
breaks "one that only writes the data loses a reservation" fdatasync.buffered.pwrite.keep_size.create \
    "Linux's custom: a sync keeps the space that was reserved" PRELOAD_SYNC=write_and_wait PRELOAD_ONLY=fdatasync
breaks "a directory that is not synced loses a name" fdatasync.buffered.pwrite.end.rename \
    "Linux's custom: fsync of a directory" PRELOAD_DIRECTORY=ignore
breaks "so do two such syncs at once" fdatasync.buffered.two_syncs.end.create \
    "POSIX's" PRELOAD_SYNC=stub PRELOAD_ONLY=fdatasync
breaks "a log that rotates is found under either name" fdatasync.buffered.append.end.rotate \
    "POSIX's: synced data can be read back; commit 1 of draft" PRELOAD_SYNC=stub PRELOAD_ONLY=fdatasync
crash --fs=ext4 --format=json --test=fdatasync.buffered.two_syncs.reserved_twice.rotate.among_files
is "and both pass on a sound kernel" "$status $(json '.tests[0].cuts > 10')" "0 true"

breaks "of several writers" fdatasync.buffered.append.end.create.3_writers "POSIX's" PRELOAD_SYNC=stub PRELOAD_ONLY=fdatasync
has "the one that lost is named" "$(json '.tests[0].acknowledged')" ", to writer "

run as_user "$walprobe" crash-test
has "it needs root" "$status $err" "3 walprobe: crash-test needs root"
run env PATH=/nowhere "$walprobe" crash-test --fs=xfs
has "and names a missing mkfs" "$status $(echo "$out" | tail -n 1)" "3 xfs: it needs mkfs.xfs"
run unshare --mount sh -c 'mount -t tmpfs none /dev && : >/dev/null && exec "$@"' sh "$walprobe" crash-test --fs=ext4
has "and a missing disk" "$status $(echo "$out" | tail -n 2 | head -n 1)" "3 ext4: it needs NBD (modprobe nbd), or FUSE"
refuses "words that mkfs refuses" "check --mkfs-options" "$walprobe" crash-test --fs=ext4 --mkfs-options='-O nonsense'
: >precious
refuses "words that name a file" "only its own disks" "$walprobe" crash-test --mkfs-options="$work/precious"
refuses "a test that does not exist" "'nonsense' names no test" "$walprobe" crash-test --test=$one,nonsense
crash --fs=ext4,xfs --test=$one --mkfs-options='-O extent' --mount-options=nobarrier
has "a loss counts for more than a later mkfs that refuses its words" "$status $out" "1 FAILED: 1 of 2 tests"
crash --fs=ext4 --test=$one --mount-options=nonsense
has "words that the kernel refuses" "$status $(echo "$out" | tail -n 1)" "3 ext4: check --mount-options"
crash --fs=ext4 --test=$one --mkfs-options='-O ^has_journal' --format=json
is "ext4 without its journal is judged as that" "$status $(json '.tests[0].name')" "0 ext4-no-journal/$one"
crash --fs=ext4 --test=$one --mkfs-options='-t ext2'
has "and is not blamed if other words take it away" "$status $(echo "$out" | xargs)" "without a journal; give --fs=ext4-no-journal"
crash --test=ext4/$one.3_writers --format=json
named=$(json '.tests[0].cuts')
crash --test="ext4/$one.3_write*" --format=json
is "a test of several writers is tried many times if it is named in full" "$(json "$named > 10 * .tests[0].cuts")" true
crash --fs=ext4 --test=$one,$one.as_files_arrive --format=json
is "the files that arrive are written along with the commits" "$(json '.tests[1].bytes_per_commit > 1.5 * .tests[0].bytes_per_commit')" true
is "a directory that grows keeps its names, through a second segment" "$status $(json '.tests[1].cuts > 10')" "0 true"
crash --fs=btrfs --test=fdatasync.buffered.pwrite.end.rename --format=json
is "a late name is cut while it is given" "$status $(json '.tests[0].cuts > 8')" "0 true"

descendants() {
    # shellcheck disable=SC2013
    for child in $(cat /proc/"$1"/task/*/children 2>/dev/null); do
        echo "$child"
        descendants "$child"
    done
}

# Sets $device to the one that the run $1 has mounted, and $family to its processes.
find_device() {
    family=$(descendants "$1")
    for pid in $family; do
        device=$(awk '$2 == "/tmp" && $1 ~ /^\/dev\/(loop|nbd)/ { print substr($1, 6) }' "/proc/$pid/mounts")
        [ -z "$device" ] || return 0
    done
    return 1
}

is_gone() {
    for pid in $family; do
        ! grep -q . "/proc/$pid/cmdline" || return 1
    done
    [ ! -e "/sys/block/$device/pid" ] && ! grep -qx '/disk\|/memfd:walprobe.*' "/sys/block/$device/loop/backing_file"
}

mkdir counts && echo 1 >counts/oops_count
mount --bind counts /sys/kernel
"$walprobe" crash-test --fs=ext4 >oopsed &
wait_for find_device $!
echo 2 >counts/next && mv counts/next counts/oops_count
wait $!
has "a kernel's second oops is a failure too" "$? $(grep 'Came back' oopsed)" "1     Came back:    an oops while"
umount /sys/kernel

for victims in one all; do
    "$walprobe" crash-test --fs=ext4 >/dev/null &
    supervisor=$!
    wait_for find_device $supervisor
    is "its mount does not show outside" "$(grep -c "^/dev/$device " /proc/mounts)" 0
    # shellcheck disable=SC2086
    if [ $victims = all ]; then kill -s KILL $family $supervisor; else kill $supervisor; fi
    wait $supervisor 2>/dev/null
    wait_for is_gone && pass "a kill of $victims of its processes leaves no process and no device"
done
finish
