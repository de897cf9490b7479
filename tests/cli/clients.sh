#!/bin/sh
# Several clients, a fixed rate, and loads in the background. No test depends on a speed.
. "$SRC/tests/tap.sh"
need "$walprobe" jq xmllint
need_disk
enter_work "$BUILD"
mkdir data
pinned='--sync-method=fdatasync --prealloc-method=write_zeros --effort=quick --format=json'

refuses "no clients" "--clients '0'" "$walprobe" --clients=0
refuses "too many" "1024" "$walprobe" --clients=1025
refuses "a rate of 0" "--rate '0'" "$walprobe" --rate=0
refuses "a background of 0" "background" "$walprobe" --background=0
refuses "a checkpoint that is no size" "--checkpoint 'big'" "$walprobe" --checkpoint=big
refuses "clients with no timing" "--no-timing" "$walprobe" --clients=2 --no-timing
refuses "a second file that would be left out" "binary log" "$walprobe" --no-group-commit --log=mysql

# A sync is slowed, so that the other clients are sure to arrive while it lasts.
# shellcheck disable=SC2086
commit() {
    run preloaded PRELOAD_DELAY=2000 "$walprobe" data $pinned --duration=0.4 "$@"
}
commit --clients=8
is "clients share syncs" "$status $(json '.latency | .clients, .commits > .per_sync.commits, .commits_per_s > 0' | xargs)" "0 8 true true"
echo "$out" >eight.json
is "their report opens whole" "$("$walprobe" show eight.json --format=json | jq -S .latency)" "$(jq -S .latency eight.json)"
commit --clients=8 --no-group-commit
is "or do not" "$(json '.latency | .group_commit, .commits == (.per_sync.commits // .commits)' | xargs)" "false true"
echo "$out" >apart.json
run "$walprobe" compare eight.json apart.json
is "other clients are not compared" "$status" 3
commit --rate=50
is "commits arrive no faster than the rate" "$(json '.latency | .rate, .commits <= 21' | xargs)" "50 true"
commit --checkpoint=1M
is "checkpoints are in the report" "$status $(json .latency.checkpoint)" "0 1048576"
commit --checkpoint=4k --duration=2
is "each takes a slowed sync, and as long a rest" "$(json '(2 * .latency.checkpoints - 1) * 0.002 <= .elapsed_s')" true
commit --checkpoint=auto --max-time=20
is "a checkpoint can be fitted to the disk" "$status $(json '.latency.checkpoint | . >= 1048576 and . <= 268435456')" "0 true"

# A slowed sync takes 20 ms at least, so these hold however slow the machine is.
# shellcheck disable=SC2086
commit_slowly() {
    run preloaded PRELOAD_DELAY=20000 "$walprobe" data $pinned "$@"
}
commit_slowly --clients=2 --duration=0.4
is "clients wait for the other group's sync, and then for their own" "$(json '.latency | .p50_us > 39000 or .commits < 5')" true
commit_slowly --rate=1000 --clients=1 --duration=0.4
is "at a rate that the log cannot keep, those still in the queue at the end count" "$(json '.latency.histogram | add >= 390')" true
commit_slowly --rate=1000 --duration=0.4
is "and so does the wait for the sync in flight" "$(json '.latency | .max_us > .per_sync.max_us + 5000 or .per_sync.commits < 3')" true
commit_slowly --log=sqlite --clients=8 --duration=0.2
is "SQLite's clients share no sync" "$(json '.latency | .commits == .per_sync.commits')" true
commit_slowly --log=mysql --duration=0.2
is "a commit of MySQL waits for its binary log too" "$(json '.latency | .second_file and .least_us >= 40000')" true
has "so few commits show their range" "$(echo "$out" | "$walprobe" show - | tr -s '\n ' '  ')" "from 1 client. That rests on only"
commit_slowly --log=etcd --duration=0.4
is "etcd's database takes time from its commits" "$(json '.latency | .end_s - .commits * .per_sync.mean_us / 1e6 > 0.039 or .commits < 7')" true
commit_slowly --checkpoint=4k --duration=0.1
is "no checkpoint begins before the usual wait is known" "$(json .latency.checkpoints)" 0
commit_slowly --checkpoint=4k --rate=1 --duration=0.8
is "and only those count that a commit met" "$(json '.latency | .checkpoints <= .per_sync.max_us / 40000 + 2')" true

run "$walprobe" data --background=4M --effort=quick --max-time=2 --format=json
is "and so is a background" "$status $(json .settings.background)" "0 4194304"
commit --background=4M --sync-method=fdatasync --duration=1
is "it goes on beside a long run, no faster than its rate" \
    "$status $(json '.background.bytes_written > 0 and .background.bytes_written <= 4194304 * .elapsed_s + 262144')" "0 true"

"$walprobe" sweep data --clients=2 --max-time=3 --format=svg >sweep.svg
check "a sweep of clients is charted" xmllint --noout sweep.svg

"$walprobe" data --sync-method=fdatasync --effort=quick --clients=4 --checkpoint=1M --duration=60 >/dev/null 2>&1 &
running=$!
wait_for sh -c 'ls data/*/*'
kill -s TERM $running
wait $running 2>/dev/null
check "nothing is left behind, even after a signal" is_empty data
finish
