# shellcheck shell=sh
# Sourced by every script that mounts. It starts the script again in a private mount namespace, where
# it mounts only images of its own, so nothing outlives it or shows outside.
. "$SRC/tests/tap.sh"

if [ -z "${IN_LAB-}" ]; then
    [ "$(id -u)" -eq 0 ] || skip_all "needs root, to mount images"
    need unshare setpriv losetup jq mkfs.ext4 "$walprobe"
    unshare --mount true 2>/dev/null || skip_all "needs a mount namespace of its own"
    losetup --find >/dev/null 2>&1 || skip_all "needs loop devices"
    IN_LAB=1 exec unshare --mount --propagation private sh "$0" "$@"
fi

enter_work "${LAB_TMPDIR:-/var/tmp}"
background=
undo=

# The build directory may be out of an unprivileged user's reach.
chmod 755 "$work"
mkdir bin ram
cp "$walprobe" "$tools/preload.so" "$tools/sandbox" bin
built=$tools tools=$work/bin walprobe=$work/bin/walprobe
mount -t tmpfs lab ram

# in_background COMMAND...: until stop_background.
in_background() {
    "$@" &
    background="$background $!"
}

stop_background() {
    for pid in $background; do
        kill "$pid" 2>/dev/null
        wait "$pid" 2>/dev/null
    done
    background=
}

# on_exit COMMAND: to be run, last first, if the script ends before the next "clear_lab".
on_exit() {
    undo="$1; $undo"
}

clear_lab() {
    stop_background
    eval "$undo"
    undo=
}

leave_work() {
    cd "$work" && clear_lab
    umount -l "$work/ram"
    cd / && rm -rf --one-file-system "$work"
}

# make_image FILE TYPE [MKFS-OPTION]...
make_image() {
    image=$1 image_type=$2
    shift 2
    rm -f "$image" && truncate -s "${IMAGE_SIZE:-512M}" "$image"
    case $image_type in ext?) set -- -b 4096 -E lazy_itable_init=0,lazy_journal_init=0 "$@" ;; esac
    "mkfs.$image_type" -q "$@" "$image" >/dev/null 2>&1
}

# mount_at DIR MOUNT-ARGUMENT...: open to everyone, as /tmp is.
mount_at() {
    mount_point=$1
    shift
    { mkdir -p "$mount_point" && mount "$@" "$mount_point" && chmod 1777 "$mount_point"; } || {
        echo "Bail out! cannot mount $*"
        exit 1
    }
    on_exit "umount $mount_point"
}

# loop_mount TYPE [MOUNT-OPTIONS [MKFS-OPTION]...]: at ./mnt, on a plain loop device.
loop_mount() {
    loop_type=$1 loop_options=${2:-rw}
    shift $(($# < 2 ? $# : 2))
    make_image loop.img "$loop_type" "$@"
    mount_at mnt -t "$loop_type" -o "loop,$loop_options" loop.img
}

need_lab_disk() {
    need "$built/labdisk"
    [ -c /dev/fuse ] || skip_all "needs /dev/fuse"
}

# Serves ram/platter as fuse/disk.
start_lab_disk() {
    mkdir -p fuse
    "$built/labdisk" ram/platter fuse &
    on_exit "umount -l fuse; wait $!"
    wait_for test -f fuse/control
}

# lab_mount TYPE [MOUNT-OPTIONS [MKFS-OPTION]...]: at ./mnt, on the lab disk.
lab_mount() {
    lab_type=$1 lab_options=${2:-rw}
    shift $(($# < 2 ? $# : 2))
    make_image ram/platter "$lab_type" "$@"
    start_lab_disk
    mount_at mnt -t "$lab_type" -o "loop,$lab_options" fuse/disk
    # btrfs has one checksum over the 4 KiB of its superblock, and so needs that written whole.
    disk tear="${LAB_TEAR:-0}" sector="$([ "$lab_type" = btrfs ] && echo 4096 || echo 512)"
}

# disk NAME=NUMBER...
disk() {
    for knob; do
        echo "$knob" >>fuse/control
    done
}

# The disk of the docs: a flush takes 8 ms, and it writes 100 MiB/s.
mount_slow_disk() {
    lab_mount ext4
    disk flush_us=8000 mib_per_s=100
}

# hidden_overlay DIR: at ./merged, with its upper layer in DIR, which is then covered as in a container.
hidden_overlay() {
    mkdir -p "$1/lower" "$1/upper" "$1/work"
    mount_at merged -t overlay -o "lowerdir=$work/$1/lower,upperdir=$work/$1/upper,workdir=$work/$1/work" overlay
    mount_at "$1" -t tmpfs cover
}

# The name of the block device that is mounted at ./mnt.
mounted_device() {
    basename "$(realpath "/sys/dev/block/$(mountpoint -d mnt)")"
}

# force_write_through NAME: tells the kernel that a loop device of ours has no cache, until clear_lab.
force_write_through() {
    on_exit "echo 'write back' >/sys/block/$1/queue/write_cache"
    echo 'write through' >"/sys/block/$1/queue/write_cache"
}

# pose_as_write_through virtio|virtio-without-flush|scsi: the lab disk at ./mnt gets no flushes, and until clear_lab
# this namespace's /sys describes it as such a disk that says "write through".
pose_as_write_through() {
    posing=/sys/block/$(mounted_device)
    attributes=$(realpath "$posing")
    force_write_through "${posing##*/}"
    mount_at /sys/block -t tmpfs none
    mkdir -p "$posing/device" && ln -s "$attributes"/* "$posing"
    cache_type=$posing/cache_type
    case $1 in
    virtio) echo 0010101001110110 >"$posing/device/features" ;;
    virtio-without-flush) echo 0010101000100110 >"$posing/device/features" ;;
    scsi) cache_type=$posing/device/scsi_disk/0:0:0:0/cache_type ;;
    esac
    mkdir -p "${cache_type%/*}" && echo 'write through' >"$cache_type"
}

# After the power was cut: keeps what survived as ram/NAME, and powers up again.
keep_survivor() {
    cp --sparse=always ram/platter "ram/$1"
    disk cut=0
}

# mount_survivor NAME TYPE: at ./survivor, as at boot. The caller unmounts it.
mount_survivor() {
    case $2 in ext?) e2fsck -fy "ram/$1" >/dev/null 2>&1 ;; esac
    mkdir -p survivor && mount -t "$2" -o loop "ram/$1" survivor
}

as_user() {
    setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# probe [WRAPPER]... -- [ARGUMENT]...: a JSON report in $out, made without privileges.
probe() {
    for word; do
        shift
        if [ "$word" = -- ]; then set -- "$@" "$walprobe" --format=json; else set -- "$@" "$word"; fi
    done
    run as_user "$@"
}

# probe_bent VARIABLE=VALUE... -- [ARGUMENT]...: the same, under tests/tools/preload.c.
probe_bent() {
    probe env LD_PRELOAD="$tools/preload.so" "$@"
}

is_unused() {
    ! fuser -m "$1" 2>/dev/null | grep -q '[0-9]'
}
