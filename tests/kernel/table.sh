#!/bin/sh
# Does crash-test find the bugs of bugs.sh, and nothing where there is none? Run "make old-kernel" first.
# The reports go to kernels/ in the build directory.
#
#   PARTS    some of: losses costs sound debian running options. The last two need root
#   RUNS     of each case; by default 5 with a bug, and 20 without
#   BUGS     the numbers of those to try (all)
#   KERNELS  Debian kernel packages (linux-image-amd64 linux-image-6.12-amd64)
#   ACCEL    for walprobe-guest (auto)
. "$SRC/tests/tap.sh"
. "$SRC/tests/stacks/debian.sh"
need "$BUILD/walprobe-guest" qemu-system-x86_64 busybox jq mkfs.ext4 mkfs.xfs mkfs.btrfs
old_kernel=${OLD_KERNEL:?}/bzImage
results=$BUILD/kernels
mkdir -p "$results" && cd "$results" || exit

# As BUG:FILESYSTEM[:DISK]. On a disk with FUA, a fault that btrfs really has would hide bug 41.
losses='1:ext4 3:ext4 4:ext4 5:ext4 6:xfs 8:ext4-no-journal 9:ext4-no-journal 11:xfs 14:btrfs 16:ext4
    18:ext4-no-journal 30:ext4 31:ext4 32:ext4 33:ext4 34:ext4 35:xfs 36:xfs-external-log 37:xfs 38:btrfs
    39:btrfs 40:btrfs 41:btrfs:loop 42:ext4-no-journal'

is_wanted() {
    case " ${BUGS:-$1} " in *" $1 "*) ;; *) return 1 ;; esac
}

need_old_kernel() {
    [ -f "$old_kernel" ] || { echo "Bail out! there is no $old_kernel; make old-kernel builds it" && exit 1; }
}

# crash_test IMAGE BUG ARGUMENT...: prints the JSON. The image "running" needs no guest.
crash_test() {
    image=$1 bug=$2
    shift 2
    if [ "$image" = running ]; then
        "$walprobe" crash-test --format=json "$@"
    else
        "$BUILD/walprobe-guest" --accel="${ACCEL:-auto}" --append="old_bug=$bug" "$image" crash-test --format=json "$@"
    fi
}

