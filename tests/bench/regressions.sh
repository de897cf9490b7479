#!/bin/sh
# How often compare finds a regression between two single reports, and how often it invents one.
# RUNS defaults to 100. PARTS may name some of: delays load contended emulator neighbour drift stalls fio.
# Contended and emulator judge every pair of POOL runs, by default 20.
. "$SRC/tests/bench/bench.sh"
need mkfs.xfs mkfs.btrfs fio
results=$results/regressions
mkdir -p "$results"
pool=${POOL:-20}

# store NAME [VARIABLE=VALUE]...: a default report of ./mnt. Every run has the preloaded library, so
# that the two sides differ only in the delay.
store() {
    store_name=$1
    shift
    preloaded "$@" "$walprobe" mnt --format=json >"$results/$store_name.json"
}

# judged OLD NEW: prints the exit status of compare.
judged() {
    "$walprobe" compare "$results/$1.json" "$results/$2.json" >"$results/$1,$2.txt"
    echo $?
}

# false_alarms SERIES WORDS: each report of SERIES-0 to SERIES-$runs against the next.
false_alarms() {
    alarms=$(for number in $(seq "$runs"); do judged "$1-$((number - 1))" "$1-$number"; done | grep -c 1)
    range=$(for number in $(seq 0 "$runs"); do jq '.latency.p50_us // empty' "$results/$1-$number.json"; done |
        sort -g | sed -n '1p; $p' | paste -s -d - -)
    target "nothing changed, $2 (a commit took $range us): $alarms false alarms in $runs" "$alarms <= $runs / 100"
}

# delay_setting NUMBER: a variable's name for the preloaded library, with any that go before it.
# The delays take turns: asleep or on the processor, and with or without the open flags.
delay_setting() {
    case $(($1 % 4)) in
    0) echo PRELOAD_SLEEP ;;
    1) echo PRELOAD_FLAGS=1 PRELOAD_SPIN ;;
    2) echo PRELOAD_FLAGS=1 PRELOAD_SLEEP ;;
    3) echo PRELOAD_SPIN ;;
    esac
}

# delayed TYPE NUMBER PERCENT: a report with that share of the last idle commit added to each sync.
delayed() {
    delay=$(jq ".latency.per_sync.p50_us * $3 / 100 | round" "$results/$1-$2.json")
    # shellcheck disable=SC2046
    store "$1-$3%-$2" $(delay_setting "$2")="$delay"
}

# found TYPE PERCENT TRIALS
found() {
    for number in $(seq "$3"); do judged "$1-$number" "$1-$2%-$number"; done | grep -c 1
}

part_delays() {
    few=$(((runs + 1) / 2))
    for type in ext4 xfs btrfs; do
        loop_mount $type
        store $type-0
        for number in $(seq "$runs"); do
            store "$type-$number"
            delayed $type "$number" 30
            [ $type != ext4 ] || [ "$number" -gt $few ] ||
                for percent in 20 15 10; do delayed $type "$number" $percent; done
        done
        clear_lab
        count=$(found $type 30 "$runs")
        target "a delay of 30% above the device, loop $type: found in $count of $runs" "$count >= 0.95 * $runs"
        false_alarms $type "idle $type"
    done
    smallest=none
    for percent in 30 20 15 10; do
        count=$(found ext4 $percent $few)
        echo "# a delay of $percent%, loop ext4: found in $count of $few"
        [ $((10 * count)) -ge $((9 * few)) ] || break
        smallest=$percent%
    done
    echo "# the smallest delay that is found 9 times in 10: $smallest (the aim is 10%)"
}

part_load() {
    loop_mount ext4
    in_background keep_core_busy
    in_background keep_core_busy
    in_background keep_writing
    for number in $(seq 0 "$runs"); do store "load-$number"; done
    stop_background
    wait_for is_unused mnt
    clear_lab
    false_alarms load "ext4 with a competing writer and busy cores"
}

# across SERIES NEW-SERIES: the exit status for each report of one against each of the other from another run.
across() {
    for old in $(seq "$pool"); do
        for new in $(seq "$pool"); do
            [ "$old" -eq "$new" ] || judged "$1-$old" "$2-$new"
        done
    done
}

# judge_pool SERIES WORDS. "Cannot tell" is no false alarm, but it stops a bisection, so it is counted too.
judge_pool() {
    pairs=$((pool * (pool - 1)))
    across "$1" "$1" >statuses
    alarms=$(grep -c 1 statuses)
    target "nothing changed, $2: $alarms false alarms in $pairs pairs of $pool runs" "$alarms <= $pairs / 100"
    echo "# and $(grep -c 3 statuses) cannot tell"
    across "$1" "$1-300%" >statuses
    count=$(grep -c 1 statuses)
    target "a delay of three commits, $2: found in $count of $pairs pairs" "$count >= 0.95 * $pairs"
    echo "# and called no regression in $(grep -c 0 statuses)"
}

