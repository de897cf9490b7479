# shellcheck shell=sh disable=SC2154
# Sourced after lab.sh: a guest with the NBD, SCSI and NFS drivers, that runs this machine's programs.
# It sees this machine's files read-only, has no network, and works in an empty /run.
. "$SRC/tests/stacks/debian.sh"
need qemu-system-x86_64 modprobe busybox "$BUILD/walprobe-guest" "$built/drive"
kernel=$(open_cache && fetch_kernel "${KERNEL:-linux-image-amd64}") || { echo "Bail out! no kernel" && exit 1; }

# exec_guest SCRIPT [QEMU-OPTION]...: runs that text after guest/drives.sh. QEMU's process ID is in ./qemu.pid.
exec_guest() {
    script=$(
        export -p | grep -E '^export (SRC|BUILD|PG_BIN|ROCKSDB_PREFIX|RUNS|CLIENTS|LOADS)='
        printf 'outside=%s\n. "%s/tests/drive/guest/drives.sh"\n%s\n' "$work" "$SRC" "$1"
    )
    shift
    exec "$BUILD/walprobe-guest" --accel=tcg --fs=none --timeout=36000 --append='mitigations=off init_on_alloc=0' \
        --load="virtio_pci 9pnet_virtio 9p crc32c_generic virtio_scsi sd_mod nbd loop fuse ext4 xfs nfsd nfsv4" \
        --load="${extra_modules-}" --qemu="-cpu max -smp 2 -m 3G -pidfile qemu.pid $*" \
        --qemu='-virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap' \
        --script="$SRC/tests/drive/guest/enter.sh" "$kernel" "$script"
}

# in_guest SCRIPT [QEMU-OPTION]...: leaves its output in ./said, and shows it.
in_guest() {
    (exec_guest "$@") | tee said | sed -u 's/^/# /'
}

# said LABEL: the rest of the lines that begin so.
said() {
    sed -n "s/^$1: //p" said
}
