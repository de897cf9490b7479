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
