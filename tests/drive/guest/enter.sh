#!/bin/sh
# enter.sh SCRIPT: makes the host's files the guest's root, and runs that text there.
mkdir /host
mount -t 9p -o trans=virtio,ro,cache=loose,msize=262144 host /host
mount -t proc none /host/proc
mount -t sysfs none /host/sys
mount -t devtmpfs none /host/dev
for place in run dev/shm; do mount -t tmpfs -o size=2G none /host/$place; done
ip link set lo up
printf '%s\n' "$1" >/host/run/script
unset LD_LIBRARY_PATH
chroot /host env LC_ALL=C PATH=/usr/bin:/usr/sbin:/bin:/sbin TMPDIR=/run /bin/sh -c 'cd /run && . ./script' 2>&1
