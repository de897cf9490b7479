# shellcheck shell=sh disable=SC2154
# Sourced after lab.sh: a lab disk that is shared with neighbours.

# XFS needs 300 MiB.
partition_mib=320

# shared_disk TYPE [MOUNT-OPTIONS]: a lab disk with two partitions, whose flush takes 0.5 ms. The first is
# at ./mnt. The second, at ./apart, has a sound ext4, so syncs there flush the disk whatever ./mnt does.
shared_disk() {
    lab_type=$1
    rm -f ram/platter
    truncate -s $((2 * partition_mib + 1))M ram/platter
    printf 'start=1MiB,size=%sMiB\n,\n' $partition_mib | sfdisk -q ram/platter
    fill_partition 1 "$lab_type"
    fill_partition $((partition_mib + 1)) ext4
    start_lab_disk
    device=$(losetup --find --show --partscan fuse/disk)
    on_exit "losetup --detach $device"
    [ -b "${device}p1" ] || partx --add "$device"
    mount_at mnt -t "$lab_type" -o "${2:-rw}" "${device}p1"
    mount_at apart -t ext4 "${device}p2"
    sync -f mnt apart
    disk flush_us=500
}

# fill_partition START-MIB TYPE
fill_partition() {
    IMAGE_SIZE=${partition_mib}M make_image ram/partition "$2"
    dd if=ram/partition of=ram/platter bs=1M seek="$1" conv=sparse,notrunc status=none
    rm ram/partition
}

# keep_partition NAME: as keep_survivor, but the first partition alone.
keep_partition() {
    dd if=ram/platter of="ram/$1" bs=1M skip=1 count=$partition_mib conv=sparse status=none
    disk cut=0
}

# How many flushes the lab disk itself has received.
flush_count() {
    sed -n 's/^flushes=//p' fuse/control
}

# The trap lets the current run end, so that nothing is left behind to use the disk.
keep_probing() {
    trap 'exit 0' TERM
    : >"$1/neighbour"
    while :; do
        as_user "$walprobe" "$1" --no-timing >/dev/null 2>&1 || exit
    done
}

# start_neighbours writer|flusher|walprobes DIR: until stop_background.
start_neighbours() {
    rm -f "$2/neighbour"
    case $1 in
    writer) in_background "$built/neighbour" write "$2/neighbour" ;;
    flusher) in_background "$built/neighbour" flush "$2/neighbour" ;;
    walprobes)
        in_background keep_probing "$2"
        in_background keep_probing "$2"
        ;;
    esac
    wait_for test -e "$2/neighbour"
}

neighbours_are_alive() {
    for pid in $background; do
        kill -0 "$pid" 2>/dev/null || return
    done
}
