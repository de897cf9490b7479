#!/bin/sh
# Whether load on the 8 ms disk ever changes a choice. RUNS defaults to 100.
. "$SRC/tests/bench/bench.sh"

mount_slow_disk
busy_series 8ms-disk
finish
