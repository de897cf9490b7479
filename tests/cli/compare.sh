#!/bin/sh
# walprobe compare, on edits of the stored report.
. "$SRC/tests/tap.sh"
need "$walprobe" jq
enter_work "$BUILD"
cp "$SRC/tests/fixtures/format-1.json" old.json

# shellcheck disable=SC2016
functions='def row(m; w): .timings[] | select(.method == m and .workload == w);
    def slower($by): (.timings[] | (.p25_us, .p50_us, .p75_us)) *= $by;'
edit() {
    jq "$functions $1" old.json
}
# judges NAME EDIT STATUS PART [OPTION]...
judges() {
    judges_name=$1 judges_status=$3 judges_part=$4
    edit "$2" >new.json
    shift 4
    run "$walprobe" compare old.json new.json "$@"
    has "$judges_name" "$([ "$status" -eq "$judges_status" ] && tr -s '\n ' '  ' <stdout)" "$judges_part"
}

judges "the same report" . 0 "No regression. Not looked at: tails"
is "the topics come in order" "$(grep -o '^[SVFC][a-z-]*' stdout | tr '\n' ' ')" "Set-up Verdicts Flushes Choices Speed "
judges "a new kernel is shown" '.system.kernel = "Linux 9.0"' 0 "-> Linux 9.0"
judges "no longer real, however fast" '.verdicts.fsync.value = "fake" | slower(0.01)' 1 "Regression: fsync: real (flush seen) -> fake"
judges "now emulated" '.verdicts.posix_fallocate.value = "emulated"' 1 "real -> emulated REGRESSION"
judges "now unverified" '.verdicts.fsync.value = "unverified"' 3 "to settle it"
judges "which makes bisect skip" '.verdicts.fsync.value = "unverified"' 125 "Cannot tell" --bisect
judges "a flush out of sight" '.verdicts.fsync.flush = "unobserved"' 3 "real (flush seen) -> unverified"
cp new.json unseen.json
run "$walprobe" compare unseen.json unseen.json
has "or out of sight on both sides" "$status $out" "3 Cannot tell: a lost flush would not show in fsync"
check "unless the tester expects the chosen method to be unverified" sh -c "
    jq '.verdicts.fdatasync.value = \"unverified\"' unseen.json >remote.json &&
        '$walprobe' compare remote.json remote.json --expect=fdatasync=unverified"
fails='.verdicts.fdatasync += {value: "unverified", flush: "unobserved", error: "I/O error (EIO)"}'
judges "a sync that starts to fail" "$fails" 1 "Regression: fdatasync: real (flush seen) -> fails, I/O error (EIO)" --bisect
cp new.json failing.json
check "one that failed before is no news" "$walprobe" compare failing.json failing.json
judges "flushes that stop" '.verdicts.fsync.flush = "unobserved" | .system.write_cache = "write through"' 1 "its flushes have stopped"
judges "unverified syncs that slow down" 'slower(20) | .timings[].unverified = true' 1 ", unverified"
judges "twice the flushes" '(row("fdatasync"; "commit") | .flushes_per_commit) = 2' 1 "1.0 -> 2.0 flushes"
judges "but not if others' are among them" '.verdicts.fdatasync.flush = "unobserved" | (row("fdatasync"; "commit") | .flushes_per_commit) = 2' 3 "Cannot tell"
judges "a flipped choice is shown" '.choices.sync_method.value = "fsync"' 0 "fdatasync -> fsync"
judges "twice the time is drift" 'slower(2)' 0 "+100%"
judges "ten times is not" 'slower(10)' 1 "+900%"
judges "a lower threshold" 'slower(1.25)' 1 "+25%" --threshold=10%
judges "within the spread" 'slower(1.25) | .timings[].p75_us *= 2' 3 "within the spread" --threshold=10%
judges "too few samples" 'slower(10) | .timings[].samples = 1' 3 "too few samples"
judges "few samples, but slow on every workload" '(row("open_datasync"; "commit", "mixed", "bulk") | (.p25_us, .p50_us, .p75_us)) *= 400' 1 "Regression: open_datasync"
judges "a disk that others were using" 'slower(10) | .system.busy = true | (.timings[].flushes_per_commit) = 9' 3 "other programs were using"
judges "even if nothing looks slower" '.system.busy = true' 125 "Cannot tell: other programs" --bisect
judges "but a method that falls behind its rivals there" '.system.busy = true
    | (row("fdatasync"; "commit") | (.p25_us, .p50_us, .p75_us)) *= 4 | .choices.sync_method.value = "open_datasync"' \
    1 "loses to a method that ran beside"
