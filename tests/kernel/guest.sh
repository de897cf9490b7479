#!/bin/sh
# Boots Debian's kernel with walprobe-guest, and breaks it in each way that must be told apart.
#
#   KERNEL  a Debian kernel package (linux-image-cloud-amd64)
. "$SRC/tests/tap.sh"
. "$SRC/tests/stacks/debian.sh"
need "$BUILD/walprobe-guest" qemu-system-x86_64 busybox jq mkfs.xfs
kernel=$(open_cache && fetch_kernel "${KERNEL:-linux-image-cloud-amd64}") || exit
enter_work "$BUILD"
mkdir 'my tmp,dir'
TMPDIR="$work/my tmp,dir"
export TMPDIR

boot() {
    run "$BUILD/walprobe-guest" --accel=tcg "$@"
}

# boot_script TEXT [OPTION]...
boot_script() {
    printf '%s\n' "$1" >script
    shift
    boot --fs=none --script=script "$@" "$kernel"
}

run "$BUILD/walprobe-guest" --fs=xfs-external-log "$kernel" --no-timing --format=json
is "with or without KVM, a report comes back" "$status $(json .system.filesystem) $(sync_verdicts)" "0 xfs real/seen"

odd="it's \$HOME; \\ \"*\"
"
# shellcheck disable=SC2016
echo 'printf "[%s]" "$@"; ls /sys/class/net >&2; echo left >"a file"; exit 7' >script
boot --script=script --keep=kept "$kernel" "$odd" ''
is "arguments stay text, and the status comes back" "$status $out" "7 [$odd][]"
is "there is no network" "$(head -n 1 stderr)$(grep -c '^e' stderr)" lo0
is "files come back" "$(cat 'kept/a file')" left

boot_script 'echo c >/proc/sysrq-trigger'
has "a panic fails" "$status $err" "1 walprobe-guest: the kernel crashed: Kernel panic"
check "and its log is kept" grep -q 'sysrq triggered crash' walprobe-guest.*/console.log
boot_script 'echo "<1>BUG: kernel NULL pointer dereference" >/dev/kmsg'
has "so does an oops that the command outlives" "$status $err" "1 walprobe-guest: the kernel crashed: BUG:"
boot_script 'reboot -nf'
has "and a restart" "$status $err" "1 walprobe-guest: the guest restarted"
boot_script 'kill -s STOP -1; kill -s STOP $$'
has "and a hang" "$status $err" "1 walprobe-guest: the guest hung: it gave no sign of life"

boot --append=noinitrd\ rdinit=/absent "$kernel" --bisect
has "a panic before init is skipped" "$status $err" "125 walprobe-guest: the guest never booted"
cp "$kernel" alone
boot --fs=xfs alone --no-timing
has "a missing option is named" "$status $err" "3 walprobe-guest: the kernel lacks CONFIG_XFS_FS; if that is a module"
boot --fs=xfs --modules="${kernel%/boot/*}" alone --no-timing --expect=fsync=real
is "--modules supplies it" "$status" 0

echo 'echo running; sleep 600' >script
for signal in TERM KILL; do
    "$BUILD/walprobe-guest" --accel=tcg --fs=none --script=script --qemu='-pidfile pid' "$kernel" >said &
    until grep -q running said; do kill -0 $! && sleep 0.5 || exit; done
    qemu=$(cat pid)
    kill -s $signal $!
    wait $! 2>/dev/null
    wait_for is_empty "$TMPDIR"
    wait_for test ! -e "/proc/$qemu/exe" && pass "SIG$signal leaves neither files nor a guest"
    : >said
done
finish
