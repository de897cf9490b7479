#!/bin/sh
# Disks whose counters or cache_type mislead: multipath, virtio with no flush, and SCSI that says "write through".
. "$SRC/tests/lab/lab.sh"
extra_modules='dm-multipath dm-round-robin virtio_blk'
. "$SRC/tests/drive/machine.sh"
need dmsetup

for name in virtio scsi; do IMAGE_SIZE=128M make_image ram/$name ext4; done
# shellcheck disable=SC2016
in_guest '. "$SRC/tests/drive/guest/devices.sh"' \
    -drive id=virtio,file=ram/virtio,format=raw,if=none -device virtio-blk-pci,drive=virtio,write-cache=off,config-wce=off \
    -drive id=scsi,file=ram/scsi,format=raw,if=none -device virtio-scsi-pci -device scsi-hd,drive=scsi,write-cache=off

is "multipath: an honest sync is real" "$(said 'multipath, by_hand')" real
is "multipath: a sync that leaves out the size is fake" "$(said 'multipath, data_only')" fake
has "virtio with no flush: unverified, and timed" "$(said vda)" "unverified, timed: the virtio disk vda offers no flush"
has "SCSI that writes through: unverified, and timed" "$(said sda)" "unverified, timed: the kernel believes that sda writes through"
finish