judges "a new side that was not timed" '.timings = [] | .settings.timing = false' 3 "speed was not compared"
cp new.json untimed.json
run "$walprobe" compare untimed.json untimed.json
is "two sides that were not timed" "$status $(head -n 2 stdout)" "0 No regression.
Not looked at: speed, costs and tails, since neither side was timed."
judges "timings that are gone" '.timings |= .[:4]' 3 "raise --max-time"
judges "another block size" 'slower(10) | .settings.block_size = 512' 3 "the same --block-size"
judges "another workload" 'slower(10) | .settings.workload = "bulk"' 3 "the same --workload"
judges "direct against buffered" 'slower(10) | .settings.direct = true' 3 "the same --direct"
judges "another log" '.settings += {log: "etcd", workload: "log", commits: "400", align: 1}' 3 "the same --log"
judges "a side that could not probe" '.probed = false' 3 "could not probe"
judges "an expectation" . 1 "fake expected, real found" --expect=fsync=fake

edit '.verdicts.fdatasync.value = "fake" | (row("fdatasync"; "commit") | (.p25_us, .p50_us, .p75_us)) = 5' >was-fake.json
run "$walprobe" compare was-fake.json - --format=json <old.json
is "slower because it became real" "$status $(json '.result, (.speed[] | select(.name == "fdatasync, commit") | .remark)')" "0 ok
not judged: it became real, and now does the work"

judges "fewer flushes are remarked on" '(row("fdatasync"; "commit") | .flushes_per_commit) = 0.5' 0 \
    "whether commits survive with fewer flushes (fdatasync, commit: 1.0 -> 0.5)"
judges "msync was not tried" . 0 "Not looked at: commits by msync"
judges "nor a file of the segment's size" . 0 "Not looked at: files as large as the segment of 16 MiB"

# From here on the old report has single commits too.
# shellcheck disable=SC2016
functions="$functions"'def cost: .latency.per_commit; def quickest($us): .latency.least_us = $us;
    def held_up: slower(40) | .latency |= (.p50_us *= 40 | .mean_us *= 40 | .commits_per_s /= 40)
        | cost |= (.device_us *= 40 | .cpu_us *= 3 | .above_device_us *= 3);'
commits_on() {
    jq --arg processors "$1" '.latency = {commits: 100, end_s: 0.1, commits_per_s: 5000, mean_us: 200, p50_us: 200,
        max_us: 900, least_us: 100, processors: $processors, file_bytes: 262144,
        per_commit: {bytes_logged: 8192, device_us: 170, above_device_us: 30, cpu_us: 30, least_cpu_us: 20,
            asleep_us: 160, waits: 2, queued_us: 10, flushes: 1, requests: 2, bytes_written: 8192}}' \
        "$SRC/tests/fixtures/format-1.json" >old.json
}

commits_on quiet
judges "a short file is named" . 0 "files larger than 256 KiB, though a segment has 16 MiB"
judges "a quiet machine answers for its times" held_up 1 "Regression"
judges "but not for one stall in a short run" '.latency += {commits_per_s: 1000, max_us: 80000}' 0 "No regression"
judges "only for many" '.latency += {commits_per_s: 1000, max_us: 8000}' 1 "Regression: commits a second"
edit '.latency.duration_s = 0.1' >long.json
run "$walprobe" compare long.json - <<END
$(jq '.latency += {commits_per_s: 1000, max_us: 80000}' long.json)
END
has "or in a run of a length that was asked for" "$status $out" "1 Regression: commits a second"
judges "a second file on one side" '.latency += {commits_per_s: 1000, second_file: true}' 3 "did not commit alike"
judges "a contended one does not" 'held_up | quickest(250) | .latency.processors = "contended"' 0 \
    "since the processors were contended"
