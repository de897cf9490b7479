#!/bin/sh
# How often the same machine gives the same answer, and how well it chooses. RUNS defaults to 100.
. "$SRC/tests/bench/bench.sh"
need mkfs.xfs mkfs.btrfs
runs=${RUNS:-100}

# series NAME COUNT [VARIABLE=VALUE]...: reports of ./mnt, in $results/NAME.
series() {
    series_dir=$results/$1 series_count=$2
    shift 2
    rm -rf "$series_dir"
    [ $# -eq 0 ] || set -- LD_PRELOAD="$tools/preload.so" "$@"
    env "$@" "$walprobe" mnt --repeat="$series_count" --output="$series_dir"
}

report() {
    printf '%s/%s/report-%03d.json' "$results" "$1" "$2"
}

same_header() {
    same=$(for number in $(seq "$runs"); do "$walprobe" show "$(report "$1" "$number")" --format=header | cksum; done |
        sort | uniq -c | sort -n | awk 'END { print $1 }')
    target "$1, idle: the same header in $same of $runs runs" "$same == $runs"
}

# count NAME FILTER: how many of the first $runs reports it selects.
count() {
    jq -s ".[:$runs] | map(select($2)) | length" "$results/$1"/*.json
}

for type in ext4 xfs btrfs; do
    loop_mount $type
    series $type "$runs"
    same_header $type
    clear_lab
done

# busy_series NAME COUNT: on ./mnt, where the defaults are the right choices. Unmounts it.
busy_series() {
    in_background keep_core_busy
    in_background keep_core_busy
    in_background keep_writing
    series "busy-$1" "$2"
    stop_background
    wait_for is_unused mnt
    clear_lab
    wrong=$(count "busy-$1" 'any(.choices[]; .value != .default)')
    target "$1 with a competing writer and busy cores: $wrong non-default choices in $runs runs" "$wrong == 0"
}

mount_slow_disk
busy_series 8ms-disk "$runs"
loop_mount xfs
busy_series xfs "$runs"
loop_mount ext4
busy_series ext4 "$runs"

mount_slow_disk
series 8ms-disk "$runs"
same_header 8ms-disk

disk flush_us=10000 mib_per_s=80
series 8ms-disk-slowed "$runs"
found=0
for number in $(seq "$runs"); do
    "$walprobe" compare --threshold=10% "$(report 8ms-disk "$number")" "$(report 8ms-disk-slowed "$number")" >/dev/null
    [ $? -ne 1 ] || found=$((found + 1))
done
target "a 25% slowdown, with --threshold=10%: found in $found of $runs trials" "$found >= 0.95 * $runs"

# fsync is made to cost 1, and fdatasync 1 / 0.7.
disk flush_us=8000 mib_per_s=100
series better-fsync "$runs" PRELOAD_FSYNC_IS_DATASYNC=1 PRELOAD_SLOWER=43
chosen=$(count better-fsync '.choices.sync_method.value == "fsync"')
target "a method 30% better: chosen in $chosen of $runs runs" "$chosen >= 0.95 * $runs"
finish
