#!/bin/sh
# --duration and --max-p99, and what compare makes of a report's latency. No test depends on a speed.
. "$SRC/tests/tap.sh"
need "$walprobe" jq
enter_work "$BUILD"

refuses "a duration that is no time" "--duration 'long'" "$walprobe" --duration=long
refuses "a limit of nothing" "--max-p99 '0'" "$walprobe" --max-p99=0
refuses "a limit with no timing" "--no-timing" "$walprobe" --max-p99=10ms --no-timing
refuses "a picture with no slices" "needs --duration" "$walprobe" --format=svg
refuses "a duration for a sweep" "does not apply" "$walprobe" sweep --duration=1
refuses "a log for a sweep" "--log, --commits and --align do not apply" "$walprobe" sweep --log=etcd
refuses "two write methods for a sweep" "--write-methods does not apply" "$walprobe" sweep --write-methods=buffered,direct
refuses "a long run that nothing would show" "nothing of --duration" "$walprobe" --duration=1h --format=conf

jq '.latency = {commits: 2000, end_s: 2, mean_us: 1000, p50_us: 1000, p99_us: 1500, max_us: 3000, tail_us: 1800,
    duration_s: 2, histogram: [0, 0, 0, 0, 0, 0, 0, 0, 0, 1500, 499, 1],
    per_commit: {bytes_logged: 8192, device_us: 900, above_device_us: 100, cpu_us: 90, asleep_us: 910, waits: 2, flushes: 1, requests: 2, bytes_written: 8192},
    slices: [1, 2 | {commits: 1000, end_s: ., mean_us: 1000, p50_us: 1000, p99_us: 1500, max_us: 3000}]}' \
    "$SRC/tests/fixtures/format-1.json" >old.json

# judges NAME EDIT STATUS PART [OPTION]...: EDIT applies to the latency; "more" adds to a cost and to the commit.
judges() {
    judges_name=$1 judges_status=$3 judges_part=$4
    jq "def more(cost; us): (.per_commit | cost) += us | (.p50_us, .mean_us) += us; .latency |= ($2)" old.json >new.json
    shift 4
    run "$walprobe" compare old.json new.json "$@"
    has "$judges_name" "$([ "$status" -eq "$judges_status" ] && tr -s '\n ' '  ' <stdout)" "$judges_part"
}

asleep='more(.above_device_us; 300) | .per_commit.waits = 3'
judges "a sleep above the device" "$asleep" 1 "30% of a commit more, which the kernel or libc spends asleep"
judges "which --threshold can allow" "$asleep" 0 "No regression" --threshold=50%
judges "work above the device" 'more(.above_device_us; 300) | .per_commit.cpu_us += 300' 1 "spends on the processor"
judges "but not work that more requests explain" \
    'more(.above_device_us; 190) | .per_commit |= (.cpu_us += 190 | .requests = 3.5)' 0 "No regression"
cp old.json serial.json
jq '.latency.per_commit |= (.device_us = 1400 | .above_device_us = 90)' serial.json >old.json
judges "a sleep that overlapping requests hide" 'more(.asleep_us; 300) | .per_commit.waits = 3' 1 "Regression: sleeps: 2 -> 3"
cp serial.json old.json
judges "one more sleep that takes no time" '.per_commit.waits = 3' 0 "No regression"
judges "a device that drifts" 'more(.device_us; 900)' 0 "in the device 900 us -> 1.8 ms"
judges "a processor that drifts" 'more(.above_device_us; 45) | .per_commit.cpu_us += 45' 0 "No regression"
judges "a device that is much faster" 'more(.device_us; -800)' 0 "has begun to ignore flushes"
judges "or much slower" 'more(.device_us; 9000)' 1 "has ceased to ignore flushes"
judges "more requests" '.per_commit.requests = 4' 1 "Regression: requests: 2.0 -> 4.0"
judges "more flushes" '.per_commit.flushes = 2' 1 "Regression: flushes: 1.0 -> 2.0"
judges "but not for larger commits" '.per_commit |= (.requests = 4 | .bytes_logged *= 4)' 3 "had more to write"
judges "more bytes" '.per_commit.bytes_written *= 4' 1 "larger requests"
judges "stalls" '.tail_us = 100000' 1 "stall for 100 times the median"
judges "that the device accounts for" '.tail_us = 100000 | .mean_us += 1000 | .per_commit.device_us += 900' 1 "run; the time goes in the device"
judges "or does not" '.tail_us = 100000 | .mean_us += 1000' 1 "run; the time goes above the device"
judges "which the commits that they held up do not hide" \
    '.per_sync = {commits, end_s, mean_us, p50_us, max_us} | .tail_us = 100000 | (.p50_us, .mean_us) = 30000' 1 "stall for 100 times the median"
jq '.timings = []' old.json >pinned.json
check "pinned methods are compared by their commits" "$walprobe" compare pinned.json pinned.json
judges "one bad moment" '.max_us = 100000' 0 "longest 3.0 ms -> 100 ms"
judges "too few commits for a tail" '.commits = 40 | .tail_us = 100000' 0 "No regression. Not looked at: tails and rare stalls"
judges "a mean that grows" '.mean_us = 5000' 1 "Regression: mean"

