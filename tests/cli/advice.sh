#!/bin/sh
# What a person is told: one screen, about the right disk, with settings that are safe to paste.
. "$SRC/tests/tap.sh"
need "$walprobe" jq
enter_work "$BUILD"

# fits NAME COMMAND...
fits() {
    name=$1
    shift
    is "$name fits one screen" "$("$@" 2>/dev/null | awk 'length > 80 { wide++ } END { print (NR > 4 && NR <= 24), wide + 0 }')" "1 0"
}
for log in postgresql innodb sqlite-wal rocksdb redis-aof etcd; do
    fits "$log" "$walprobe" --log=$log --effort=quick --max-time=2
done
fits "a fake sync" preloaded PRELOAD_SYNC=stub "$walprobe" --log=postgresql
fits "a stored report" "$walprobe" show "$SRC/tests/fixtures/format-1.json"
"$walprobe" --prealloc-method=none --sync-method=fdatasync --effort=quick --duration=0.1 >pinned.txt
check "a speed that is not the defaults' names its methods" grep '^Speed:   Using none: [0-9]' pinned.txt

# pasted OPTION...: the arguments that a shell gets from each command that the report suggests.
pasted() {
    "$walprobe" --effort=quick --format=json "$@" | jq '.system.directory = "/srv/databases/a-cluster-with-a-long-name/main"' >long.json
    "$walprobe" show long.json | sed -n 's/^           \(walprobe\)\{0,1\}/ \1/p' | sed 's/^ walprobe/echo/' | sh
}
is "a long command can be pasted, and pins the report's methods" \
    "$(pasted --log=postgresql --sync-method=open_datasync --prealloc-method=write_zeros --write-method=buffered | sed 1q)" \
    "cut-write --log=postgresql --sync-method=open_datasync --prealloc-method=write_zeros --write-method=buffered /srv/databases/a-cluster-with-a-long-name/main"
has "direct writes too" "$(pasted --log=etcd --direct | sed 1q)" " --direct /srv/"
jq '.warnings = [range(12) | "one of many"] | .notes = []' "$SRC/tests/fixtures/format-1.json" >crowded.json
"$walprobe" show crowded.json >crowded.txt
is "on a full screen, a suggestion gives way to warnings" "$(grep -c '^Warning' crowded.txt) $(grep -c -e --clients crowded.txt)" "12 0"

mkdir data elsewhere
ln -s ../elsewhere data/pg_wal
run "$walprobe" data --log=postgresql --no-timing --format=json
is "a data directory is followed to its log" "$(json '.system | .directory, .followed_from' | sed 's|.*/||' | xargs)" "elsewhere data"
rmdir elsewhere
run "$walprobe" data --log=postgresql --no-timing
is "and is not probed in place of a log that is gone" "$((status >= 2))" 1
rm -r data

# live NAME WANTED OPTION...: the lines of a conf that are in force.
live() {
    name=$1 wanted=$2
    shift 2
    is "$name" "$("$walprobe" --no-timing --format=conf "$@" | grep -v '^#\|^$' | paste -s -d ';' -)" "$wanted"
}
postgresql='--log=postgresql --sync-method=open_sync --write-method=direct --extend-method=write_zeros'
# shellcheck disable=SC2086
{
    live "any PostgreSQL" "wal_sync_method = open_sync" $postgresql
    live "PostgreSQL 15" "wal_sync_method = open_sync" $postgresql --engine-version=15
    live "PostgreSQL 18.2, and no developer's setting" "wal_sync_method = open_sync;file_extend_method = write_zeros" $postgresql --engine-version=18.2
}
live "any MariaDB" "[mariadb]" --log=innodb --sync-method=open_datasync
live "MariaDB 10.11" "[mariadb];innodb_flush_method = O_DSYNC" --log=innodb --sync-method=open_datasync --engine-version=10.11
live "MariaDB 11.4" "[mariadb];innodb_log_file_write_through = ON" --log=innodb --sync-method=open_datasync --engine-version=11.4
live "RocksDB 7.8" "[DBOptions];use_fsync=false" --log=rocksdb --prealloc-method=recycle --engine-version=7.8
live "RocksDB 9.3" "[DBOptions];use_fsync=false;recycle_log_file_num=4" --log=rocksdb --prealloc-method=recycle --engine-version=9.3
refuses "a release that is none" "--engine-version 'new'" "$walprobe" --log=etcd --engine-version=new
finish
