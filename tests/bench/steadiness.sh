#!/bin/sh
# How often the same machine gives the same answer, idle and under load. RUNS defaults to 100.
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

# busy_series NAME: on ./mnt, where the defaults are the right choices. Unmounts it.
busy_series() {
    in_background keep_core_busy
    in_background keep_core_busy
    in_background keep_writing
    series "busy-$1" "$runs" "$walprobe"
    stop_background
    wait_for is_unused mnt
    clear_lab
    wrong=$(count "busy-$1" 'any(.choices[]; .value != .default)')
    target "$1 with a competing writer and busy cores: $wrong non-default choices in $runs runs" "$wrong == 0"
}

mount_slow_disk
busy_series 8ms-disk
loop_mount xfs
busy_series xfs
loop_mount ext4
busy_series ext4

mount_slow_disk
series 8ms-disk "$runs" "$walprobe"
same_header 8ms-disk
finish
