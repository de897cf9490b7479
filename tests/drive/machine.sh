# shellcheck shell=sh disable=SC2154
# Sourced after lab.sh: a guest with the NBD, SCSI and NFS drivers, that runs this machine's programs.
# It sees this machine's files read-only, has no network, and works in an empty /run.
. "$SRC/tests/stacks/debian.sh"
need qemu-system-x86_64 cpio modprobe busybox "$built/drive"

make_initrd() {
    open_cache && kernel=$(fetch_kernel "${KERNEL:-linux-image-amd64}") || return
    mkdir -p root/modules root/host
    cp "$(command -v busybox)" "$SRC/tests/drive/guest/init" root
    # shellcheck disable=SC2086
    modprobe -d "${kernel%/boot/*}" -S "${kernel##*/vmlinuz-}" --show-depends -a \
        virtio_pci 9pnet_virtio 9p crc32c_generic virtio_scsi sd_mod nbd loop fuse ext4 xfs nfsd nfsv4 ${extra_modules-} |
        awk '$1 == "insmod" && !seen[$2]++ { print 100 + NR, $2 }' |
        while read -r order module; do xzcat -f "$module" >"root/modules/$order"; done
    (cd root && find . | cpio --quiet -o -H newc) >system.cpio
}
make_initrd || { echo "Bail out! cannot make the guest" && exit 1; }

# exec_guest SCRIPT [QEMU-OPTION]...: runs that text after guest/drives.sh, and prints the serial line.
exec_guest() {
    mkdir -p job
    {
        export -p | grep -E '^export (SRC|BUILD|PG_BIN|ROCKSDB_PREFIX|RUNS|CLIENTS|LOADS)='
        printf 'outside=%s\n. "%s/tests/drive/guest/drives.sh"\n%s\n' "$work" "$SRC" "$1"
    } >job/script
    shift
    { cat system.cpio && (cd job && echo script | cpio --quiet -o -H newc); } >initrd
    exec qemu-system-x86_64 -accel tcg -cpu max -smp 2 -m 3G -nodefaults -display none -no-reboot -nic none \
        -kernel "$kernel" -initrd initrd -serial stdio \
        -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off init_on_alloc=0 cryptomgr.notests' \
        -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap "$@" </dev/null
}

# in_guest SCRIPT [QEMU-OPTION]...: leaves its output in ./said, and shows it.
in_guest() {
    (exec_guest "$@") | sed -u 's/\r$//' | tee said | sed -u 's/^/# /'
}

# said LABEL: the rest of the lines that begin so.
said() {
    sed -n "s/^$1: //p" said
}
