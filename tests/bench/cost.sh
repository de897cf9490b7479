#!/bin/sh
# What a run costs, beside pg_test_fsync and fio, and on a host with many devices or mounts.
. "$SRC/tests/bench/bench.sh"
. "$SRC/tests/hosts/host.sh"
pg_test_fsync=${PG_BIN:-/usr/lib/postgresql/15/bin}/pg_test_fsync
need "$pg_test_fsync" fio /usr/bin/time autoconf fsfreeze sfdisk partx

# device_total FIELD: from the counters of the disk under ./mnt.
device_total() {
    awk -v field="$1" '{ print $field }' "/sys/dev/block/$(mountpoint -d mnt)/stat"
}

# count_flushes [OPTION]...: one run, with its report in $out and its flushes in $flushes.
count_flushes() {
    flushes=$(device_total 16)
    probe -- mnt "$@"
    flushes=$(($(device_total 16) - flushes))
}

# against_peer NAME TIMES-QUICKER
against_peer() {
    ours=$(median_seconds 9 "$walprobe" mnt)
    theirs=$(seconds "$pg_test_fsync" -f mnt/peer)
    target "$1: $(calc "$ours") s, $(calc "$theirs / $ours") times quicker than pg_test_fsync's $(calc "$theirs") s" "$theirs / $ours >= $2"
    checks=$(median_seconds 9 "$walprobe" mnt --no-timing)
    # A quick run takes no spare rounds: it stops as soon as the verdicts and choices are settled.
    count_flushes --effort=quick
    least=$flushes
    count_flushes
    whole=$(json .elapsed_s)
    spent() {
        calc "$(json "[.timings[] | select($1) | .samples * .p50_us * (if .workload == \"mixed\" then 3 else 1 end)] | add") / 1e6"
    }
    commit=$(json '.timings[] | select(.method == "fdatasync" and .workload == "commit") | .p50_us / 1e6')
    echo "# one run of $whole s: checks $(calc "$checks") s, sync race $(spent '.choice == "sync_method"') s," \
        "creating segments $(spent '.workload == "create"') s," \
        "segment race $(spent '.choice == "prealloc_method" and .workload != "create"') s"
    echo "# at $(calc "$commit * 1000") ms a commit, its $flushes flushes are $(calc "100 * $flushes * $commit / $whole")% of the run," \
        "and the $least needed are $(calc "100 * $least * $commit / $whole")%"
}

# Each doubling binds all the mounts so far again.
add_mounts() {
    mkdir -p many && mount -t tmpfs many many
    for doubling in $(seq 10); do mkdir many/"$doubling" && mount --rbind many many/"$doubling"; done
    [ "$(wc -l </proc/self/mountinfo)" -ge 1000 ]
}

remove_mounts() {
    umount -l many
}

# Partitions of four loop devices: they go when those are detached, and leave the machine as it was.
add_devices() {
    [ -f ram/parted.img ] || {
        truncate -s 300M ram/parted.img
        { printf 'label: gpt\ntable-length: 250\n' && seq -f 'start=%gMiB, size=1MiB' 250; } | sfdisk -q ram/parted.img
    }
    for _ in 1 2 3 4; do
        parted=$(losetup --find --show --partscan --read-only ram/parted.img)
        [ -e "/sys/class/block/${parted##*/}p250" ] || partx --add "$parted"
    done
    [ "$(wc -l </proc/diskstats)" -ge 1000 ]
}

remove_devices() {
    losetup --associated ram/parted.img --noheadings --output NAME | xargs -r losetup --detach
    wait_for sh -c "! grep -q 'loop[0-9]*p250 ' /proc/diskstats"
}

# check_time PLACE: the median time of --no-timing there.
check_time() {
    case $1 in
    ext4) median_seconds 5 "$walprobe" mnt --no-timing ;;
    overlay) median_seconds 5 "$walprobe" merged --no-timing ;;
    no-sysfs) mount -t tmpfs none /sys && check_time ext4 && umount /sys ;;
    esac
}

