#!/bin/sh
# How steady the answers for each named log are, and whether stalls count. RUNS defaults to 100.
. "$SRC/tests/bench/bench.sh"
need cc mkfs.xfs mkfs.btrfs
runs=${RUNS:-100}

# reports NAME COUNT [OPTION]...: of ./mnt, in $results/NAME.
reports() {
    reports_dir=$results/$1 reports_count=$2
    shift 2
    rm -rf "$reports_dir"
    "$walprobe" mnt --repeat="$reports_count" --output="$reports_dir" "$@"
}

# A run that departs from the commonest answer is excused if it says that it lies at the margin.
same_answer() {
    jq -rs '(map([.choices[].value]) | group_by(.) | max_by(length)) as $same |
        map(select([.choices[].value] != $same[0])) |
        "\($same | length) \(map(select(any(.choices[].reason; test("margin")))) | length) \($same[0] | join(","))"' \
        "$results/$1"/*.json >answer
    read -r same marginal answer <answer
    target "$1: $answer in $same of $runs runs, and $marginal others at the margin" "$same + $marginal == $runs"
}

chosen() {
    jq -s "map(select(.choices.$2_method.value == \"$3\")) | length" "$results/$1"/*.json
}

for type in ${RIGS:-ext4 xfs btrfs}; do
    loop_mount "$type"
    for log in postgresql innodb sqlite-wal rocksdb redis-aof etcd; do
        reports "$log-$type" "$runs" --log=$log
        same_answer "$log-$type"
    done
    clear_lab
done

loop_mount ext4
cc -shared -fPIC -o bin/stalling.so "$SRC/tests/bench/stalling.c"
few=$(((runs + 9) / 10))
rm -rf "$results/stalling"
LD_PRELOAD=$tools/stalling.so "$walprobe" mnt --repeat=$few --output="$results/stalling"
target "an fsync that stalls: chosen in $(chosen stalling sync fsync) of $few runs" "$(chosen stalling sync fsync) == 0"

in_background keep_core_busy
in_background keep_core_busy
reports busy-cores "$runs" --log=rocksdb
stop_background
found=$(chosen busy-cores prealloc recycle)
target "with both cores busy, recycling for rocksdb on ext4: found in $found of $runs runs" "$found >= 0.9 * $runs"
finish