judges "nor one whose own processor is" 'held_up | cost.queued_us = 5000' 0 "since the processors were contended"
judges "which an earlier release cannot settle" 'held_up | cost.queued_us = 5000 | del(.latency.least_us)' 3 "make it again"
judges "an emulator against a machine" 'held_up | quickest(900) | .latency.processors = "emulated"' 3 "only the new side ran in an emulator"
judges "direct writes that no side tried" '.choices.write_method = {value: "direct", origin: "pinned"}
    | .settings.write_methods = ["direct"]' 3 "whether direct writes go through the page cache"

commits_on contended
edit '.settings.background = "1048576"' >loaded.json
run "$walprobe" compare loaded.json loaded.json
has "contended: beside a load no time can be judged" "$status $out" "3 Cannot tell: on these processors"
judges "contended: a new sleep" 'quickest(210) | cost.waits = 3' 1 "Regression: quickest commit"
judges "a short one that two figures show" 'quickest(130) | cost |= (.waits = 3 | .above_device_us = 60)' 1 "libc sleeps"
judges "but not one figure alone" 'quickest(190) | cost.waits = 3' 0 "No regression"
judges "nor the other" 'quickest(190) | cost.above_device_us = 900' 0 "No regression"
judges "nor both without the quickest commit" 'quickest(120) | cost |= (.waits = 3 | .above_device_us = 900)' 0 "No regression"
judges "a sleep that got longer" 'quickest(210) | cost.above_device_us = 140' 1 "libc sleeps"
judges "new work" 'quickest(210) | cost |= (.cpu_us = 140 | .above_device_us = 140)' 1 "works on the processor"
judges "which a threshold allows" 'quickest(210) | cost |= (.cpu_us = 140 | .above_device_us = 140)' 0 "No regression" --threshold=150%
judges "a disk that drifts" 'quickest(390)' 0 "No regression"
judges "one that is slower than that" 'quickest(410)' 1 "nothing held up"
judges "more flushes" 'cost.flushes = 2' 1 "Regression: flushes"
judges "fewer" 'cost.flushes = 0.1' 0 "fewer flushes (the chosen methods: 1.0 -> 0.1)"
judges "a method that falls behind its rivals" '(row("fdatasync"; "commit") | (.p25_us, .p50_us, .p75_us)) *= 4
    | .choices.sync_method.value = "open_datasync"' 1 "loses to a method that ran beside"
judges "races that ran out of time are no gap there" '.timings |= .[:4]' 0 "No regression"
judges "a side with no single commits" 'del(.latency)' 3 "the new side timed no single commits"

commits_on emulated
judges "emulated: a host that holds it up" 'held_up | quickest(900) | cost |= (.waits = 3 | .cpu_us = 900 | .above_device_us = 900)' \
    3 "held up by its host"
judges "even if that leaves the caches cold" 'quickest(1500) | .latency.p50_us = 3000
    | cost |= (.cpu_us = 1200 | .least_cpu_us = 150 | .above_device_us = 1200)' 3 "held up by its host"
judges "but not that cold" 'quickest(1500) | cost |= (.cpu_us = 1200 | .least_cpu_us = 170 | .above_device_us = 1200)' \
    1 "works on the processor"
judges "a new sleep there" 'quickest(400) | cost.above_device_us = 330' 1 "libc sleeps"
judges "new work there" 'held_up | quickest(400) | cost |= (.cpu_us = 330 | .least_cpu_us = 320 | .above_device_us = 330)' \
    1 "works on the processor"
judges "even where the processor's time is counted in ticks" 'quickest(900) | .latency.p50_us = 2000
    | cost |= (.cpu_us = 900 | .least_cpu_us = 0 | .above_device_us = 900)' 1 "works on the processor"
jq '.latency.per_commit.least_cpu_us = 0' old.json >ticks.json && mv ticks.json old.json
judges "and a figure of 0 is no base" 'quickest(250) | cost.least_cpu_us = 200' 0 "No regression"
judges "nor are commits that scatter" 'held_up | quickest(900) | cost |= (.cpu_us = 900 | .above_device_us = 900)' 3 "held up by its host"

jq '.latency.direct_path = "direct"' old.json >direct.json && mv direct.json old.json
judges "direct writes that fall back" '.latency.direct_path = "cached"' 1 "Regression: direct writes: direct -> cached"

