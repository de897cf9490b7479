#!/bin/sh
# Regressions that testers report, and long runs, on disks whose behaviour is set.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
pinned='--sync-method=fdatasync --prealloc-method=write_zeros --tree-sync-method=fsync_each'

# compared: old.json with the report in $out.
compared() {
    cp stdout new.json
    run "$walprobe" compare old.json new.json --bisect
    out="$status $(echo "$out" | tr -s '\n ' '  ')"
}

# shellcheck disable=SC2086
quickly() {
    probe "$@" mnt --effort=quick $pinned
}

lab_mount ext4
disk flush_us=1000
probe -- mnt --sync-methods=fdatasync
cp stdout old.json
is "the commits for the costs outlast a short hold-up" "$(json '.latency.end_s >= 0.06')" true
for _ in $(seq "$(nproc)"); do in_background sh -c 'while :; do :; done'; done
quickly --
stop_background
is "and go on where the processors are contended" "$(json '.latency | .commits == 400 or .end_s >= 0.99')" true
probe_bent PRELOAD_SLEEP=500 -- mnt --sync-methods=fdatasync
compared
is "a delay is found" "${out%%:*}" "1 Regression"
has "and placed above the device" "$out" "above the device"
probe_bent PRELOAD_SYNC=failing PRELOAD_ONLY=fdatasync -- mnt --no-timing
compared
has "a sync that starts to fail" "$out" "1 Regression: fdatasync: real (flush seen) -> fails"
has "with its error" "$out" "Input/output error"

probe -- mnt --max-bytes=16M
is "races that reach the limit on bytes leave some for the costs" "$(json '.latency.per_commit.flushes')" 1

quickly -- --max-p99=500us
is "a disk that is too slow fails at once" "$status $(json .latency.commits)" "1 100"
quickly -- --max-p99=1s --log=etcd
is "one that is quick enough passes" "$status $(json '.latency | .commits >= 100 and .p99_us >= 1000')" "0 true"
quickly env LD_PRELOAD="$tools/preload.so" PRELOAD_SYNC=stub -- --max-p99=1s
has "a fake sync fails any limit" "$status $err" "1 walprobe: Commits are NOT durable"

disk flush_us=0 credit=1500 spent_us=5000
quickly -- --duration=3s
is "a long run shows the end of burst credit" "$status $(json '.latency | .slices[-1].p50_us >= 5000 and .end_s >= 3')" "0 true"
is "and counts every commit once" "$(json '.latency | [.commits, .per_sync.commits, ([.slices[].commits] | add)] | unique | length')" 1

disk spent_us=0 mib_per_s=10
quickly -- --checkpoint=8M --duration=0.5
is "a stall beside our checkpoint is put down to that" "$(json '.latency | .longest_met, .per_sync.max_us > 100000' | xargs)" "checkpoint true"
probe -- mnt --sync-method=fdatasync --prealloc-method=write_zeros --effort=quick --commits=64k --segment-size=2M --duration=1
is "and one for a new segment to that" "$(json .latency.longest_met)" segment

disk mib_per_s=0
# shellcheck disable=SC2086
probe -- mnt --effort=thorough $pinned
cp stdout old.json
disk stall_every=100 stall_us=50000
# shellcheck disable=SC2086
probe -- mnt --effort=thorough $pinned
# Stalls are judged only on quiet processors, and these are far longer than the other checks of CI cause.
for report in old.json stdout; do
    jq '.latency |= (.processors = "quiet" | .per_commit.queued_us = 0)' $report >quiet && mv quiet $report
done
compared
has "one flush in 100 stalls" "$out" "1 Regression: slowest 1 in 200"
disk stall_every=0

has_written() {
    [ "$(sed -n 's/^flushes=//p' fuse/control)" -gt 1000 ]
}
disk flushes=0
# shellcheck disable=SC2086
"$walprobe" mnt --duration=1h --effort=quick --format=json $pinned >stdout &
wait_for has_written
kill -TERM $!
wait $! 2>/dev/null
is "a signal ends a long run with its report, and leaves nothing" \
    "$? $(jq -r '.latency | "\(.commits > 100) \(.stopped)"' stdout) $(ls mnt)" "143 true it was interrupted lost+found"

force_write_through "$(mounted_device)"
probe -- mnt --no-timing
compared
has "flushes that stop" "$out" "1 Regression: fdatasync: real (flush seen) ->"
clear_lab

loop_mount ext4
quickly -- --direct
cp stdout old.json
is "a direct write passes the cache by" "$(json .latency.direct_path)" direct
quickly env LD_PRELOAD="$tools/preload.so" PRELOAD_CACHED_DIRECT=1 -- --direct
has "one that is copied through it draws a warning" "$(json '.warnings[]')" "O_DIRECT is not direct here"
compared
has "and is a regression" "$out" "direct writes direct -> cached REGRESSION"
clear_lab

IMAGE_SIZE=32M loop_mount ext4
probe -- mnt --duration=2s --effort=quick --commits=1M --sync-method=fdatasync --prealloc-method=none
is "a long run writes more than the disk holds" \
    "$status $(json '.bytes_written > 32 * 1048576 and .latency.stopped == ""')" "0 true"
finish
