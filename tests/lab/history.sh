#!/bin/sh
# The regressions that walprobe exists to prevent, replayed on the 8 ms disk.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need cc

# ratio_at_least NAME METHOD RIVAL WORKLOAD LEAST, from the report in $out. The disk's time is modelled.
ratio_at_least() {
    is "$1" "$(json "def p50(m): .timings[] | select(.method == m and .workload == \"$4\") | .p50_us;
        p50(\"$2\") / p50(\"$3\") | if . >= $5 then \"enough\" else . end")" enough
}

mkdir headers-of-2009
printf '#include_next <fcntl.h>\n#undef O_DSYNC\n#define O_DSYNC O_SYNC\n' >headers-of-2009/fcntl.h
cc -isystem headers-of-2009 -o bin/probe-of-2009 "$BUILD/walprobe-probe.c"
mount_slow_disk
run bin/probe-of-2009 mnt --format=json --no-timing
is "2010: with O_DSYNC as O_SYNC, it is emulated" "$(verdicts open_datasync)" emulated/seen
cp stdout 2009.json
probe -- mnt
cp stdout today.json
is "2010: today it is real, and still not chosen" "$(verdicts open_datasync) $(choice sync)" "real/seen fdatasync/measured"
ratio_at_least "2010: it ties at one write" fdatasync open_datasync commit 0.5
ratio_at_least "2010: and is many times slower in bulk" open_datasync fdatasync bulk 8
has "2010: compare names the change" "$("$walprobe" compare 2009.json today.json; echo $?)" "emulated -> real"

# Both pay the same flushes to name the file. The disk takes 100 MiB/s, or about 105 bytes a microsecond.
is "2013: posix_fallocate creates quicker, by the time that the zeros take" \
    "$(json 'def made(m): .timings[] | select(.method == m and .workload == "create");
        (made("write_zeros").p50_us - made("posix_fallocate").p50_us) / (made("write_zeros").bytes / 105) |
        if . >= 0.8 then "enough" else . end')" enough
ratio_at_least "2013: and commits about twice as slowly" posix_fallocate write_zeros commit 1.6
is "2013: so zeros are chosen" "$(choice prealloc)" write_zeros/measured

probe -- mnt --workload=bulk --default-sync-method=open_datasync --prealloc-method=write_zeros
is "2010: as the default, it is displaced within the time limit" "$(choice sync)" fdatasync/measured

mount -o remount,nobarrier mnt
"$walprobe" mnt --format=json --output=nobarrier.json
run "$walprobe" compare today.json nobarrier.json
has "a lost barrier is a regression" "$status $out" "1 Regression: fdatasync: real (flush seen) -> fake"
has "and the set-up shows why" "$out" "rw,nobarrier"
has "getting it back is not" "$("$walprobe" compare nobarrier.json today.json | tr -s '\n ' '  ')" "No regression"
clear_lab

loop_mount ext4
"$walprobe" mnt --format=json --output=once.json
preloaded PRELOAD_SYNC=twice "$walprobe" mnt --format=json --output=twice.json
has "a doubled flush is a regression" "$("$walprobe" compare once.json twice.json)" "1.0 -> 2.0  REGRESSION"
finish