# On the overlay and without sysfs, the disk must be searched for in /proc/diskstats. The plain host
# and the large ones take turns, and the worst turn is held against the target.
on_large_hosts() {
    places='ext4 overlay no-sysfs'
    hidden_overlay mnt/layers
    on_exit remove_devices
    for _ in 1 2 3 4 5; do
        for things in plain devices mounts; do
            [ $things = plain ] || add_$things || { fail "1,000 $things" "they could not be made" && return; }
            for place in $places; do check_time "$place" >>"$things-$place"; done
            [ $things = plain ] || { probe -- merged --no-timing && sync_verdicts >>"$things-verdicts" && remove_$things; }
        done
    done
    for things in devices mounts; do
        is "1,000 $things: the hidden disk is still found" "$(sort -u $things-verdicts)" real/seen
        for place in $places; do
            paste "$things-$place" "plain-$place" | awk '{ printf "%.2f\n", $1 / $2 }' | sort -g >ratios
            figure="1,000 $things, $place: $(median <ratios) times the plain $(calc "$(median <"plain-$place")") s ($(head -n 1 ratios) to $(tail -n 1 ratios))"
            case $things,$place in
            # Every count then comes from /proc/diskstats, which the kernel writes out for all devices.
            devices,no-sysfs) echo "# $figure, with no target" ;;
            *) target "$figure" "$(tail -n 1 ratios) <= 2" ;;
            esac
        done
    done
}

# added_by_configure TURNS [OPTION]...: the median of what ./mnt/with takes more than ./mnt/without.
added_by_configure() {
    turns=$1
    shift
    for _ in $(seq "$turns"); do
        calc "$(seconds in_directory mnt/with ./configure "$@") - $(seconds in_directory mnt/without ./configure)" && echo
    done | median
}

loop_mount ext4
on_large_hosts
clear_lab

loop_mount ext4
against_peer "loop ext4" 500
target "--no-timing: $(calc "$checks") s" "$checks < 0.25"

# By turns, since a run takes more spare rounds whenever the disk is quicker.
for _ in $(seq 21); do
    for segment in 16M 160M; do
        sectors=$(device_total 7)
        /usr/bin/time -f %M -a -o "memory-$segment" "$walprobe" mnt --segment-size=$segment --format=json |
            jq '.bytes_written / 1048576' >>"written-$segment"
        calc "($(device_total 7) - $sectors) / 2048" >>"device-$segment" && echo >>"device-$segment"
    done
done
for segment in 16M 160M; do
    written=$(median <written-$segment) memory=$(calc "$(median <memory-$segment) / 1024")
    target "a $segment segment: $(calc "$written") MiB written, $(median <device-$segment) MiB at the disk; $memory MiB of memory" \
        "$written <= 64 && $memory <= 8 && $written <= 1.1 * $(median <written-16M)"
done

make_plain_host mnt/with WALPROBE_CHECK
make_plain_host mnt/without AC_PROG_CC
added=$(added_by_configure 9)
target "added to a host's configure: $added s" "$added <= 0.6"
added=$(added_by_configure 21 --disable-wal-probe)
target "and when nothing is measured: $added s" "$added < 0.1"

cp -R mnt/with host
on_exit "fsfreeze --unfreeze mnt 2>/dev/null"
fsfreeze --freeze mnt
overrun=$(calc "$(seconds "$walprobe" mnt --max-time=1) - 1")
whole=$(calc "$(seconds in_directory host ./configure --with-wal-probe-dir="$work/mnt" --with-wal-probe-time=1) - 1")
target "frozen: past the time limit by $overrun s, and a whole configure by $whole s" "$overrun <= 2 && $whole <= 2"
fsfreeze --unfreeze mnt
wait_for is_unused mnt
clear_lab

mount_slow_disk
against_peer "8 ms disk" 40
dd if=/dev/zero of=mnt/job bs=256k count=64 conv=fsync status=none
fio --name=commit --filename=mnt/job --size=16m --bs=8k --rw=write --ioengine=psync --fdatasync=1 --refill_buffers \
    --number_ios=400 --output-format=json >fio.json
theirs=$(jq '.jobs[0].write | .runtime / .total_ios' fio.json)
target "a commit: $(calc "$commit * 1000") ms, and fio's $(calc "$theirs") ms ($(calc "100 * ($commit * 1000 / $theirs - 1)")%)" \
    "($commit * 1000 / $theirs - 1) ^ 2 <= 0.05 ^ 2"
finish
