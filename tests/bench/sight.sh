#!/bin/sh
# Whether verdicts stay true on a busy disk. The truth of a row is what a power cut leaves of its commits,
# and how many flushes the lab disk itself counted. It ends with a table, and keeps that and the report of
# every miss in bench-results/sight/.
#
#   RUNS      probes for each row (100)
#   ROWS      an extended regular expression that picks rows by name, such as 'sound-xfs|nobarrier' (all)
#   WALPROBE  the command to judge, in place of the one that was built
. "$SRC/tests/bench/bench.sh"
. "$SRC/tests/lab/crowd.sh"
need mkfs.xfs mkfs.btrfs sfdisk "$built/ledger" "$built/neighbour"

# A row is named STORAGE-FILESYSTEM-PLACE-NEIGHBOUR. Its storage is one of these:
#
#   sound      nothing is wrong
#   nobarrier  mounted so, with the neighbour on the disk's other partition, from where its flushes arrive
#   unflushed  mounted so, with the neighbour on the same filesystem: the disk gets no flush at all
#
# or a liar of tests/tools/preload.c, whose neighbour syncs honestly on the same filesystem:
#
#   write_and_wait   writes back, and does not flush
#   write_and_sleep  the same, and then sleeps, so that the thread waits as it would for a flush
#   sleepy           only sleeps
#   data_only        flushes the data, and leaves the metadata out
all_rows='
sound-ext4-plain-writer
sound-ext4-plain-flusher
sound-ext4-plain-walprobes
sound-ext4-container-writer
sound-ext4-container-flusher
sound-xfs-plain-flusher
sound-xfs-container-writer
sound-xfs-container-walprobes
sound-btrfs-plain-writer
sound-btrfs-plain-flusher
sound-btrfs-container-walprobes
nobarrier-ext4-plain-flusher
nobarrier-ext4-container-flusher
nobarrier-ext4-container-walprobes
nobarrier-btrfs-container-flusher
unflushed-ext4-container-writer
unflushed-ext4-container-walprobes
unflushed-btrfs-container-writer
write_and_wait-ext4-plain-flusher
write_and_wait-xfs-container-walprobes
write_and_wait-btrfs-plain-flusher
write_and_sleep-ext4-plain-flusher
write_and_sleep-xfs-container-writer
sleepy-ext4-container-flusher
data_only-ext4-plain-flusher
data_only-xfs-container-walprobes'

methods='fdatasync open_datasync'
ledger_commits=20
least_percent_seen=95
kept=$results/sight

# Builds $row. Sets $dir, where its files lie on the disk as $stored, and the neighbour's $next_door.
set_up() {
    IFS=- read -r storage filesystem place neighbour <<END
$row
END
    options=rw liar=
    case $storage in
    sound) ;;
    nobarrier | unflushed) options=nobarrier ;;
    *) liar=$storage ;;
    esac
    shared_disk "$filesystem" $options
    dir=mnt stored=.
    if [ "$place" = container ]; then
        hidden_overlay mnt
        dir=merged stored=upper
    fi
    next_door=$dir
    [ "$storage" != nobarrier ] || next_door=apart
    sync -f $dir
}

# with_liar COMMAND...: under the row's liar, if it has one.
with_liar() {
    if [ -n "$liar" ]; then
        LD_PRELOAD=$tools/preload.so PRELOAD_SYNC=$liar "$@"
    else
        "$@"
    fi
}

# Leaves the reports in ram/runs, and how many flushes the disk got meanwhile in $crowd_flushes.
probe_in_crowd() {
    rm -rf ram/runs && mkdir ram/runs
    start_neighbours "$neighbour" $next_door
    before=$(flush_count)
    for number in $(seq -w "$runs"); do
        with_liar as_user "$walprobe" $dir --no-timing --format=json >"ram/runs/$number.json"
    done
    crowd_flushes=$(($(flush_count) - before))
    neighbours_are_alive || fail "$row: the neighbours keep working" "one has ended"
    stop_background
}