cat >old.json <<'END'
{"crash_test_format": 1, "kernel": "6.1", "tests": [
  {"name": "xfs/fdatasync.buffered.pwrite.zeros.create", "outcome": "passed", "disk": "nbd",
   "flushes_per_commit": 1, "requests_per_commit": 2, "bytes_per_commit": 20000},
  {"name": "xfs/fsync.buffered.pwrite.zeros.create", "outcome": "passed", "disk": "nbd", "flushes_per_commit": 1},
  {"name": "xfs/fdatasync.buffered.append.end.create.3_writers", "outcome": "failed", "disk": "nbd", "flushes_per_commit": 1}]}
END
judges "two crash-tests, with a failure that is no news" '.kernel = "6.2"' 0 "'6.1' -> '6.2'"
judges "a test that passed before" '.tests[1].outcome = "failed"' 1 "passed before is xfs/fsync.buffered"
judges "one that no longer runs" '.tests[1].outcome = "skipped"' 3 "1 test did not run on both sides"
judges "twice the flushes there" '.tests[0].flushes_per_commit = 2' 1 "Regression: flushes: 1.0 -> 2.0"
judges "one more in two commits of three" '.tests[0].flushes_per_commit = 1.67' 0 "No regression"
judges "more bytes" '.tests[0].bytes_per_commit = 30000' 1 "Regression: bytes written"
judges "but not a few" '.tests[0].bytes_per_commit = 26000' 0 "No regression"
judges "fewer are shown" '.tests[0].requests_per_commit = 1' 0 "requests 2.0 -> 1.0"
judges "counts that chance decides" '.tests[1, 2].flushes_per_commit = 3' 0 "No regression"
judges "another kind of disk" '.tests[].disk = "loop" | .tests[0].flushes_per_commit = 2' 3 "the same kind of disk"
edit '.tests[0].flushes_per_commit = "many"' >new.json
refuses "a count that is none" "'new.json' with a crash-test: a test has a count" "$walprobe" compare old.json new.json
refuses "a run against a crash-test" "it is the report of a run" "$walprobe" compare - old.json <"$SRC/tests/fixtures/format-1.json"
refuses "show has no words for one" "only compare reads" "$walprobe" show old.json
cp "$SRC/tests/fixtures/format-1.json" old.json

mkdir before after mixed empty
for factor in 1 1.01 1.02; do
    edit "slower($factor)" >"before/$factor.json"
    edit "slower($factor + 0.3)" >"after/$factor.json"
done
edit 'slower(50)' >before/notes.txt
run "$walprobe" compare before after --threshold=10
has "batches" "$status $out" "Compared 3 old reports with 3 new"
is "are judged by their medians" "$status" 1
edit '.verdicts.open_sync.value = "fake"' >after/one-fake.json
has "one fake verdict in a batch counts" "$("$walprobe" compare before after)" "Regression: open_sync"
cp old.json mixed/a.json && edit '.system.libc = "musl"' >mixed/b.json
refuses "a batch of two systems" "in its libc" "$walprobe" compare before mixed
refuses "an empty batch" "holds 0 reports" "$walprobe" compare before empty
refuses "one side" "needs OLD NEW" "$walprobe" compare old.json
refuses "a wrong threshold" "'-5%'" "$walprobe" compare old.json old.json --threshold=-5%

if command -v prove >/dev/null; then
    "$walprobe" compare before after --format=tap >compare.tap
    has "prove sees the one regression" "$(prove -e cat ./compare.tap)" "Failed: 1)"
else
    skip "prove sees the one regression" "needs prove"
fi

"$walprobe" --no-timing --repeat=2 --output=batch && "$walprobe" --no-timing --repeat=1 --output=batch
is "--repeat adds to a batch" "$(cd batch && echo *)" "report-001.json report-002.json report-003.json"
# Whether its syncs could be verified depends on who else uses this disk.
run "$walprobe" compare batch batch --format=json
is "that has no regression against itself" "$(json '[.result != "regression", any(.verdicts[]; .changed)] | @csv')" true,false
refuses "--repeat without a directory" "--output=DIR" "$walprobe" --repeat=2
finish
