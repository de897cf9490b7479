#!/bin/sh
# cut-write and cut-check against what the lab disk really keeps. Each cut comes at a random moment,
# and leaves a random half of the disk's cache.
#
#   CUTS   for each row: of each sound filesystem, which go through all the methods in turn, and of each liar (2)
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need mkfs.xfs mkfs.btrfs
: "${CUTS:=2}"

# The methods for cut number $1: 4 sync methods, 6 preallocation methods, and 3 logs.
methods_for() {
    echo fdatasync fsync open_datasync open_sync | cut -d ' ' -f $(($1 % 4 + 1)) | sed 's/^/--sync-method=/'
    echo write_zeros posix_fallocate fallocate_zeroes sparse none recycle | cut -d ' ' -f $(($1 / 4 % 6 + 1)) | sed 's/^/--prealloc-method=/'
    echo '--segment-size=512k;--segment-size=64k --commits=300:9,5kx2 --align=1;--segment-size=128k --commits=700 --align=4k --direct' |
        cut -d ';' -f $(($1 % 3 + 1))
}

# cut_once NUMBER TYPE MOUNT-OPTIONS END [KNOB]...: prints the status of cut-check. END is cut, kill or unmount.
cut_once() {
    number=$1 type=$2 options=$3 end=$4
    shift 4
    IMAGE_SIZE=320M lab_mount "$type" "$options"
    sync -f mnt
    disk tear="$number" "$@"
    : >ram/messages
    # shellcheck disable=SC2046
    "$walprobe" cut-write mnt $(methods_for "$number") >ram/receipts 2>ram/messages &
    writer=$!
    wait_for grep -q 'cut the power now' ram/messages
    sleep "0.$(printf %03d $((number * 7919 % 300)))"
    case $end in
    cut) disk dead=1 ;;
    kill) kill -s KILL $writer ;;
    unmount) kill $writer ;;
    esac
    wait $writer 2>/dev/null
    if [ "$end" = kill ]; then
        "$walprobe" cut-check mnt ram/receipts >ram/findings 2>&1
        echo $? && clear_lab && return
    fi
    clear_lab
    case $type in ext4) e2fsck -fy ram/platter >/dev/null 2>&1 ;; esac
    if mount -t "$type" -o loop ram/platter mnt 2>ram/findings; then
        "$walprobe" cut-check mnt ram/receipts >ram/findings 2>&1
        echo $?
        umount mnt
    else
        echo unmountable
    fi
}

# row NAME WANTED LEAST-PERCENT COUNT TYPE MOUNT-OPTIONS END [KNOB]...
row() {
    name=$1 wanted=$2 percent=$3 count=$4
    shift 4
    : >statuses
    for number in $(seq "$count"); do
        cut_once "$number" "$@" >status.now
        grep -Eqx "$wanted" status.now || sed "s/^/# $name, cut $number: /" ram/findings
        cat status.now >>statuses
    done
    echo "# $name:$(sort statuses | uniq -c | awk '{ printf " %s gave %s;", $1, $2 }')"
    check "$name" test $((100 * $(grep -Ecx "$wanted" statuses))) -ge $((percent * count))
}

# The control reaches the disk now and then by itself, and that cut tells nothing.
for type in ext4 xfs btrfs; do
    row "sound $type raises no alarm" '0|3' 100 "$CUTS" $type rw cut
    check "and passes" grep -qx 0 statuses
done
row "a disk that ignores flushes is found" 1 95 "$CUTS" ext4 rw cut cut=1
row "so is one that keeps the last 100 ms in its cache" 1 95 "$CUTS" ext4 rw cut linger_ms=100
row "and nobarrier" 1 95 "$CUTS" ext4 nobarrier cut
row "a clean shutdown is no pass" 3 100 $((CUTS / 5 + 1)) ext4 rw unmount
row "nor is a killed writer" 3 100 $((CUTS / 5 + 1)) ext4 rw kill
has "the findings give the sizes that the disk states" "$(cat ram/findings)" "logical block 512 B, physical block 512 B"

# The disk empties its cache by itself while the writer stands still.
lab_mount ext4
disk linger_ms=100
: >ram/messages
"$walprobe" cut-write mnt >ram/receipts 2>ram/messages &
writer=$!
wait_for grep -q 'cut the power now' ram/messages
kill -s STOP $writer
sleep 3.5
disk linger_ms=0 && sync fuse/disk && disk dead=1
kill -s KILL $writer
wait $writer 2>/dev/null
wait_for is_unused mnt
clear_lab
mount_survivor platter ext4
run "$walprobe" cut-check survivor ram/receipts
is "a writer that stood still before the cut is no pass" "$status" 3
umount survivor
refuses "a volume that is not mounted has not failed" "is its volume mounted" "$walprobe" cut-check mnt ram/receipts

lab_mount ext4
sync -f mnt
disk cut=1
"$walprobe" cut-write mnt 2>ram/messages | head -n 50 >ram/receipts
clear_lab
mount_survivor platter ext4
run "$walprobe" cut-check survivor ram/receipts
has "one that lost the whole test has, wherever it is mounted" "$status $out" "1 FAILED: 0 of "
umount survivor

for options in data=journal sync; do
    loop_mount ext4 $options
    refuses "$options is refused before the cut" "could never pass" "$walprobe" cut-write mnt
    clear_lab
done
loop_mount btrfs notreelog,flushoncommit
refuses "and btrfs whose every commit is of the whole filesystem" "flushoncommit" "$walprobe" cut-write mnt
clear_lab
refuses "and so is tmpfs" "kept in memory" "$walprobe" cut-write ram
loop_mount ext4 data=journal
for case in ram:"kept in memory" mnt:data=journal; do
    layers=$work/${case%:*}
    mkdir "$layers/lower" "$layers/upper" "$layers/work"
    mount_at "over-${case%:*}" -t overlay -o "lowerdir=$layers/lower,upperdir=$layers/upper,workdir=$layers/work" overlay
    refuses "also under an overlay" "${case#*:}" "$walprobe" cut-write "over-${case%:*}"
done
clear_lab

IMAGE_SIZE=16M loop_mount ext4
free=$(df -k --output=avail mnt | tail -n 1)
refuses "and a log too large for the disk" "half of the" "$walprobe" cut-write mnt --commits=1M
"$walprobe" cut-write mnt 2>ram/messages | head -n 1200 >ram/receipts
check "a smaller one keeps to half of the free space" \
    test "$(wc -l <ram/receipts)" -eq 1200 -a "$(du -sk mnt/walprobe-cut | cut -f 1)" -le $((free / 2))
finish
