#!/bin/sh
# What walprobe-guest does before any kernel runs. tests/kernel/guest.sh boots some.
. "$SRC/tests/tap.sh"
guest=$BUILD/walprobe-guest
need "$guest" "$walprobe" qemu-system-x86_64 busybox
enter_work "$BUILD"
mkdir 'my tmp,dir' kept
TMPDIR="$work/my tmp,dir"
export TMPDIR
echo 'This is no kernel.' >image

refuses "no image" "needs the IMAGE" "$guest"
refuses "one that is not there" "'bzImage' is not a file" "$guest" bzImage
refuses "an unknown option" "'--format=json'" "$guest" --format=json image
refuses "an unknown filesystem" "expected one of: ext4" "$guest" --fs=zfs image
refuses "a timeout with a unit" "number of seconds" "$guest" --timeout=5min image
refuses "modules that are none" "holds no kernel modules" "$guest" --modules=kept image
refuses "a directory of the user's" "'kept' exists" "$guest" --keep=kept image
refuses "an output that would be lost" "would be lost" "$guest" image --output=/tmp/report.json
refuses "also as two words" "would be lost" "$guest" image --output ../report.json
run "$guest" bzImage crash-test --bisect
is "wrong usage stops a bisection" "$status" 128

run "$guest" --accel=tcg --fs=none image crash-test --bisect
has "a file that is no kernel is skipped" "$status $err" "125 walprobe-guest: the guest never booted: QEMU failed"
check "and leaves nothing behind" is_empty "$TMPDIR"
finish
