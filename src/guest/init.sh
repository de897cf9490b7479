#!/bin/busybox sh
# shellcheck shell=sh
# The guest's first process. The four serial ports are the console, the command's standard output, its
# standard error, and our news for the host: "started", "alive", "status N", "file BASE64" and "done".
/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin HOME=/ TERM=dumb LD_LIBRARY_PATH=/lib

# Unlike a power-off, a restart needs no ACPI. QEMU takes it for the end.
end() {
    stty sane
    reboot -nf
}

# give_up WORDS: the host finds them in the console's log.
give_up() {
    echo "walprobe-guest: $1"
    end
}

warn() {
    echo "walprobe-guest: $1" >/dev/ttyS2
}

mount_system() {
    mount -t proc proc /proc || give_up "the kernel lacks CONFIG_PROC_FS"
    mount -t sysfs sysfs /sys || give_up "the kernel lacks CONFIG_SYSFS"
    mount -t devtmpfs devtmpfs /dev || give_up "the kernel lacks CONFIG_DEVTMPFS"
    mkdir /dev/shm
    chmod 1777 /tmp /var/tmp /dev/shm
    ln -s /proc/self/fd /dev/fd
    ln -s /proc/self/fd/1 /dev/stdout
    for port in 1 2 3; do
        stty -F /dev/ttyS$port raw -echo 115200 ||
            give_up "the kernel lacks four serial ports: set CONFIG_SERIAL_8250_NR_UARTS to 4"
    done
}

has_filesystem() {
    grep -qw "$1" /proc/filesystems
}

mount_disk() {
    type=${fs%%-*}
    has_filesystem "$type" || give_up "the kernel lacks CONFIG_$(echo "$type" | tr '[:lower:]' '[:upper:]')_FS"
    [ -d /sys/bus/pci ] || give_up "the kernel lacks CONFIG_PCI"
    [ -d /sys/bus/pci/drivers/virtio-pci ] || give_up "the kernel lacks CONFIG_VIRTIO_PCI"
    [ -b /dev/vda ] || give_up "the kernel lacks CONFIG_VIRTIO_BLK"
    options=rw
    [ "$fs" != xfs-external-log ] || options=logdev=/dev/vdb
    mount -t "$type" -o $options /dev/vda /mnt || give_up "the kernel does not mount a new $fs"
    [ -e /proc/self/io ] || warn "the kernel lacks CONFIG_TASK_IO_ACCOUNTING, which a verdict may need"
    [ -e /proc/self/schedstat ] || warn "the kernel lacks CONFIG_SCHEDSTATS, which compare needs to place a delay"
}

# Any of these may be why a crash-test could not tell.
name_missing_options() {
    [ -b /dev/nbd0 ] || warn "the kernel lacks CONFIG_BLK_DEV_NBD"
    [ -c /dev/loop-control ] || warn "the kernel lacks CONFIG_BLK_DEV_LOOP"
    [ -e /proc/net/unix ] || warn "the kernel lacks CONFIG_UNIX"
    [ -e /proc/self/ns/mnt ] || warn "the kernel lacks CONFIG_NAMESPACES"
    mount -t tmpfs -o size=1m tmpfs /run 2>/dev/null || warn "the kernel lacks CONFIG_TMPFS"
    for type in ext4 xfs btrfs; do
        case $* in *--fs*$type*) ;; *--fs*) continue ;; esac
        has_filesystem $type || warn "the kernel lacks CONFIG_$(echo $type | tr '[:lower:]' '[:upper:]')_FS"
    done
}

send_files() {
    rmdir lost+found 2>/dev/null
    [ -z "$(ls -A)" ] || tar -c . | gzip -1 | base64 -w 4000 | sed 's/^/file /'
}

fs=
# shellcheck source=/dev/null
. /guest/command
mount_system
exec 3>/dev/ttyS3
echo started >&3
while sleep 10; do echo alive; done >&3 &
heartbeat=$!
# From here on the console gets only warnings, since writing to it holds up the kernel.
dmesg -n 5
for module in /guest/modules/*.ko; do
    [ ! -f "$module" ] || insmod "$module"
done
[ "$fs" = none ] || mount_disk
cd /mnt || end
"$@" </dev/null >/dev/ttyS1 2>/dev/ttyS2 3>&-
status=$?
case $2:$status in crash-test:3 | crash-test:125) name_missing_options "$@" ;; esac
kill $heartbeat
echo "status $status" >&3
send_files >&3
echo "done" >&3
# Setting a port's mode waits until its output has left.
for port in 1 2 3; do stty -F /dev/ttyS$port raw; done
end