# From none to four other programs want the processors.
part_contended() {
    loop_mount ext4
    for number in $(seq "$pool"); do
        for _ in $(seq $((number % 5))); do in_background keep_core_busy; done
        store "contended-$number"
        delayed contended "$number" 300
        stop_background
    done
    clear_lab
    judge_pool contended "contended processors"
}

# Each run is a boot of its own, with a fresh disk. ACCEL=tcg leaves the guest's clock at the mercy of the host's load.
part_emulator() {
    . "$SRC/tests/stacks/debian.sh"
    kernel=$(open_cache && fetch_kernel linux-image-cloud-amd64) || exit
    mkdir tree && cp "$tools/preload.so" tree
    cat >job <<'END'
export LD_PRELOAD=/preload.so
walprobe --format=json >/tmp/sound
commit=$(sed -n '/"per_sync"/ s/.*"p50_us": \([0-9]*\).*/\1/p' /tmp/sound)
env $1=$((3 * commit)) walprobe --format=json >delayed
mv /tmp/sound .
END
    for number in $(seq "$pool"); do
        "$BUILD/walprobe-guest" --accel="${ACCEL:-icount}" --add=tree --script=job --keep="boot-$number" "$kernel" \
            "$(delay_setting "$number")" 2>/dev/null
        cp "boot-$number/sound" "$results/emulator-$number.json"
        cp "boot-$number/delayed" "$results/emulator-300%-$number.json"
    done
    judge_pool emulator "in an emulator"
}

# Each trial has a report of the idle disk, and two beside a neighbour: one as it is, and one with
# three idle commits' length added to each sync. Neighbours that flush and that only write take turns.
part_neighbour() {
    loop_mount ext4
    for number in $(seq "$runs"); do
        job=flush
        [ $((number / 4 % 2)) -eq 0 ] || job="write"
        store "alone-$number"
        in_background "$built/neighbour" "$job" mnt/neighbour
        store "beside-$number"
        delayed alone "$number" 300
        stop_background
    done
    clear_lab
    for number in $(seq "$runs"); do judged "alone-$number" "alone-300%-$number"; done >statuses
    count=$(grep -c 1 statuses) passed=$(grep -c 0 statuses)
    target "a delay of three commits beside a neighbour: found in $count of $runs" "$count >= 0.95 * $runs"
    target "and called no regression in $passed" "$passed == 0"
    alarms=$(for number in $(seq "$runs"); do judged "alone-$number" "beside-$number"; done | grep -c 1)
    target "the neighbour alone: $alarms false alarms in $runs" "$alarms <= $runs / 100"
}

part_drift() {
    lab_mount ext4
    for number in $(seq 0 "$runs"); do
        disk flush_us=$((400 + number % 2 * 400)) mib_per_s=$((800 - number % 2 * 400))
        store "drift-$number"
    done
    clear_lab
    false_alarms drift "a lab disk that is twice as slow in every other run"
}

# The methods are pinned to save the time of the races, which play no part in the tail.
thorough() {
    "$walprobe" mnt --format=json --effort=thorough --sync-method=fdatasync --prealloc-method=write_zeros \
        --tree-sync-method=fsync_each >"$results/$1.json"
}

# Each report without stalls serves ten trials.
part_stalls() {
    lab_mount ext4
    disk flush_us=200 stall_us=19800
    for number in $(seq 0 $((runs - 1))); do
        [ $((number % 10)) -ne 0 ] || { disk stall_every=0 && thorough "steady-$((number / 10))"; }
        disk stall_every=100
        thorough "stalls-$number"
        judged "steady-$((number / 10))" "stalls-$number"
    done >statuses
    clear_lab
    count=$(grep -c 1 statuses)
    target "one flush in 100 stalls 100 times, thorough: found in $count of $runs" "$count >= 0.95 * $runs"
}

# fio's p99 is that of fdatasync alone, and ours includes the write, which goes to the page cache.
part_fio() {
    lab_mount ext4
    disk flush_us=1000 stall_every=40 stall_us=10000
    for _ in 1 2 3; do
        "$walprobe" mnt --log=etcd --effort=quick --max-p99=1s --format=json | jq .latency.p99_us >>ours
        fio --name=etcd --directory=mnt --rw=write --ioengine=sync --fdatasync=1 --bs=2300 --size=2300000 \
            --unlink=1 --output-format=json | jq '.jobs[0].sync.lat_ns.percentile."99.000000" / 1000' >>theirs
    done
    clear_lab
    ours=$(median <ours) theirs=$(median <theirs)
    target "--max-p99 finds $ours us, and fio $theirs us" "$ours >= 0.9 * $theirs && $ours <= 1.1 * $theirs"
}

for part in ${PARTS:-delays load contended emulator neighbour drift stalls fio}; do "part_$part"; done
finish
