#!/bin/sh
# cut-write and cut-check where a guest is needed.
#
#   CUTS   for each liar (20)
#   PARTS  some of: fua nfs scsi serial; or fio and fio_scsi, which give fio's verify state the same three liars
. "$SRC/tests/lab/lab.sh"
need_lab_disk
. "$SRC/tests/drive/machine.sh"
: "${CUTS:=20}" "${PARTS:=fua nfs scsi serial}"
case " $PARTS " in *" nfs "* | *" fio "*) need exportfs ;; esac

# shellcheck disable=SC2016
functions='. "$SRC/tests/drive/guest/cuts.sh"'

finds() {
    check "$2 is found in $(said "$1" | grep -cx 1) of $CUTS cuts" test $((100 * $(said "$1" | grep -cx 1))) -ge $((95 * CUTS))
}

part_fua() {
    in_guest "$functions; cut_fua honest 1; cut_fua liar $CUTS ignore-fua"
    is "a drive that honours FUA passes" "$(said honest)" 0
    finds liar "one that ignores it"
}

part_nfs() {
    in_guest "$functions; start_nfs; cut_nfs sync 1; cut_nfs async $CUTS"
    is "a sync export passes" "$(said 'NFS sync')" 0
    finds 'NFS async' "an async one"
}

# exec_on_scsi SCRIPT: with the lab disk as a SCSI disk, mounted at ./mnt.
exec_on_scsi() {
    exec_guest "await mount -t ext4 /dev/sda mnt; $1" -device virtio-scsi-pci -device scsi-hd,drive=lab \
        -drive id=lab,file=fuse/disk,format=raw,if=none,file.locking=off
}

# start_writing_guest COMMAND: the receipts and all else come over the serial line, into ram/receipts.
start_writing_guest() {
    IMAGE_SIZE=64M make_image ram/platter ext4
    start_lab_disk
    : >ram/receipts
    in_background exec_on_scsi "$1; walprobe cut-write mnt --no-timing --max-time=60" >ram/receipts
    until grep -q 'cut the power now' ram/receipts; do kill -0 $! && sleep 0.1 || exit; done
    guest=$(cat qemu.pid)
}

# Each cut is a copy of the platter and the receipts while the guest stands still.
part_scsi() {
    start_writing_guest 'sync; echo temporary write through | tee /sys/class/scsi_disk/*/cache_type'
    for _ in $(seq "$CUTS"); do
        kill -s STOP "$guest" && cp ram/receipts ram/so-far && keep_survivor cut && kill -s CONT "$guest"
        mount_survivor cut ext4 || exit
        "$walprobe" cut-check survivor ram/so-far >findings 2>&1
        echo "SCSI: $?"
        umount survivor
        sleep "0.$(shuf -i 100-399 -n 1)"
    done >said
    clear_lab
    finds SCSI "SCSI's temporary write through"
}

part_serial() {
    start_writing_guest true
    disk dead=1
    kill -s KILL "$guest"
    clear_lab
    cp ram/receipts receipts
    start_lab_disk
    (exec_on_scsi "walprobe cut-check mnt <\$outside/receipts; echo status: \$?") >said
    sed 's/^/# /' said
    is "a guest that is killed and booted again passes" "$(said status)" 0
    clear_lab
}

# Each of fio's runs has a file of its own, and its state comes out over the serial line.
fio_in_scsi_guest() {
    IMAGE_SIZE=256M make_image ram/platter ext4
    start_lab_disk
    : >serial
    # An emulator that ends flushes its disks, so the cut comes first.
    in_background exec_on_scsi "$functions; fio_on_scsi $CUTS; echo all written; sleep 600" >serial
    until grep -q 'all written' serial; do kill -0 $! && sleep 0.5 || exit; done
    disk dead=1
    clear_lab
    cp serial said
    mount_survivor platter ext4
    for number in $(seq "$CUTS"); do
        said "state $number" | base64 -d >local-log-0-verify.state
        echo "SCSI: $(fio_verdict "survivor/log$number")"
    done >verdicts
    umount survivor
    mv verdicts said
}

fio_found() {
    is "fio ran on $2" "$(said "$1" | grep -Ecx 'alarm|pass')" "$CUTS"
    echo "# $2: an alarm in $(said "$1" | grep -cx alarm) of $CUTS"
}

part_fio() {
    need fio
    in_guest "$functions; fio_fua honest 1; fio_fua liar $CUTS ignore-fua; start_nfs; fio_nfs sync 1; fio_nfs async $CUTS"
    is "fio passes a drive that honours FUA, and a sync export" "$(said honest) $(said 'NFS sync')" "pass pass"
    fio_found liar "a drive that ignores FUA"
    fio_found 'NFS async' "an async export"
}

part_fio_scsi() {
    need fio
    . "$SRC/tests/drive/guest/cuts.sh"
    fio_in_scsi_guest
    fio_found SCSI "SCSI's temporary write through"
}

for part in $PARTS; do "part_$part"; done
finish
