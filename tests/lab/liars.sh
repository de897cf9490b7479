#!/bin/sh
# Liars and honest methods, in every kind of place.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need mkfs.xfs mkfs.btrfs sfdisk

liars='stub sly sleepy write_and_wait write_and_sleep start_writing advise map_async alternate
    one_in_five other_file first_page background direct swallow'
# These leave the page cache at every commit, so only a flush count can tell.
flush_liars='write_and_wait write_and_sleep one_in_five direct start_writing advise'

under() {
    under_setting=$1
    shift
    probe_bent "$under_setting" -- --no-timing "$@"
}

# try_all PLACE DIR HONEST [LIARS-THAT-MAY-PASS-AS AS]
try_all() {
    wrong=
    for liar in $liars; do
        under PRELOAD_SYNC="$liar" "$2"
        for verdict in $(sync_verdicts || echo none); do
            case $verdict in fake/*) continue ;; esac
            case " ${4-} " in *" $liar "*) [ "$verdict" != "${5-}" ] || continue ;; esac
            wrong="$wrong $liar:$verdict"
        done
        [ "$status" -eq 0 ] || wrong="$wrong $liar:status-$status"
    done
    is "$1: no liar gets through" "$wrong" ""
    wrong=
    for honest in PRELOAD_DELAY=0 PRELOAD_DELAY=20000 PRELOAD_SYNC=by_hand PRELOAD_SYNC=twice; do
        # Other programs may use the disk under our image for a moment, and then "unverified" is right.
        for _ in 1 2 3; do
            under $honest "$2"
            [ "$(sync_verdicts | grep -Ecx "$3")" = 0 ] || break
            sync_verdicts | grep -q unverified || break
        done
        sync_verdicts | grep -Eqx "$3" || wrong="$wrong $honest:$(sync_verdicts)"
    done
    is "$1: slow or odd but honest is real" "$wrong" ""
}

for type in ext4 xfs btrfs; do
    loop_mount $type
    try_all $type mnt real/seen
    got=
    for liar in stub truncate half first_mebibyte without_size past_the_end last_byte by_writing; do
        under PRELOAD_ALLOC=$liar mnt
        got="$got $(verdicts posix_fallocate)"
    done
    is "$type: preallocation liars" "$got" " fake fake fake fake fake fake fake emulated"
    probe "$tools/sandbox" succeed fsync,fdatasync,fallocate -- mnt
    is "$type: a sandbox that answers success" "$(verdicts fdatasync fsync open_datasync posix_fallocate fallocate_zeroes)" \
        "fake/missing fake/missing real/seen fake fake"
    probe "$tools/sandbox" succeed pwrite64 -- mnt
    is "$type: a sandbox that drops writes" "$(sync_verdicts)" unverified/unobserved
    probe "$tools/sandbox" refuse cachestat,getrusage -- mnt
    is "$type: no way to see the page cache" "$(sync_verdicts)" unverified/unobserved
    clear_lab
done

loop_mount ext4 sync
probe -- mnt --no-timing
is "mount -o sync is real" "$(sync_verdicts)" real/seen
clear_lab

truncate -s 300M parted.img
echo , | sfdisk -q parted.img
device=$(losetup --find --show --partscan parted.img)
on_exit "losetup --detach $device"
[ -b "${device}p1" ] || partx --add "$device"
mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=0 "${device}p1"
mount_at mnt "${device}p1"
try_all "a partition" mnt real/seen
mkdir mnt/inner
mount_at bound --bind mnt/inner
ln -s bound link
try_all "a link to a bind mount" link real/seen
clear_lab

lab_mount ext4
pose_as_write_through virtio
try_all "a disk with no cache" mnt real/not_needed "$flush_liars" real/not_needed
clear_lab

lab_mount ext4
disk flush_us=1000
for neighbour in 1 2 3 4; do
    in_background dd if=/dev/zero of=mnt/neighbour-$neighbour bs=4k count=20000 oflag=dsync status=none
done
try_all "beside syncing neighbours" mnt '(real/seen ?|unverified/unobserved)+' "$flush_liars" unverified/unobserved
clear_lab

loop_mount ext4
for hidden in /sys /proc; do
    # Covered in this namespace only.
    mount -t tmpfs none $hidden
    if [ $hidden = /sys ]; then
        # A disk that had to be searched for may be the wrong one, so a rare missing flush proves nothing.
        try_all "without /sys" mnt real/seen one_in_five unverified/unobserved
    else
        under PRELOAD_DELAY=0 mnt
        is "without /sys or /proc: unverified" "$(sync_verdicts) $(json .system.filesystem)" "unverified/unobserved ext4"
        under PRELOAD_SYNC=sleepy mnt
        is "without /sys or /proc: fake" "$(sync_verdicts)" fake/unobserved
    fi
done
umount /proc /sys
clear_lab

if command -v fuse2fs >/dev/null; then
    make_image fuse.img ext4
    fuse2fs fuse.img mnt -o allow_other,fakeroot >/dev/null
    on_exit "umount mnt"
    chmod 1777 mnt
    probe -- mnt --no-timing
    is "FUSE is unverified" "$status $(sync_verdicts) $(choice sync)" "0 unverified/unobserved fdatasync/default"
else
    skip "FUSE is unverified" "needs fuse2fs"
fi
finish
