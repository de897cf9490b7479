# shellcheck shell=sh disable=SC2154
# The guest's part of devices.sh.
export DM_DISABLE_UDEV=1

for disk in vda sda; do
    await mount -t ext4 /dev/$disk mnt
    echo "$disk: $(walprobe mnt --effort=quick --workload=commit --sync-methods=fdatasync,fsync --prealloc-method=write_zeros \
        --max-time=120s --format=json 2>/dev/null |
        jq -r '(if .timings == [] then "untimed" else "timed" end) as $timed | .verdicts.fdatasync | "\(.value), \($timed): \(.reason)"')"
    umount mnt
done

mount_drive ext4 128 200 200 400
umount mnt
dmsetup create paths --uuid mpath-lab --table "0 262144 multipath 0 0 1 1 round-robin 0 1 1 /dev/$device 1" && dmsetup mknodes
mount /dev/mapper/paths mnt
for mode in by_hand data_only; do
    echo "multipath, $mode: $(LD_PRELOAD=$outside/bin/preload.so PRELOAD_SYNC=$mode \
        walprobe mnt --no-timing --max-time=120s --format=json 2>/dev/null | jq -r .verdicts.fdatasync.value)"
done
