#!/bin/sh
# What matrix.sh runs in each guest. /cells has a line for each NVMe namespace: the cell's name,
# filesystem, mount options and probe option. With the argument "costs", commits are counted too.
cd / || exit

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
    /probe /mnt --format=json --no-timing --max-time=120 "$argument" | sed "s/^/$cell /"
    case $cell in ext4 | xfs | btrfs)
        for log in write_zeros none; do
            [ "$1" = costs ] || break
            walprobe /mnt --format=json --max-time=120 --duration=0.3 --effort=quick --sync-method=fdatasync \
                --prealloc-method=$log --tree-sync-method=fsync_each | sed "s/^/$cell-$log /"
        done
        ;;
    esac
    umount /mnt
done </cells
