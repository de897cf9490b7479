#!/bin/sh
# How often the same machine gives the same answer, idle and under load. RUNS defaults to 100.
# The 8 ms disk under load takes as long as all of these, and is in busy-disk.sh.
. "$SRC/tests/bench/bench.sh"
need mkfs.xfs mkfs.btrfs

same_header() {
    same=$(for number in $(seq "$runs"); do "$walprobe" show "$(report "$1" "$number")" --format=header | cksum; done |
        sort | uniq -c | sort -n | awk 'END { print $1 }')
    target "$1, idle: the same header in $same of $runs runs" "$same == $runs"
}

for type in ext4 xfs btrfs; do
    loop_mount $type
    series $type "$runs" "$walprobe"
    same_header $type
    clear_lab
done

loop_mount xfs
busy_series xfs
loop_mount ext4
busy_series ext4

mount_slow_disk
series 8ms-disk "$runs" "$walprobe"
same_header 8ms-disk
finish
