#!/bin/sh
# build.sh DIR: builds DIR/bzImage from Debian's linux-source-6.1, with no modules and with the bugs of
# bugs.sh. Booted with old_bug=N it has bug N, and otherwise none. It takes about 20 minutes of one
# processor, and a later build in the same DIR only what has changed.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

# Besides what walprobe-guest and crash-test need: 9p and NVMe for other guests, and names in an oops.
wanted='64BIT SMP PRINTK BUG KALLSYMS TTY SERIAL_8250 SERIAL_8250_CONSOLE BLK_DEV_INITRD RD_GZIP KERNEL_GZIP
    BINFMT_ELF BINFMT_SCRIPT PROC_FS PROC_SYSCTL SYSFS DEVTMPFS SHMEM TMPFS MULTIUSER NAMESPACES PID_NS NET_NS
    FUTEX EPOLL EVENTFD SIGNALFD TIMERFD MEMFD_CREATE FILE_LOCKING POSIX_TIMERS HIGH_RES_TIMERS ADVISE_SYSCALLS
    AIO IO_URING NET UNIX INET TASKSTATS TASK_XACCT TASK_IO_ACCOUNTING DEBUG_KERNEL SCHEDSTATS DETECT_HUNG_TASK
    MAGIC_SYSRQ IKCONFIG IKCONFIG_PROC SLUB BASE_FULL UNWINDER_FRAME_POINTER HYPERVISOR_GUEST PARAVIRT KVM_GUEST
    PCI ACPI BLOCK BLK_DEV BLK_DEV_LOOP BLK_DEV_NBD BLK_DEV_UBLK BLK_DEV_NVME MD BLK_DEV_DM DM_LOG_WRITES
    VIRTIO_MENU VIRTIO_PCI VIRTIO_BLK VIRTIO_CONSOLE NET_9P NET_9P_VIRTIO NETWORK_FILESYSTEMS 9P_FS
    FUSE_FS OVERLAY_FS EXT4_FS XFS_FS BTRFS_FS'
unwanted='KERNEL_XZ SLOB UNWINDER_GUESS VT INPUT ETHTOOL_NETLINK WIRELESS IPV6 INET_DIAG RAID6_PQ_BENCHMARK'

stop() {
    echo "$0: $1" >&2
    exit 1
}

check_tools() {
    for tool in apt-get bc bison cc flex make xz; do
        command -v $tool >/dev/null || stop "needs $tool"
    done
    [ -f /usr/include/libelf.h ] || stop "needs libelf-dev"
}

unpack_source() {
    rm -rf linux.part && mkdir linux.part
    (cd linux.part && apt-get -qq -o APT::Sandbox::User="$(id -un)" download linux-source-6.1)
    dpkg-deb --fsys-tarfile linux.part/*.deb | tar -xO ./usr/src/linux-source-6.1.tar.xz |
        tar -xJ -C linux.part --strip-components=1
    rm linux.part/*.deb
    mv linux.part linux
}

# The edits always start from Debian's own files.
restore_originals() {
    find fs init mm -name '*.original' | while read -r original; do
        cp "$original" "${original%.original}"
    done
}

# within FILE FUNCTION: where the edits that follow apply.
within() {
    file=$1 function=$2
    [ -f "$file.original" ] || cp "$file" "$file.original"
    grep -q 'extern int old_bug' "$file" || sed -i '1i extern int old_bug;' "$file"
}

edit() {
    unedited=$(cksum <"$file")
    sed -i -e "/^\([a-z].*[ *]\)\?$function(/,/^}/ {" -e "$1" -e '}' "$file"
    [ "$unedited" != "$(cksum <"$file")" ] || stop "$file: $function has changed, and this no longer fits: $1"
}

# Each takes a regular expression, and C to put before or after it, or its line.
prefix() { edit "s/$1/$(escaped "$2") &/"; }
suffix() { edit "s/$1/& $(escaped "$2")/"; }
line_before() { edit "/$1/i $2"; }
line_after() { edit "/$1/a $2"; }

escaped() {
    printf '%s\n' "$1" | sed 's/[&/]/\\&/g'
}

add_bugs() {
    restore_originals
    # shellcheck source=tests/kernel/bugs.sh
    . "$here/bugs.sh"
    within init/main.c ''
    printf 'int old_bug;\ncore_param(old_bug, old_bug, int, 0644);\n' >>init/main.c
}

configure() {
    make -s tinyconfig >/dev/null
    for option in $wanted; do scripts/config -e "$option"; done
    for option in $unwanted; do scripts/config -d "$option"; done
    make -s olddefconfig
}

[ $# -eq 1 ] || stop "needs the directory to build in"
check_tools
mkdir -p "$1"
cd "$1"
[ -d linux ] || unpack_source
cd linux
unset MAKEFLAGS MFLAGS MAKELEVEL
add_bugs
[ -f vmlinux ] || configure
make -s -j"$(nproc)" KCFLAGS=-w bzImage
cp arch/x86/boot/bzImage ../bzImage.part
mv ../bzImage.part ../bzImage
