#!/bin/sh
# What is for the server: conf, trees, direct I/O, sizes and the sweep.
. "$SRC/tests/lab/lab.sh"
. "$SRC/tests/lab/postgres.sh"
. "$SRC/tests/hosts/host.sh"
need_lab_disk
need mkfs.btrfs mkfs.xfs autoconf

loop_mount btrfs
make_cluster mnt/data && sync -f mnt
preloaded PRELOAD_DELAY=30000 "$walprobe" mnt --workload=commit --format=conf --output=advice.conf
cat advice.conf >>mnt/data/postgresql.conf
check "PostgreSQL starts with the fragment" start_server mnt/data ""
is "and has the measured method" "$(sql 'SHOW wal_sync_method') $(sql 'SHOW wal_recycle')" "open_datasync on"
clear_lab

IMAGE_SIZE=1900M lab_mount ext4
probe -- mnt --effort=thorough --sync-method=fdatasync --prealloc-method=write_zeros
is "thorough races the trees" "$(json '[.timings[] | select(.workload == "tree") | .method] | join(" ")') $(json .choices.tree_sync_method.origin)" \
    "hinted fsync_each deferred syncfs measured"
is "a second descriptor syncs" "$(json '.second_descriptor | .value + "/" + .flush')" real/seen
make_plain_host host
run in_directory host ./configure --with-wal-probe-dir="$work/mnt" --with-wal-probe-effort=thorough \
    --with-wal-sync-method=fsync --with-wal-prealloc-method=sparse
has "configure carries the tree choice" "$(grep tree_sync stdout)" "(measured)"

for sizes in "512 512" "512 1GiB" "256k 1GiB"; do
    probe -- mnt --block-size="${sizes% *}" --segment-size="${sizes#* }"
    is "block and segment of $sizes" "$status $(sync_verdicts) $(json 'any(.timings[]; .method == "fsync")')" "0 real/seen true"
    # On a busy machine a race takes more rounds than the usual limits allow.
    probe -- mnt --block-size="${sizes% *}" --segment-size="${sizes#* }" --max-bytes=16G --max-time=120
    is "the race of $sizes can finish" "$status $(sync_verdicts) $(json .choices.sync_method.origin)" "0 real/seen measured"
done
probe -- mnt --block-size=1GiB --segment-size=1GiB
has "a block too large for the disk gives verdicts and a reason" "$status $(sync_verdicts) $(json .choices.sync_method.reason)" "0 real/seen the timing ended early"

run "$walprobe" sweep mnt --effort=quick --format=json
is "a sweep has the floor and each real method, from 1 to 256 writes" \
    "$(json '[(.timings | group_by(.method)[] | [.[0].method, .[0].writes, .[-1].writes] | join(":"))] | join(" ")')" \
    "fdatasync:1:256 fsync:1:256 open_datasync:1:256 open_sync:1:256 unsynced:1:256"
has "with slow calls, it finds a crossover" "$(preloaded PRELOAD_DELAY=10000 "$walprobe" sweep mnt --effort=quick)" "open_datasync wins up to"
run "$walprobe" sweep ram --format=csv
is "there is nothing to sweep on tmpfs" "$status" 3
clear_lab

for type in ext4 xfs btrfs; do
    loop_mount $type
    probe -- mnt --direct
    is "$type: direct I/O is real and timed" "$(sync_verdicts) $(json '[.settings.direct, .system.direct_ignored, .choices.sync_method.origin] | @tsv' | tr '\t' ' ')" \
        "real/seen true false measured"
    clear_lab
done
loop_mount ext4 data=journal
probe -- mnt --direct
has "data=journal ignores O_DIRECT, and nothing is timed" "$(json '(.timings | length | tostring) + " " + .warnings[0]')" "0 O_DIRECT is accepted but ignored"
clear_lab

make_image large-sectors.img ext4
device=$(losetup --find --show --sector-size 4096 large-sectors.img)
on_exit "losetup --detach $device"
mount_at mnt "$device"
refuses "a block smaller than direct I/O allows" "multiple of 4096" "$walprobe" mnt --direct --block-size=512
finish