# beside_others NAME EDIT STATUS PART: as judges, but other programs were using the disk in the new run.
beside_others() {
    judges "$1" "$2) | .system.busy = (true" "$3" "$4"
}
beside_others "the device's figures are not ours on a busy disk" '.tail_us = 100000 | .per_commit.requests = 9' 3 "other programs"
beside_others "nor is a longer sleep" 'more(.asleep_us; 9000)' 3 "other programs"
beside_others "but a new sleep is" 'more(.asleep_us; 3000) | .per_commit.waits = 3' 1 "Regression: sleeps: 2 -> 3"
beside_others "and so is work" 'more(.cpu_us; 3000)' 1 "Regression: on the processor"
beside_others "though not what cold caches add" 'more(.cpu_us; 200)' 3 "other programs"
judges "commits that an error ended" '.broken = true | .stopped = "EIO"' 3 "ended early: EIO"
jq '.choices.sync_method.value = "fsync" | .latency.per_commit.requests = 9' old.json >new.json
has "other methods are not compared" "$("$walprobe" compare old.json new.json | tr -s '\n ' '  ')" "did not commit alike"
check "a report without latency compares with one that has it" "$walprobe" compare "$SRC/tests/fixtures/format-1.json" old.json

# shown EDIT [OPTION]...
shown() {
    shown_edit=$1
    shift
    jq ".latency |= ($shown_edit)" old.json | "$walprobe" show - "$@"
}
has "the worst slice is held to the limit" "$(shown '.limit_us = 2000 | .slices[1].p99_us = 2500' | sed -n 2p)" \
    "The p99 of the worst slice is 2.5 ms, above the limit of 2.0 ms."
has "a fall is told" "$(shown '.slices[1] |= (.p50_us = 9000 | .mean_us = 9000)' | tr -s '\n ' '  ')" "slowed from 1.0 ms to 9.0 ms after 1 s"
has "and beside a limit" "$(shown '.limit_us = 2000 | .slices[1] |= (.p50_us = 9000 | .mean_us = 9000)' | head -n 3 | tr -s '\n ' '  ')" \
    "limit of 2.0 ms. Commits slowed"
# outcome EDIT: what the run comes to, on one line.
outcome() {
    shown "$1" | sed '1d; /^$/,$d' | tr -s '\n ' '  '
}
stalled='.per_sync = {commits, end_s, mean_us, p50_us, max_us: 2000000} | .slices[].sync_p50_us = 1000 | .slices[1].p50_us = 900000'
is "a fall is given no cause" "$(outcome '.slices[1].p50_us = 9000')" "2000 commits in 2.0 s. Commits slowed from 1.0 ms to 9.0 ms after 1 s. "
is "a stall is no fall" "$(outcome "$stalled")" "2000 commits in 2.0 s. "
has "our own checkpoint is named" "$(outcome "$stalled | .longest_met = \"checkpoint\"")" "took 2.0 s, during one of walprobe's own checkpoints"
has "and so is a new segment" "$(outcome "$stalled | .longest_met = \"segment\"")" "to make the next log segment"
has "a limit is not passed beside no checkpoint" "$(outcome '.limit_us = 2000 | .checkpoint = 4096 | .checkpoints = 0')" "Cannot tell"
has "but beside one" "$(outcome '.limit_us = 2000 | .checkpoint = 4096 | .checkpoints = 1')" "The p99 of the worst slice is 1.5 ms, within"
has "nor for SQLite's clients, who do not queue fairly" \
    "$(jq '.settings.log = "sqlite-wal" | .latency += {limit_us: 2000, clients: 8}' old.json | "$walprobe" show - | sed -n 2p)" "Cannot tell"
has "a short run warns of burst credit" "$(shown '.limit_us = 2000 | del(.duration_s)' --verbose | tr -s '\n ' '  ')" "--duration shows that"
has "unverified syncs are named with the answer" \
    "$(jq '.latency.limit_us = 2000 | .verdicts.fdatasync.value = "unverified"' old.json | "$walprobe" show - | head -n 4 | tr -s '\n ' '  ')" \
    "Cannot tell: the p99 of the worst slice is 1.5 ms, within the limit of 2.0 ms, with unverified syncs"
has "nor does a run that was cut short pass" "$(shown '.limit_us = 2000 | .stopped = "time ran out"' | sed -n 2p)" "Cannot tell"
if [ -f "$tools/preload.so" ]; then
    run preloaded PRELOAD_SYNC=stub "$walprobe" --max-p99=1s
    has "an unsafe place fails any limit, and that comes first" "$status $(head -n 1 stdout)" "1 Commits are NOT safe"
else
    skip "an unsafe place fails any limit" "needs preload.so"
fi
is "the limit is a test point" "$(shown '.limit_us = 1200' --format=tap | grep '^1\.\.\|^not ok')" "1..13
not ok 13 - the p99 of durable commits is within its limit"
is "as is an expectation on a choice that was not offered" \
    "$(shown . --format=tap --expect=write_method=direct 2>/dev/null | grep '^1\.\.\|write_method')" "1..14
ok 13 - choice.write_method # SKIP cannot tell
# write_method is buffered, but direct was expected"
has "a long run with no commit cannot tell" "$(shown '{commits: 0, duration_s: 2}' --format=tap | grep '^ok 13')" "# SKIP cannot tell"
is "the histogram" "$(shown . --verbose | sed -n '/ under /,$p' | awk 'NR > 1 { print $3 }' | paste -s -d ' ' -)" "1500 499 1"
is "the picture has three lines" "$(shown . --format=svg | grep -c '<polyline')" 3
is "storing it again changes nothing" "$(shown . --format=json | "$walprobe" show -)" "$(shown .)"
jq '.latency.histogram[0] = -1' old.json >new.json
refuses "a damaged histogram" "'histogram' must hold only counts" "$walprobe" show new.json
finish
