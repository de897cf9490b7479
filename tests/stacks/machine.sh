# shellcheck shell=sh disable=SC2154
# Sourced by run.sh: makes the guest's files and disks, for walprobe-guest.

guest_packages='btrfs-progs busybox-static coreutils dmsetup e2fsprogs f2fs-tools fdisk lvm2 mdadm mount
    nfs-kernel-server util-linux xfsprogs'
guest_tools='dd dmsetup exportfs lvm mdadm mkfs.btrfs mkfs.ext4 mkfs.f2fs mkfs.xfs mount rpc.mountd rpc.nfsd
    setpriv sfdisk tune2fs'
guest_modules='9p 9pnet_virtio brd btrfs crc32_generic crc32c_generic dm-crypt dm-flakey dm-multipath
    dm-round-robin dm-snapshot dm-thin-pool dm-unstripe ecb ext4 f2fs loop lzo-rle nfsd nfsv4 nvme overlay raid0
    raid1 raid10 raid456 sd_mod virtio_blk virtio_console virtio_pci virtio_scsi virtiofs xfs xts zram'
virtiofsd=/usr/lib/qemu/virtiofsd

# shellcheck disable=SC2046,SC2086
unpack_userland() {
    unpack $guest_packages $(apt-cache depends --recurse --important $guest_packages |
        grep '^z\?lib' | grep -v 'perl\|python')
}

# add_tools TREE NAME...: from the unpacked packages in TREE, with the libraries that they load.
add_tools() {
    tree=$1
    shift
    libraries=$(printf '%s/lib/x86_64-linux-gnu:' "$tree" "$tree/usr" "$userland" "$userland/usr")
    for tool; do
        program=$(PATH=$tree/sbin:$tree/bin:$tree/usr/sbin:$tree/usr/bin && command -v "$tool") &&
            cp "$program" "root/tools/$tool" || return
        LD_LIBRARY_PATH=${libraries%:} ldd "$program" | sed -n 's|.* => \(/.*\) (0x.*|\1|p' |
            while read -r library; do cp -n "$library" root/lib; done
    done
}

