#!/bin/sh
# gVisor, a kernel that is not Linux. It counts neither dirty pages nor flushes, so no sync can be
# confirmed there, whether it reaches the disk or not. The sandbox has no network.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need runsc

# in_gvisor disk|memory COMMAND...: the first word says where the sandbox keeps what is written.
in_gvisor() {
    in_memory=false
    [ "$1" = disk ] || in_memory=true
    shift
    run runsc --root="$work/ram/runsc" --network=none --ignore-cgroups \
        'do' --force-overlay=$in_memory --cwd="$work" "$@"
}

lab_mount ext4
in_gvisor disk "$walprobe" mnt --format=json --effort=quick
is "a timed run ends well" "$status $(json '.timings | length > 0') $err" "0 true "
check "it ran on another kernel" test "$(json .system.kernel)" != "$(uname -sr)"
is "nothing is called real" "$(sync_verdicts) $(verdicts posix_fallocate directory_sync)" \
    "unverified/unobserved unverified unverified"
is "every default stays" "$(json '[.choices[].origin] | unique | join(" ")')" default
is "nothing is left behind" "$(ls -A mnt)" lost+found

in_gvisor disk "$walprobe" mnt --no-timing --expect=fdatasync=real
is "a gate cannot tell" "$status" 3

in_gvisor disk env LD_PRELOAD="$tools/preload.so" PRELOAD_SYNC=stub "$walprobe" mnt --format=json --no-timing
is "a stub is still found out" "$(json '.verdicts | .fdatasync.value + " " + .open_datasync.value')" "fake fake"

sync -f mnt
before=$(grep '^writes=' fuse/control)
in_gvisor memory "$walprobe" mnt --format=json --no-timing
is "syncs that end in the sandbox's memory are not real" "$status $(sync_verdicts)" "0 unverified/unobserved"
is "and the disk got none of them" "$(grep '^writes=' fuse/control)" "$before"
finish
