# shellcheck shell=sh
# Sourced by every benchmark. Each prints its figures as TAP, where "not ok" is a missed target, and
# keeps its raw data in bench-results/ in the build directory.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
results=$BUILD/bench-results
mkdir -p "$results"
# shellcheck disable=SC2034
runs=${RUNS:-100}
# What an engine needs only to make once. A guest is given those that its host has made.
templates=${TEMPLATES:-$work/templates}
[ -d "$templates" ] || mkdir -m 1777 "$templates"

# calc EXPRESSION: in awk, to three significant digits.
calc() {
    awk "BEGIN { printf \"%.3g\", ($1) }"
}

# target WORDS CONDITION
target() {
    if [ "$(calc "$2")" = 1 ]; then pass "$1"; else fail "$1" "the target is $2"; fi
}

median() {
    sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# seconds COMMAND...
seconds() {
    started=$(date +%s.%N)
    "$@" >/dev/null 2>&1
    awk "BEGIN { print $(date +%s.%N) - $started }"
}

# median_seconds RUNS COMMAND...
median_seconds() {
    median_runs=$1
    shift
    for _ in $(seq "$median_runs"); do seconds "$@"; done | median
}

keep_core_busy() {
    while :; do :; done
}

keep_writing() {
    while :; do dd if=/dev/zero of=mnt/competitor bs=1M count=32 conv=fsync status=none; done
}

# series NAME COUNT COMMAND...: that many reports of ./mnt, in $results/NAME.
series() {
    series_dir=$results/$1 series_count=$2
    shift 2
    rm -rf "$series_dir"
    "$@" mnt --repeat="$series_count" --output="$series_dir"
}

report() {
    printf '%s/%s/report-%03d.json' "$results" "$1" "$2"
}

# count NAME FILTER: how many reports of that series it selects.
count() {
    jq -s "map(select($2)) | length" "$results/$1"/*.json
}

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
