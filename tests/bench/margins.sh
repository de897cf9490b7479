#!/bin/sh
# How often a modest difference is found on the 8 ms disk. RUNS defaults to 100.
. "$SRC/tests/bench/bench.sh"

mount_slow_disk
series 8ms-disk "$runs" "$walprobe"
disk flush_us=10000 mib_per_s=80
series 8ms-disk-slowed "$runs" "$walprobe"
found=0
for number in $(seq "$runs"); do
    "$walprobe" compare --threshold=10% "$(report 8ms-disk "$number")" "$(report 8ms-disk-slowed "$number")" >/dev/null
    [ $? -ne 1 ] || found=$((found + 1))
done
target "a 25% slowdown, with --threshold=10%: found in $found of $runs trials" "$found >= 0.95 * $runs"

# fsync is made to cost 1, and fdatasync 1 / 0.7.
disk flush_us=8000 mib_per_s=100
series better-fsync "$runs" preloaded PRELOAD_FSYNC_IS_DATASYNC=1 PRELOAD_SLOWER=43 "$walprobe"
chosen=$(count better-fsync '.choices.sync_method.value == "fsync"')
target "a method 30% better: chosen in $chosen of $runs runs" "$chosen >= 0.95 * $runs"
finish