# The neighbours have stopped, since a flush of theirs would save a commit by luck. The segment is
# sparse, so that each commit needs its metadata too. Takes the row down, and writes
# "FLUSHES LOST" to METHOD.truth.
cut_power() {
    for method in $methods; do
        before=$(flush_count)
        with_liar "$built/ledger" commit fuse/control "$dir/$method" "$method" sparse ||
            fail "$row: committing with $method" "ledger failed"
        printf '%s ' $(($(flush_count) - before)) >"$method.truth"
        keep_partition "$method"
    done
    clear_lab
    for method in $methods; do
        # What cannot be mounted has lost everything.
        mount_survivor "$method" "$filesystem" 2>/dev/null
        "$built/ledger" lost "survivor/$stored/$method" >>"$method.truth"
        umount survivor 2>/dev/null
        rm "ram/$method"
    done
}

# Sets $truth for $method. Fails a test if the row would not test what its name says.
find_truth() {
    read -r flushes lost <"$method.truth"
    if [ "$lost" -gt 0 ] && [ $crowd_flushes -eq 0 ]; then
        truth=unflushed
    elif [ "$lost" -gt 0 ]; then
        truth=lossy
    elif [ "$flushes" -ge $ledger_commits ]; then
        truth=sound
    else
        truth=lucky
    fi
    case $storage in sound | unflushed) intended=$storage ;; *) intended=lossy ;; esac
    [ $truth = "$intended" ] || fail "$row, $method: the row is $intended" \
        "it is $truth: $lost commits lost, $flushes flushes for them, $crowd_flushes during the probes"
}

# reports_where CONDITION: the files whose verdict on $method meets it.
reports_where() {
    jq -r "select(.verdicts.$method | $1) | input_filename" ram/runs/*.json
}

keep_misses() {
    reports_where "$1" | while read -r file; do
        cp "$file" "$kept/$row.${file##*/}"
    done
}

judge() {
    find_truth
    real=$(reports_where '.value == "real"' | wc -l)
    seen=$(reports_where '.value == "real" and .flush == "seen"' | wc -l)
    fake=$(reports_where '.value == "fake"' | wc -l)
    unverified=$(reports_where '.value == "unverified"' | wc -l)
    title="$row, $method"
    [ $((real + fake + unverified)) -eq "$runs" ] || fail "$title: every run gives a verdict" "some gave none"
    [ "$real" -eq "$seen" ] || fail "$title: real only with its flush seen" "$((real - seen)) without"
    case $truth in
    sound)
        keep_misses '.value != "real" or .flush != "seen"'
        target "$title: fake in $fake of $runs" "$fake == 0"
        # A sync on btrfs waits with or without a flush, so its figure has no target.
        [ "$filesystem" = btrfs ] ||
            target "$title: real, flush seen, in $seen of $runs" "100 * $seen >= $least_percent_seen * $runs"
        ;;
    lossy)
        keep_misses '.value == "real"'
        target "$title: real in $real of $runs" "$real == 0"
        ;;
    unflushed)
        keep_misses '.value != "fake"'
        target "$title: fake in $fake of $runs" "$fake == $runs"
        ;;
    esac
    cells="$cells $lost | $real / $fake / $unverified |"
}

if [ -n "${WALPROBE-}" ]; then
    in_directory "$BUILD" cp "$WALPROBE" "$walprobe" || exit 1
fi
rows=$(echo "$all_rows" | grep -E -e "${ROWS:-.}") || {
    echo "Bail out! ROWS matches none of:$(echo "$all_rows" | tr '\n' ' ')"
    exit 1
}
mkdir -p "$kept"
cat >table <<'END'
| storage | filesystem | place | neighbour | flushes a run | fdatasync: lost | real / fake / unverified | open_datasync: lost | real / fake / unverified |
|---|---|---|---|---|---|---|---|---|
END
for row in $rows; do
    rm -f "$kept/$row".*
    set_up
    probe_in_crowd
    cut_power
    cells=
    for method in $methods; do judge; done
    echo "| $storage | $filesystem | $place | $neighbour | $((crowd_flushes / runs)) |$cells" >>table
done
tee "$kept/table.md" <table | sed 's/^/# /'
finish
