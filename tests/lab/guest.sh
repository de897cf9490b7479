#!/bin/sh
# /init of the machine that matrix.sh boots. /cells has a line for each NVMe namespace: the cell's
# name, filesystem, mount options and probe option. Reports leave by the second serial port.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
for module in /modules/*; do
    [ ! -f "$module" ] || insmod "$module"
done
# Linux 6.12 scans namespaces in parallel, so the number in a device's name need not be its namespace's.
device_of() {
    for _ in $(seq 100); do
        name=$(grep -lx "$1" /sys/block/nvme*/nsid 2>/dev/null | cut -d / -f 4)
        [ ! -b "/dev/$name" ] || break
        usleep 100000
    done
    echo "/dev/$name"
}

number=0
while read -r cell type options argument; do
    number=$((number + 1))
    mount -t "$type" -o "$options" "$(device_of $number)" /mnt || continue
    /probe /mnt --format=json --no-timing --max-time=120 "$argument" | sed "s/^/$cell /" >/dev/ttyS1
    case $cell in ext4 | xfs | btrfs)
        for log in write_zeros none; do
            [ -x /walprobe ] || break
            /walprobe /mnt --format=json --max-time=120 --duration=0.3 --effort=quick --sync-method=fdatasync \
                --prealloc-method=$log --tree-sync-method=fsync_each | sed "s/^/$cell-$log /" >/dev/ttyS1
        done
        ;;
    esac
    umount /mnt
done </cells
poweroff -f
