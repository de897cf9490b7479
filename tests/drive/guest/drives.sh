# shellcheck shell=sh disable=SC2034,SC2154
# Sourced in the guest, before each script.
PATH=$outside/bin:$PATH
drives=0
mkdir mnt

await() {
    for _ in $(seq 600); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.1
    done
    echo "gave up waiting for: $*" && exit 1
}

# mount_drive TYPE MIB FLUSH_US FUA_US MIB_PER_S [ignore-fua]: a new one, at ./mnt. Sets $drive to its process.
mount_drive() {
    type=$1 device=nbd$((drives % 16)) drives=$((drives + 1))
    mkdir -p mnt && rm -f platter && truncate -s "$2M" platter
    case $type in
    ext4) mkfs.ext4 -q -b 4096 -E lazy_itable_init=0,lazy_journal_init=0 platter ;;
    *) mkfs.xfs -q -s size=4096 platter ;;
    esac
    shift 2
    "$BUILD/tests/bin/drive" "/dev/$device" platter "$@" &
    drive=$!
    await test -e "/sys/block/$device/pid"
    await mount -t "$type" "/dev/$device" mnt
    chmod 1777 mnt
}
