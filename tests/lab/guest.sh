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
number=0
while read -r cell type options argument; do
    number=$((number + 1))
    for _ in $(seq 100); do
        [ -b /dev/nvme0n$number ] || usleep 100000
    done
    mount -t "$type" -o "$options" /dev/nvme0n$number /mnt || continue
    /probe /mnt --format=json --no-timing --max-time=120 "$argument" | sed "s/^/$cell /" >/dev/ttyS1
    umount /mnt
done </cells
poweroff -f