# judged_tests REPORT: all but those of two faults that btrfs really has, which would pass for any bug. On
# Linux 6.1 it does not sync an asynchronous direct write with O_DSYNC if the disk has FUA. On 6.1 and 6.12 it can
# lose space that was reserved just before a commit. doc/kernels.md says how each was confirmed.
judged_tests() {
    jq '.kernel as $kernel
        | def unsynced: ($kernel | startswith("6.1.")) and .disk == "nbd" and (.name | test("^btrfs/open_datasync.direct.io_"));
        def unreserved: (.name | test("^btrfs/.*ahead")) and (.promise // "" | contains("reserved"));
        .tests | map(select(unsynced or unreserved | not))' "$1"
}

outcome_of() {
    judged_tests "$1" |
        jq -r 'map(.outcome) | if index("failed") then "failed" elif index("cannot_tell") then "cannot_tell" else "passed" end'
}

# tally NAME OUTCOME RUNS IMAGE BUG ARGUMENT...: every run must have that outcome.
tally() {
    name=$1 outcome=$2 runs=${RUNS:-$3} hits=0 began=$(date +%s)
    shift 3
    for number in $(seq "$runs"); do
        crash_test "$@" >"$name-$number.json" 2>"$name-$number.txt"
        [ "$(outcome_of "$name-$number.json")" != "$outcome" ] || hits=$((hits + 1))
    done
    is "$name: $outcome in $hits of $runs runs, of $((($(date +%s) - began) / runs)) s each" "$hits" "$runs"
    jq -r '[.tests[] | select(.outcome == "failed").name] | select(length > 0) | "# \(length) tests, first \(.[0])"' \
        "$name-$runs.json"
}

# Each test has a new filesystem and a fixed seed. So after one whole run, the others need only some tests that failed.
part_losses() {
    need_old_kernel
    for case in $losses; do
        IFS=: read -r bug type disk <<END
$case
END
        is_wanted "$bug" || continue
        RUNS=1 tally "bug-$bug-whole" failed 1 "$old_kernel" "$bug" --fs="$type" ${disk:+"--disk=$disk"}
        failed=$(judged_tests "bug-$bug-whole-1.json" | jq -r 'map(select(.outcome == "failed").name)[:4] | join(",")')
        tally "bug-$bug" failed 4 "$old_kernel" "$bug" --fs="$type" ${disk:+"--disk=$disk"} --test="$failed"
    done
}

# costs_more BUG ARGUMENT...: each run is held against one without the bug, and so is another without it.
costs_more() {
    costly=$1 runs=${RUNS:-5} hits=0 alarms=0
    shift
    is_wanted "$costly" || return 0
    crash_test "$old_kernel" 0 "$@" >"cost-$costly-before.json"
    for number in $(seq "$runs"); do
        crash_test "$old_kernel" "$costly" "$@" >"cost-$costly-$number.json"
        crash_test "$old_kernel" 0 "$@" >"cost-$costly-sound-$number.json"
        hits=$((hits + $(has_higher_cost "cost-$costly-before.json" "cost-$costly-$number.json")))
        alarms=$((alarms + $(has_higher_cost "cost-$costly-before.json" "cost-$costly-sound-$number.json")))
    done
    is "bug-$costly: compare finds it in $hits of $runs runs, and in $alarms without it" "$hits $alarms" "$runs 0"
}

has_higher_cost() {
    "$walprobe" compare "$1" "$2" --format=json | jq '.costs | any(.result == "regression")' | grep -c true
}

part_costs() {
    need_old_kernel
    costs_more 12 --fs=xfs
    costs_more 17 --fs=ext4 --mkfs-options='-O fast_commit'
}

part_sound() {
    need_old_kernel
    tally no-bug passed 20 "$old_kernel" 0 --fs=ext4,xfs,btrfs
    tally no-bug-no-journal passed 20 "$old_kernel" 0 --fs=ext4-no-journal
}

part_debian() {
    for package in ${KERNELS:-linux-image-amd64 linux-image-6.12-amd64}; do
        kernel=$(open_cache && fetch_kernel "$package") || { fail "$package" "apt cannot fetch it" && continue; }
        tally "${kernel##*/vmlinuz-}" passed 20 "$kernel" 0 --fs=ext4,xfs,btrfs
    done
}

part_running() {
    for type in ext4 xfs btrfs; do
        tally "running-$type" passed 20 running 0 --fs=$type
    done
    tally running-fast_commit failed 20 running 0 --fs=ext4 --mkfs-options='-O fast_commit'
}

# What people run databases on, as FILESYSTEM|MKFS-OPTIONS|MOUNT-OPTIONS. doc/kernels.md has those that fail.
sound_options='ext4||data=journal
ext4||data=writeback
ext4||noatime,lazytime
ext4||nodelalloc
ext4||dioread_lock
ext4||commit=60,discard
ext4|-b 1024|
ext4|-O bigalloc|
ext4|-O ^extent,^64bit|
xfs|-m reflink=0|
xfs|-m rmapbt=1|
xfs||noatime,logbufs=8,logbsize=256k
xfs||allocsize=1m,lazytime
xfs||wsync
xfs-external-log||
btrfs||nodatacow
btrfs||compress-force=zstd
btrfs||notreelog
btrfs||flushoncommit
btrfs|-O ^no-holes|'

part_options() {
    while IFS='|' read -r type mkfs mount; do
        tally "$type $mkfs$mount" passed 1 running 0 --fs="$type" --mkfs-options="$mkfs" --mount-options="$mount"
    done <<END
$sound_options
END
}

for part in ${PARTS:-losses costs sound debian running options}; do "part_$part"; done
finish