add_modules() {
    modules=root/lib/modules/$release
    mkdir -p "$modules"
    # shellcheck disable=SC2086
    modprobe -d "${kernel%/boot/*}" -S "$release" --show-depends -a $guest_modules 2>/dev/null |
        sed -n 's/^insmod \(.*\.ko[.a-z]*\).*/\1/p' | sort -u | while read -r module; do cp "$module" "$modules"; done
    find "$modules" -name '*.xz' -exec unxz {} + &&
        { [ -z "$zfs" ] || cp "$zfs"/modules/*.ko "$modules"; } &&
        cp "${kernel%/boot/*}/lib/modules/$release"/modules.builtin* "$modules" && : >"$modules/modules.order" &&
        depmod -b root "$release"
}

# There is no udev, and nothing to monitor or check a volume with.
add_settings() {
    cp "$userland/etc/mke2fs.conf" "$userland/etc/netconfig" root/etc &&
        echo 'tcp 6 TCP' >root/etc/protocols && touch root/etc/exports root/var/lib/nfs/etab &&
        cat >root/etc/lvm/lvm.conf <<'END'
activation { monitoring = 0 udev_rules = 0 udev_sync = 0 }
backup { archive = 0 backup = 0 }
devices { obtain_device_list_from_udev = 0 }
global { thin_check_executable = "" }
END
}

# The part of the guest that stays the same from run to run.
make_system() {
    mkdir root && (cd root && mkdir -p bin dev etc/lvm host lib lib64 mnt proc run/lock srv sys tmp tools \
        var/lib/nfs/v4recovery && chmod 1777 tmp && ln -s bin sbin) || return
    # shellcheck disable=SC2086
    cp "$userland/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" root/lib64 &&
        cp "$userland/lib/x86_64-linux-gnu/libgcc_s.so.1" root/lib && add_tools "$userland" $guest_tools &&
        { [ -z "$zfs" ] || add_tools "$zfs" zfs zpool; } &&
        add_modules && add_settings
}

# Makes ./tree for $kernel and $release: the system, and over it what is in ./job-root.
make_tree() {
    zfs=
    if grep -q '^z' job-root/job/stacks; then
        zfs=$(sh "$rig/build-zfs.sh" "$release") || return
    fi
    userland=$CACHE/userland/$(echo "$guest_packages" | cksum | cut -d ' ' -f 1)
    system=$CACHE/systems/$release${zfs:+-zfs}-$(cksum <"$rig/machine.sh" | cut -d ' ' -f 1)
    cached "$userland" unpack_userland && cached "$system" make_system &&
        rm -rf tree && cp -R "$system/root" tree && cp -R job-root/. tree
}

# disk NAME DEVICE: QEMU's options for it. The witness goes by these names, and NAME.PATH is another path to NAME.
disk() {
    truncate -s 512M "disks/${1%.*}"
    echo "-drive id=drive-$1,file=disks/${1%.*},format=raw,if=none,discard=unmap,file.locking=off -device $2,drive=drive-$1"
}

storage() {
    for name in a b c d; do disk $name virtio-blk-pci,write-cache=on; done
    for name in uncached1 uncached2; do disk $name virtio-blk-pci,write-cache=off; done
    echo -device virtio-scsi-pci
    disk scsi scsi-hd,scsi-id=0
    disk scsi.again scsi-hd,scsi-id=1
    disk fua scsi-hd,scsi-id=2,dpofua=on
    echo -device nvme,id=alone,serial=alone
    disk nvme1 nvme-ns,bus=alone,nsid=1,shared=off
    echo -device nvme-subsys,id=pair -device nvme,id=first,serial=pair,subsys=pair -device nvme,serial=pair,subsys=pair
    disk nvme2 nvme-ns,bus=first,nsid=2
    echo -virtfs local,path=disks/9p,mount_tag=files,security_model=none
    [ ! -S virtiofs.socket ] || echo -chardev socket,id=fs,path=virtiofs.socket -device vhost-user-fs-pci,chardev=fs,tag=files
}

# The daemon needs root, and ends when its guest does.
start_virtiofsd() {
    timeout "$1" "$virtiofsd" --socket-path=virtiofs.socket -o source="$PWD/disks/virtiofs" 2>results/virtiofsd.txt &
    daemon=$!
    wait_for test -S virtiofs.socket
}

stop_virtiofsd() {
    [ -z "${daemon-}" ] || { kill "$daemon" && wait "$daemon"; } 2>/dev/null
    daemon=
}

# boot CORES SECONDS: leaves the guest's results in ./results, and prints its progress.
# QEMU's monitor listens on a socket to which one of the guest's own ports connects.
boot() {
    rm -rf booted disks results virtiofs.socket && mkdir -p disks/9p disks/virtiofs results
    ! grep -qx virtiofs job-root/job/stacks || start_virtiofsd "$2"
    "$BUILD/walprobe-guest" --accel=tcg --timeout="$2" --fs=none --append='mitigations=off init_on_alloc=0' \
        --qemu="-smp $1 -m 1G -object memory-backend-memfd,id=memory,size=1G,share=on -machine memory-backend=memory
            $(storage) -virtfs local,path=results,mount_tag=results,security_model=none
            -trace pci_nvme_flush_ns -D results/nvme.trace
            -chardev socket,id=monitor,path=monitor.socket,server=on,wait=off -mon monitor,mode=control
            -chardev socket,id=port,path=monitor.socket -device virtio-serial-pci
            -device virtserialport,chardev=port,nr=1" \
        --add=tree --script="$rig/guest/init.sh" --keep=booted "$kernel"
    mv booted/console.log results/console.txt
    stop_virtiofsd
}
