#!/bin/sh
# Is our advice safe to paste? Starts real engines with what --format=conf prints, and reads from their
# traces that the method changed and that they still sync. The same traces, and those with syncing switched
# off, go to "walprobe learn". engines.sh says how to install the engines; this also needs strace and etcd.
#
#   PG_BINS           the programs of one or more releases of PostgreSQL
#   MARIADB_SERVERS   one or more releases of mariadbd
#   ROCKSDB_PREFIXES  where one or more releases of RocksDB are installed
# shellcheck disable=SC2154
. "$SRC/tests/bench/bench.sh"
. "$SRC/tests/lab/postgres.sh"
need strace mariadbd sqlite3 redis-server etcd etcdctl
loop_mount ext4
trace=$work/socket/trace
calls=openat,write,pwrite64,writev,pwritev,lseek,fsync,fdatasync,fallocate,ftruncate,rename,renameat,unlink,fcntl,close,sendto,exit_group
strace="strace -f -y --seccomp-bpf -e trace=$calls -o $trace"

advise() {
    "$walprobe" mnt --no-timing --format=conf "$@"
}

# learns NAME PART: of its last trace, with no warning. The log's files are made again for each.
learns() {
    run "$walprobe" learn "$trace"
    has "$1: $2" "$out" "$2"
    case $3 in
    '') is "$1: no warning" "$(echo "$err" | grep warning)" "" ;;
    *) has "$1: $3" "$err" "$3" ;;
    esac
    rm -rf "$trace" mnt/db mnt/wal
}

# warns NAME LOG
warns() {
    check "$1: its log is never synced" sh -c "'$walprobe' learn '$trace' 2>&1 | grep \"$2[^']*' got [0-9]* writes that were never synced\""
    rm -rf "$trace" mnt/db mnt/wal
}

inserts() {
    echo 'CREATE TABLE t (n int);' && seq -f 'INSERT INTO t VALUES (%g);' 400
}

# Each of these runs its engine with the settings on standard input.
run_postgresql() {
    cp -a ram/cluster mnt/db && cat >>mnt/db/postgresql.conf
    # shellcheck disable=SC2086
    inserts | as_postgres $strace "$pg_bin/postgres" --single -D mnt/db postgres >/dev/null 2>&1
}

run_mariadb() {
    cat >my.cnf && cp -a ram/mariadb mnt/db
    # shellcheck disable=SC2086
    { echo 'CREATE DATABASE d;' && echo 'USE d;' && inserts | awk -v pause="${1-}" '1; pause && NR % 100 == 0 { print "DO SLEEP(1.1);" }'; } |
        $strace "$mariadbd" --defaults-file="$work/my.cnf" --user=root --datadir="$work/mnt/db" --bootstrap >/dev/null 2>&1
}

# shellcheck disable=SC2086
run_rocksdb() {
    $strace "$templates/rocksdb" mnt/db "$work/mnt/wal" 1 400 "$(grep '^[a-z]' | tr '\n' ';')" "$@" >/dev/null
}

# shellcheck disable=SC2086
run_sqlite() {
    mkdir mnt/db
    { echo 'PRAGMA journal_mode=WAL;' && cat && inserts; } | $strace sqlite3 mnt/db/db >/dev/null
}

# shellcheck disable=SC2086
run_redis() {
    mkdir mnt/db && cat >redis.conf
    $strace redis-server redis.conf --port 0 --unixsocket "$work/socket/redis" --dir mnt/db --appendonly yes >/dev/null &
    wait_for redis-cli -s socket/redis ping
    redis-cli -s socket/redis -r 400 set key value >/dev/null
    # SHUTDOWN would sync the log.
    kill -s KILL "$(redis-cli -s socket/redis info server | tr -d '\r' | sed -n 's/^process_id://p')"
    wait $! 2>/dev/null
}

# It listens on a network of its own.
# shellcheck disable=SC2016
run_etcd() {
    unshare --net sh -c 'busybox ip link set lo up; $0 etcd --data-dir=mnt/db "$@" &
        for key in $(seq 60); do ETCDCTL_API=3 etcdctl put $key value; done; kill $(pgrep -P $!); wait' "$strace" "$@" >/dev/null 2>&1
}

for pg_bin in ${PG_BINS:-$pg_bin}; do
    release=$("$pg_bin/postgres" --version | cut -d ' ' -f 3)
    rm -rf ram/cluster && make_cluster ram/cluster
    for version in '' --engine-version="$release"; do
        advise --log=postgresql --sync-method=open_datasync --prealloc-method=sparse --write-method=direct \
            --extend-method=write_zeros --tree-sync-method=syncfs ${version:+"$version"} | run_postgresql
        learns "PostgreSQL $release $version" --default-sync-method=open_datasync ''
    done
    echo 'fsync = off' | run_postgresql
    warns "PostgreSQL $release, fsync=off" pg_wal
done

mariadb-install-db --no-defaults --user=root --skip-test-db --datadir="$work/ram/mariadb" >/dev/null 2>&1
for mariadbd in ${MARIADB_SERVERS:-mariadbd}; do
    release=$("$mariadbd" --version | sed 's/.*Ver \([0-9.]*\).*/\1/')
    advise --log=innodb --sync-method=open_datasync | run_mariadb
    learns "MariaDB $release, not named" --default-sync-method=fdatasync ''
    advise --log=innodb --sync-method=open_datasync --engine-version="$release" | run_mariadb
    learns "MariaDB $release" --default-sync-method=open_datasync ''
    printf '[mariadb]\ninnodb_flush_log_at_trx_commit = 2\n' | run_mariadb with-pauses
    learns "MariaDB $release, syncing once a second" --default-sync-method=fdatasync 'is synced only once in'
done

for ROCKSDB_PREFIX in ${ROCKSDB_PREFIXES:-${ROCKSDB_PREFIX:-/usr}}; do
    rm -f "$templates/rocksdb"
    . "$SRC/tests/bench/engines/rocksdb.sh"
    make_template
    case $release in [0-8].* | 9.[012].*) segments=--default-sync-method=fsync ;; *) segments='--recycled --default-sync-method=fsync' ;; esac
    advise --log=rocksdb --sync-method=fsync --prealloc-method=recycle --engine-version="$release" | run_rocksdb
    learns "RocksDB $release" "$segments" ''
    run_rocksdb unsynced </dev/null
    warns "RocksDB $release, sync=false" .log
done

{ advise --log=sqlite-wal && echo 'PRAGMA synchronous=FULL;'; } | run_sqlite
learns SQLite --default-sync-method=fdatasync ''
echo 'PRAGMA synchronous=OFF;' | run_sqlite
warns "SQLite, synchronous=OFF" db-wal

{ advise --log=redis-aof && echo 'appendfsync always'; } | run_redis
learns Redis --default-sync-method=fdatasync ''
echo 'appendfsync no' | run_redis
warns "Redis, appendfsync no" .aof

# It makes its first segment in wal.tmp, renames that directory, and syncs only the one above.
run_etcd
learns etcd --default-sync-method=fdatasync 'its directory was never synced'
run_etcd --unsafe-no-fsync
warns "etcd, --unsafe-no-fsync" .wal
finish
