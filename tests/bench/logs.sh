#!/bin/sh
# How steady the answers for each named log are, and whether stalls count. RUNS defaults to 100.
. "$SRC/tests/bench/bench.sh"
need cc mkfs.xfs mkfs.btrfs

# A run that departs from the commonest answer is excused if it says that it lies at the margin.
same_answer() {
    jq -rs '(map([.choices[].value]) | group_by(.) | max_by(length)) as $same |
        map(select([.choices[].value] != $same[0])) |
        "\($same | length) \(map(select(any(.choices[].reason; test("margin")))) | length) \($same[0] | join(","))"' \
        "$results/$1"/*.json >counted
    read -r same marginal answer <counted
    target "$1: $answer in $same of $runs runs, and $marginal others at the margin" "$same + $marginal == $runs"
}

for type in ${RIGS:-ext4 xfs btrfs}; do
    loop_mount "$type"
    for log in postgresql innodb sqlite-wal rocksdb redis-aof etcd; do
        series "$log-$type" "$runs" "$walprobe" --log=$log
        same_answer "$log-$type"
    done
    clear_lab
done

loop_mount ext4
cc -shared -fPIC -o bin/stalling.so "$SRC/tests/bench/stalling.c"
few=$(((runs + 9) / 10))
series stalling $few env LD_PRELOAD="$tools/stalling.so" "$walprobe"
wins=$(count stalling '.choices.sync_method.value == "fsync"')
target "an fsync that stalls: chosen in $wins of $few runs" "$wins == 0"

in_background keep_core_busy
in_background keep_core_busy
series busy-cores "$runs" "$walprobe" --log=rocksdb
stop_background
found=$(count busy-cores '.choices.prealloc_method.value == "recycle"')
target "with both cores busy, recycling for rocksdb on ext4: found in $found of $runs runs" "$found >= 0.9 * $runs"
finish
