#!/bin/sh
# shellcheck disable=SC2317
# What the guest runs. It builds each stack named in /job/stacks, does to it what /job/mode says, and
# takes it down. The results go to the host's directory on /host, as STACK.KIND.
cd / || exit
export PATH=/tools:/bin DM_DISABLE_UDEV=1 LVM_SUPPRESS_FD_WARNINGS=1
# shellcheck source=tests/stacks/guest/layers.sh
. /rig/layers.sh
# shellcheck source=tests/stacks/guest/catalogue.sh
. /rig/catalogue.sh

# await COMMAND...: until it succeeds, for a minute at most.
await() {
    for _ in $(seq 600); do
        "$@" >/dev/null 2>&1 && return
        usleep 100000
    done
    echo "gave up waiting for: $*" >&2
    return 1
}

# The kernel names SCSI and NVMe disks in the order in which they happen to answer.
scsi_disk() {
    set -- /sys/bus/scsi/devices/*:0:"$1":0/block/*
    [ -b "/dev/${1##*/}" ] && echo "/dev/${1##*/}"
}

nvme_disk() {
    for disk in /dev/nvme*n*; do
        grep -qsx "$1" "/sys/block/${disk##*/}/nsid" && echo "$disk" && return
    done
    return 1
}

find_disks() {
    a=/dev/vda b=/dev/vdb c=/dev/vdc d=/dev/vdd uncached1=/dev/vde uncached2=/dev/vdf
    scsi=$(scsi_disk 0) && scsi_again=$(scsi_disk 1) && fua=$(scsi_disk 2) &&
        nvme=$(nvme_disk 1) && nvme_shared=$(nvme_disk 2) &&
        monitor=$(ls /dev/vport*p1)
}

start() {
    modprobe -a virtio_pci virtio_blk virtio_console virtio_scsi sd_mod nvme 9pnet_virtio 9p crc32c_generic dm-mod &&
        ip link set lo up && mount -t 9p -o trans=virtio,msize=131072 results /host && await find_disks
}

# What a stack says of itself.
safe() { echo safe >"$result.truth"; }
unsafe() { echo unsafe >"$result.truth"; }
varies() { echo varies >"$result.truth"; }
stated() { echo "$1 $2" >"$result.truth"; }
by_chance() { echo "$*" >"$result.chance"; }
doubt_suffices() { : >"$result.doubt"; }
remote() { : >"$result.remote"; }

# as_nobody COMMAND...: in the stack's directory, and with its view of the mounts.
as_nobody() {
    # shellcheck disable=SC2016
    unshare -m sh -ec '. /run/view; cd /mnt/dir; exec /tools/setpriv --reuid=65534 --regid=65534 --clear-groups "$@"' sh "$@"
}

probe() {
    # shellcheck disable=SC2046
    as_nobody /rig/probe /mnt/dir --format=json --no-timing --max-time=120s $(cat /run/options /job/options)
}

# ZFS's own periodic writes would pass for those of a commit, so they wait while the witness counts.
zfs_period() {
    [ ! -d /sys/module/zfs ] || { echo "$1" >/sys/module/zfs/parameters/zfs_txg_timeout && zpool sync; }
}

witness() {
    zfs_period 600
    sync
    # shellcheck disable=SC2046
    /rig/witness "$monitor" /host/nvme.trace /mnt/dir $(grep -how -e --direct /run/options /job/options | head -n 1) >"$result.witness"
    zfs_period 5
}

# The emulator's counts of writes and flushes so far, for each disk.
totals() {
    /rig/witness "$monitor" /host/nvme.trace
}

# repeat COMMAND...: in the background, for as long as /run/crowded is there.
repeat() {
    while [ -e /run/crowded ]; do
        "$@" >/dev/null || { echo "$*" >>"$result.quitters" && return; }
    done &
    repeaters="$repeaters $!"
}

# hammer write|flush: in the background, until it is killed.
hammer() {
    /rig/neighbour "$1" "$next_door/$1" &
    hammers="$hammers $!"
    await test -s "$next_door/$1"
}

start_neighbours() {
    repeaters='' hammers=''
    : >/run/crowded
    case $1 in
    writer) hammer write ;;
    flusher) hammer flush ;;
    walprobes)
        repeat /rig/probe "$next_door" --format=json --no-timing --max-time=120s
        repeat /rig/probe "$next_door" --format=json --no-timing --max-time=120s
        ;;
    mixed)
        repeat /tools/dd status=none if=/dev/urandom of="$next_door/buffered" bs=64k count=128 conv=notrunc
        hammer flush
        for _ in $(seq "$(nproc)"); do repeat :; done
        ;;
    esac
}

stop_neighbours() {
    rm /run/crowded
    for pid in $hammers; do
        kill "$pid" || echo "a writer or flusher" >>"$result.quitters"
    done
    # shellcheck disable=SC2086
    wait $repeaters $hammers
    rm -f "$next_door/write" "$next_door/flush" "$next_door/buffered"
}

# The modes

mode_judge() {
    sync
    probe >"$result.json"
    witness
}

mode_crowd() {
    witness
    next_door=/mnt
    ! grep -q ' /apart ' /proc/mounts || next_door=/apart
    read -r kinds </job/neighbours
    for kind in $kinds; do
        start_neighbours "$kind"
        totals >"$result.$kind.before"
        for _ in $(seq "$(cat /job/runs)"); do probe; done >"$result.$kind.runs"
        totals >"$result.$kind.after"
        stop_neighbours
    done
}

mode_shell() {
    PATH=/rig:$PATH as_nobody sh /job/command >"$result.output" 2>&1
    echo $? >"$result.status"
}

mode_capture() {
    # shellcheck disable=SC2046
    as_nobody sh /rig/capture.sh $(written_devices) >"$result.capture"
}

# The devices that have been written to since the stack was begun.
written_devices() {
    awk 'NR == FNR { before[$3] = $10; next } $10 > 0 && $10 != before[$3] { print $3 }' /run/diskstats /proc/diskstats
}

take_down() {
    rm -rf /mnt/dir
    tac /run/teardown | while read -r step; do
        eval "$step" </dev/null || echo "$step" >>"$result.leftovers"
    done
    for name in $(written_devices); do
        case $name in vd? | sd? | nvme?n?) blkdiscard "/dev/$name" ;; esac
    done
    # What went through an NVMe multipath device is counted on its hidden paths.
    case $stack in nvme*) blkdiscard "$nvme_shared" ;; esac
}

try_stack() {
    for list in teardown view options; do : >/run/$list; done
    cat /proc/diskstats >/run/diskstats
    # The shell ignores -e inside a condition, so the status is tested apart.
    (
        set -e
        "stack_$(echo "$stack" | tr - _)"
        grep -q ' /mnt ' /proc/mounts
        mkdir -m 777 /mnt/dir
    )
    built=$?
    if [ $built -eq 0 ]; then
        : >"$result.up"
        "mode_$(cat /job/mode)"
    fi
    take_down
}

if start; then
    while read -r stack; do
        result=/host/$stack began=$(date +%s)
        try_stack </dev/null >"$result.log" 2>&1
        echo "# $stack: $(($(date +%s) - began)) s"
    done </job/stacks
fi
