#!/bin/sh
# Is the choice right? Runs PostgreSQL with every sync method on zero-filled and fallocated segments,
# and holds walprobe's choices and two simpler rules against the best. Only the log is on the rig.
. "$SRC/tests/bench/bench.sh"
. "$SRC/tests/lab/postgres.sh"
need mkfs.xfs mkfs.btrfs fallocate
data=$results/server.tsv
: >"$data"

# A server takes a future segment that already exists, so the next one is made here. Prints the seconds.
make_next_segment() {
    segment=mnt/wal/$(sql "SELECT pg_walfile_name(pg_current_wal_insert_lsn() + 16777216)")
    rm -f "$segment" && sync -f mnt
    case $1 in
    write_zeros) seconds dd if=/dev/zero of="$segment" bs=256k count=64 conv=fsync ;;
    posix_fallocate) seconds sh -c "fallocate -l 16M $segment && sync $segment" ;;
    esac
    chown postgres "$segment"
}

use_sync_method() {
    sql "ALTER SYSTEM SET wal_sync_method = $1"
    sql "SELECT pg_reload_conf()" >/dev/null
}

# measure LOAD TRANSACTIONS: records transactions a second, with their share of creating the segment.
measure() {
    start=$(sql "SELECT pg_current_wal_insert_lsn()")
    rate=$("$pg_bin/pgbench" -n -t "$2" -f "$1.sql" | sed -n 's/^tps = \([0-9.]*\).*/\1/p')
    share=$(sql "SELECT (pg_current_wal_insert_lsn() - '$start') / 16777216")
    printf '%s\t%s\trun\t%s+%s\t%s\n' "$rig" "$1" "$sync" "$prealloc" "$(awk "BEGIN { print $2 / ($2 / $rate + $share * $creation) }")" >>"$data"
}

# A setting that ran the insert five times slower than the best is not run on it again.
is_hopeless() {
    awk -F '\t' -v rig="$rig" -v setting="$sync+$prealloc" '$1 == rig && $2 == "insert" && $3 == "run" {
        if ($5 > best) best = $5; if ($4 == setting) ours = $5 } END { exit !(ours > 0 && 5 * ours < best) }' "$data"
}

# note_rule LOAD RULE SETTING
note_rule() {
    printf '%s\t%s\t%s\t%s\n' "$rig" "$@" >>"$data"
}

# note_choices RULE LOADS OPTION [VARIABLE=VALUE]...: five runs, of which the worst will count.
note_choices() {
    rule=$1 loads=$2 option=$3
    shift 3
    for _ in 1 2 3 4 5; do
        run env "$@" "$walprobe" --format=json "$option" mnt
        for load in $loads; do
            note_rule "$load" "$rule" "$(json '.choices | .sync_method.value + "+" + .prealloc_method.value')"
        done
    done
}

note_rules() {
    note_choices matching "small 6kB" --workload=commit "$@"
    note_choices matching insert --workload=bulk "$@"
    note_choices unnamed "small 6kB insert" --effort=normal "$@"
    top_row=$(env "$@" "$pg_bin/pg_test_fsync" -s 1 -f mnt/peer | awk '/ops\/sec/ && $2 > best { best = $2; name = $1 }
        /two 8kB/ { print name; exit }')
    for load in small 6kB insert; do
        note_rule $load platform fdatasync+write_zeros
        note_rule $load exists open_datasync+posix_fallocate
        note_rule $load top-row "$top_row+write_zeros"
    done
}

# try_setting COMMITS: $sync and $prealloc on a new segment; with 0, the insert alone.
try_setting() {
    [ "$1" -gt 0 ] || ! is_hopeless || return 0
    use_sync_method fdatasync
    sql "TRUNCATE t"
    creation=$(make_next_segment "$prealloc")
    sql "SELECT pg_switch_wal()" >/dev/null
    use_sync_method "$sync"
    [ "$1" -eq 0 ] || measure small "$1"
    [ "$1" -eq 0 ] || measure 6kB "$1"
    is_hopeless || measure insert 1
}

# run_rig NAME ROUNDS EVERY COMMITS [VARIABLE=VALUE]...: on ./mnt. An insert is one short transaction,
# and varies far more than a run of commits, so those are in every EVERYth round only.
run_rig() {
    rig=$1 rounds=$2 every=$3 commits=$4
    shift 4
    note_rules "$@"
    make_cluster ram/data --waldir="$work/mnt/wal"
    start_server ram/data "-c wal_buffers=64kB -c wal_recycle=off -c autovacuum=off -c checkpoint_timeout=1d -c max_wal_size=10GB" "$@"
    sql "CREATE TABLE t (n int, pad text); ALTER TABLE t ALTER pad SET STORAGE PLAIN"
    for round in $(seq "$rounds"); do
        # Shuffled, since the first to run after a checkpoint does more work.
        for setting in $(printf '%s+write_zeros\n%s+posix_fallocate\n' fdatasync fdatasync fsync fsync \
            open_datasync open_datasync open_sync open_sync | shuf); do
            sync=${setting%+*} prealloc=${setting#*+}
            try_setting $((round % every == 0 ? commits : 0))
        done
        use_sync_method fdatasync
        sql CHECKPOINT
    done
    clear_lab
    rm -rf ram/data
}

echo "INSERT INTO t VALUES (1, repeat('x', 50));" >small.sql
echo "INSERT INTO t VALUES (1, repeat('x', 6000));" >6kB.sql
echo "INSERT INTO t SELECT generate_series(1, 100000);" >insert.sql
# walprobe takes at most half of the free space, and on btrfs every rewrite takes more.
IMAGE_SIZE=2G
for type in ext4 xfs btrfs; do
    loop_mount $type
    run_rig $type 64 4 500
done
mount_slow_disk
run_rig "8 ms disk" 24 4 40
lab_mount ext4
disk mib_per_s=40
run_rig "40 MiB/s disk" 8 1 300
loop_mount ext4
run_rig "slow fsync" 36 6 10 LD_PRELOAD="$tools/preload.so" PRELOAD_DELAY=30000

jq -rRs -f "$SRC/tests/bench/server.jq" "$data" >judged
sed -n 's/^|/# |/p' judged
grep -v '^|' judged >targets
while IFS=';' read -r words condition; do
    target "$words" "$condition"
done <targets
finish
