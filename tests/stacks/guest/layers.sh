# shellcheck shell=sh
# The layers that catalogue.sh builds its stacks from. Each says how it is to be taken down.
# A path into /tools names Debian's own program where BusyBox has one of the same name.

# afterwards COMMAND...: to be run, last first, when the stack is taken down.
afterwards() {
    echo "$*" >>/run/teardown
}

# in_view COMMAND...: to be run first in the probe's own mount namespace, as a container's runtime would.
in_view() {
    echo "$*" >>/run/view
}

probe_with() {
    echo "$*" >/run/options
}

# Devices

# flushes_off DEVICE...: the kernel is told that there is no cache and stops flushing, but the cache stays.
flushes_off() {
    for device; do
        number=$(stat -L -c 0x%t:0x%T "$device")
        setting=/sys/dev/block/$((${number%:*})):$((${number#*:}))/queue/write_cache
        echo 'write through' >"$setting"
        afterwards "echo 'write back' >$setting"
    done
}

# partition DISK...: makes DISK1, which fills it.
partition() {
    for device; do
        echo 'start=2048' | sfdisk --quiet "$device"
        afterwards sfdisk --quiet --delete "$device"
    done
}

# Makes /dev/ram0.
ram_disk() {
    modprobe brd rd_nr=1 rd_size=524288
    afterwards rmmod brd
}

# Makes /dev/zram0 and /dev/zram1.
zram_disks() {
    modprobe zram num_devices=2
    echo 512M | tee /sys/block/zram0/disksize >/sys/block/zram1/disksize
    afterwards rmmod zram
}

# Makes /dev/loop0, on a file in /srv.
loop_device() {
    modprobe loop
    truncate -s 256M "${1:-/srv}/image"
    losetup /dev/loop0 "${1:-/srv}/image"
    afterwards losetup -d /dev/loop0
}

# raid LEVEL DEVICE...: makes /dev/md0. Its chunks are so small that each commit is spread over two disks.
raid() {
    level=$1
    shift
    modprobe -a raid0 raid1 raid10 raid456
    # shellcheck disable=SC2046
    mdadm --create /dev/md0 --quiet --run --assume-clean --level="$level" --raid-devices=$# \
        $([ "$level" = 1 ] || echo --chunk=4) "$@"
    afterwards mdadm --stop --quiet /dev/md0
}

# mapped NAME TARGET ARGUMENT...: makes /dev/mapper/NAME, of 400 MiB.
mapped() {
    name=$1
    shift
    dmsetup create "$name" --table "0 819200 $*"
    afterwards dmsetup remove --retry "$name"
}

# crypt DEVICE: makes /dev/mapper/crypt.
crypt() {
    modprobe -a dm-crypt xts ecb
    mapped crypt crypt aes-xts-plain64 "$(echo key | sha256sum | cut -c 1-64)" 0 "$1" 0
}

# dropping_writes DEVICE: makes /dev/mapper/flakey, which acknowledges every write and flush and passes none on.
dropping_writes() {
    modprobe dm-flakey
    mapped flakey flakey "$1" 0 0 3600 1 drop_writes
}

# multipath GROUP...: makes /dev/mapper/paths. Each group is "COUNT 1 PATH 1...", and the first is used.
multipath() {
    modprobe -a dm-multipath dm-round-robin
    mapped paths multipath 0 0 $# 1 "$(printf 'round-robin 0 %s ' "$@")"
}

volume_group() {
    lvm vgcreate --quiet --yes vg "$@"
    afterwards lvm vgremove --quiet --force vg
}

# volume LVCREATE-ARGUMENT...: makes /dev/vg/lv.
volume() {
    lvm lvcreate --quiet --yes --name lv "$@" vg
}

# lvm_on DEVICE: makes /dev/vg/lv.
lvm_on() {
    volume_group "$1"
    volume --size 400m
}

# Filesystems. Each goes on /mnt, or on /srv if its line begins with "below".

below() {
    mount_point=/srv
    "$@"
    mount_point=/mnt
}

# mounted TYPE SOURCE [OPTIONS]
mounted() {
    /tools/mount -i -t "$1" -o "${3:-defaults}" "$2" "${mount_point:=/mnt}"
    afterwards umount "$mount_point"
}

# The disks hold zeros, so nothing is left for the kernel to initialise in the background.
format_ext4() {
    mkfs.ext4 -q -F -b 4096 -E nodiscard,assume_storage_prezeroed=1 "$@"
}

# ext4 DEVICE [OPTIONS]
ext4() {
    format_ext4 "$1"
    mounted ext4 "$@"
}

# halves DEVICE: makes DEVICEp1 for the stack. The neighbours of the mode crowd get a sound ext4 on the other
# half, at /apart, so that their flushes reach the disks whatever the stack's filesystem does.
halves() {
    printf 'start=1MiB,size=256MiB\n,\n' | sfdisk --quiet "$1"
    afterwards sfdisk --quiet --delete "$1"
    mkdir -p /apart
    mount_point=/apart
    ext4 "$1p2"
    mount_point=/mnt
}

# ext4_with_journal DEVICE JOURNAL [OPTIONS]
ext4_with_journal() {
    mkfs.ext4 -q -F -b 4096 -O journal_dev "$2" 16M
    format_ext4 -J "device=$2" "$1"
    mounted ext4 "$1" "${3-}"
}

# xfs DEVICE [OPTIONS [MKFS-OPTION]...]
xfs() {
    device=$1 options=${2-}
    shift $(($# < 2 ? $# : 2))
    mkfs.xfs -q -f -K "$@" "$device"
    mounted xfs "$device" "$options"
}

# btrfs OPTIONS DATA-PROFILE METADATA-PROFILE DEVICE...
btrfs() {
    options=$1 data=$2 metadata=$3
    shift 3
    modprobe btrfs
    mkfs.btrfs -q -f -K -d "$data" -m "$metadata" "$@"
    mounted btrfs "$1" "$options"
}

# f2fs DEVICE [OPTIONS]
f2fs() {
    mkfs.f2fs -q -f -t 0 "$1"
    mounted f2fs "$@"
}

# pool SYNC VDEV...: makes the ZFS pool "tank". Without udev, ZFS takes partitions but no whole disks.
pool() {
    sync=$1
    shift
    modprobe zfs
    zpool create -f -m legacy -o cachefile=none -O "sync=$sync" tank "$@"
    afterwards zpool destroy tank
}

# Makes /dev/zd0 in the pool.
zvol() {
    zfs create -s -V 256m tank/volume
    await test -b /dev/zd0
}

# nfs EXPORT-OPTION VERSION: the guest serves /srv to itself.
nfs() {
    modprobe -a nfsd nfsv4
    mount -t nfsd nfsd /proc/fs/nfsd
    afterwards umount /proc/fs/nfsd
    exportfs -o "$1,rw,fsid=0,no_root_squash,no_subtree_check" 127.0.0.1:/srv
    afterwards 'exportfs -au; exportfs -f'
    rpc.mountd --foreground --no-nfs-version 2 --no-nfs-version 3 &
    afterwards kill $!
    rpc.nfsd --no-nfs-version 3 --host 127.0.0.1 --port 2049 --grace-time 10 --lease-time 10 2
    afterwards rpc.nfsd 0
    # With no earlier client to wait for, the server may have ended its grace period already.
    echo Y >/proc/fs/nfsd/v4_end_grace || :
    mounted nfs4 127.0.0.1:/ "vers=$2,addr=127.0.0.1,clientaddr=127.0.0.1"
}

# Makes /dev/loop0 on a file of an export that ignores syncs.
loop_on_nfs() {
    mkdir -p /far
    mount_point=/far
    nfs async 4.2
    mount_point=/mnt
    loop_device /far
}

# Containers. What lies on /srv is out of the probe's sight.

hidden_overlay() {
    mkdir /srv/lower /srv/upper /srv/work
    mounted overlay overlay lowerdir=/srv/lower,upperdir=/srv/upper,workdir=/srv/work
    in_view umount -l /srv
}

container_volume() {
    mkdir /srv/volume
    mounted none /srv/volume bind
    in_view umount -l /srv
    in_view mount -t tmpfs empty /dev
}
