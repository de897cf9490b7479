# shellcheck shell=sh disable=SC2154
# The guest's part of journals.sh.
export DM_DISABLE_UDEV=1
commits=20

# attach FIRST-NUMBER PLATTER...: serves them as /dev/nbdN and upwards. Sets $disks and $servers.
attach() {
    number=$1 disks='' servers=''
    shift
    for platter; do
        "$BUILD/tests/bin/drive" "/dev/nbd$number" "$platter" 200 200 400 &
        servers="$servers $!" disks="$disks /dev/nbd$number"
        await test -e "/sys/block/nbd$number/pid"
        number=$((number + 1))
    done
}

# map_integrity NAME SECTORS: on $disks.
map_integrity() {
    dmsetup create "$1" --table "0 $2 integrity $disks 0 4 J 2 internal_hash:crc32c block_size:4096" && dmsetup mknodes
}

# Each build_ function makes $top out of $disks. Each revive_ function makes $revived of them, as at boot.
build_integrity() {
    top=/dev/mapper/first
    map_integrity first 8 && dmsetup remove first && map_integrity first 32768
    dd if=/dev/zero of=$top bs=1M count=16 oflag=direct status=none
}

revive_integrity() {
    revived=/dev/mapper/second
    map_integrity second 32768
}

# shellcheck disable=SC2086
build_raid5() {
    top=/dev/md0
    set -- $disks
    mdadm --create $top --quiet --run --assume-clean --chunk=64 --level=5 --raid-devices=3 "$1" "$2" "$3" --write-journal "$4"
    echo "${stack#raid5-}" >/sys/block/md0/md/journal_mode
}

# shellcheck disable=SC2086
revive_raid5() {
    revived=/dev/md1
    mdadm --assemble $revived --quiet --run --force $disks
}

take_down() {
    case $1 in /dev/md*) mdadm --stop --quiet "$1" ;; *) dmsetup remove --retry "$1" ;; esac
}

# commit FILE DD-OPTION...
commit() {
    file=$1
    shift
    for record in $(seq 0 $((commits - 1))); do
        dd if=records of="mnt/$file" bs=8k count=1 skip="$record" seek="$record" status=none "$@"
    done
}

count_lost() {
    lost=0
    for record in $(seq 0 $((commits - 1))); do
        cmp -s -i $((record * 8192)) -n 8192 records "mnt/$1" || lost=$((lost + 1))
    done
    echo $lost
}

# cut NAME PLATTER...: copies the platters while the drives stand still.
# shellcheck disable=SC2086
cut() {
    copy=$1
    shift
    mkdir "$copy"
    kill -s STOP $servers
    cp "$@" "$copy"
    kill -s CONT $servers
}

# shellcheck disable=SC2086
try_stack() {
    stack=$1
    shift
    truncate -s 48M "$@"
    attach 0 "$@"
    "build_${stack%%-*}" || exit
    mkfs.ext4 -q -F -b 4096 -J size=4 -E nodiscard,lazy_itable_init=0,lazy_journal_init=0 "$top" 16M
    mount "$top" mnt
    echo "$stack, verdicts: $(walprobe mnt --no-timing --max-time=120s --format=json |
        jq -r '[.verdicts | .fdatasync, .fsync, .open_datasync, .open_sync | .value] | unique | join(" ")')"
    for file in overwritten unsynced; do dd if=/dev/zero of=mnt/$file bs=8k count=$commits conv=fsync status=none; done
    sync -f mnt
    commit appended conv=notrunc,fdatasync
    cut appended "$@"
    commit overwritten conv=notrunc,fdatasync
    cut overwritten "$@"
    commit unsynced conv=notrunc oflag=direct
    cut unsynced "$@"
    { umount mnt && take_down "$top" && kill $servers; } || exit
    wait
    for file in appended overwritten unsynced; do
        attach 4 $file/*
        "revive_${stack%%-*}"
        mount "$revived" mnt || mount -t tmpfs nothing-survives mnt
        label=lost
        [ $file != unsynced ] || label='lost without a sync'
        echo "$stack, $label: $(count_lost $file)"
        { umount mnt && take_down "$revived" && kill $servers; } || exit
        wait
        rm -r $file
    done
    rm "$@"
}

head -c $((commits * 8192)) /dev/urandom >records
try_stack integrity a
try_stack raid5-write-through a b c journal
try_stack raid5-write-back a b c journal
