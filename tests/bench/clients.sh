#!/bin/sh
# What clients get on the 8 ms disk, where the log is the bottleneck: our commits a second against the
# engines' own, and our 99th percentile during checkpoints against pgbench's. engines.sh says how to
# install the engines; this also takes MySQL from MYSQL_BIN, etcd with curl, and LMDB from PYTHON.
# ENGINES picks some.
# shellcheck disable=SC2034,SC2154
. "$SRC/tests/bench/bench.sh"
IMAGE_SIZE=1G mount_slow_disk
mkdir -m 1777 ram/case
rig=8ms sync=fdatasync prealloc=recycle variant=''

# against ENGINE CLIENTS ITS-RATE [OPTION]: with the methods that the engine has by default.
against() {
    # shellcheck disable=SC2046
    ours=$("$walprobe" mnt $(describe_log "$1") ${4:+"$4"} --sync-method=fdatasync --effort=quick --clients="$2" --duration=2 --format=json | jq .latency.commits_per_s)
    target "$1, $2 clients: we predict $(calc "$ours") commits a second, and it makes $(calc "$3")" "($ours / $3 - 1) ^ 2 <= $margin ^ 2"
}

is_picked() {
    case " ${ENGINES:-$1} " in *" $1 "*) ;; *) return 1 ;; esac
}

# crowd_rate COUNT COMMAND...: each of $clients runs COMMAND COUNT at once. Sets $rate.
crowd_rate() {
    crowd_count=$1 crowd='' crowd_began=$(date +%s.%N)
    shift
    for _ in $(seq "$clients"); do
        "$@" "$crowd_count" >/dev/null &
        crowd="$crowd $!"
    done
    for member in $crowd; do wait "$member" || fail "a client commits" "$*"; done
    rate=$(awk "BEGIN { print $clients * $crowd_count / ($(date +%s.%N) - $crowd_began) }")
}

# each_crowd ENGINE WRITE-METHOD [OPTION]
each_crowd() {
    is_picked "$1" || return 0
    # shellcheck disable=SC2317
    make_template() { :; }
    # shellcheck disable=SC2317
    describe_log() { echo "--log=$1"; }
    # shellcheck source=/dev/null
    . "$SRC/tests/bench/engines/$1.sh"
    make_template
    write=$2 clients=1
    time_commits 5 >/dev/null 2>&1
    for clients in $crowds; do
        time_commits 120
        against "$1" "$clients" "$rate" ${3:+"$3"}
    done
    stop_background
}

crowds='1 8' margin=0.25
each_crowd mysql buffered
each_crowd sqlite-wal buffered
each_crowd redis-aof buffered
each_crowd etcd buffered
each_crowd lmdb buffered
crowds='1 8 64' margin=0.2
each_crowd postgresql buffered
each_crowd innodb direct
prealloc=none
each_crowd rocksdb buffered --prealloc-method=none
clear_lab
is_picked postgresql || { finish; exit; }

# A table of 100 MiB is dirtied in the server's memory. Its checkpoint falls within the run.
IMAGE_SIZE=1G lab_mount ext4
PGPORT=5432
make_cluster mnt/data
start_server mnt/data '-c shared_buffers=512MB -c autovacuum=off -c bgwriter_lru_maxpages=0'
sql 'CREATE TABLE t (pad text)'
sql "CREATE TABLE dirt (pad text)"
sql "INSERT INTO dirt SELECT repeat('x', 990) FROM generate_series(1, 8 * 12800)"
disk flush_us=8000 mib_per_s=100
(sleep 2 && sql CHECKPOINT) &
"$pg_bin/pgbench" -n -M prepared -c 8 -R 100 -T 6 -l --log-prefix=ram/times -f insert.sql >/dev/null
wait $!
theirs=$(cut -d ' ' -f 3 ram/times.* | sort -n | awk '{ time[NR] = $1 } END { print time[int(NR * 0.99)] / 1000 }')
stop_server mnt/data immediate
rm -r mnt/data
ours=$("$walprobe" mnt --log=postgresql --effort=quick --clients=8 --rate=100 --checkpoint=100M --duration=6 --format=json | jq '.latency.p99_us / 1000')
target "the p99 during a checkpoint of 100 MiB: ours $(calc "$ours") ms, pgbench's $(calc "$theirs") ms" "$ours <= 2 * $theirs && $theirs <= 2 * $ours"
finish
