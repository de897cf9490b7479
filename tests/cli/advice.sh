#!/bin/sh
# What a person is told: one screen, about the right disk, with settings that are safe to paste.
. "$SRC/tests/tap.sh"
need "$walprobe" jq
need_disk
enter_work "$BUILD"

# fits NAME COMMAND...
fits() {
    name=$1
    shift
    is "$name fits one screen" "$("$@" 2>/dev/null | awk 'length > 80 { wide++ } END { print (NR > 4 && NR <= 24), wide + 0 }')" "1 0"
}
for log in postgresql innodb mysql sqlite-wal rocksdb redis-aof etcd; do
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
live "RocksDB 7.8" "" --log=rocksdb --prealloc-method=recycle --engine-version=7.8
live "RocksDB 9.3, whose file may not repeat a section" "recycle_log_file_num=4" --log=rocksdb --prealloc-method=recycle --engine-version=9.3
live "a default is commented out" "" --log=postgresql
live "PostgreSQL 17.8" "file_extend_method = write_zeros" --log=postgresql --extend-method=write_zeros --engine-version=17.8
live "PostgreSQL 17, of any minor release" "" --log=postgresql --extend-method=write_zeros --engine-version=17
has "is told which has the setting" "$("$walprobe" --no-probe --format=conf --log=postgresql --extend-method=write_zeros --engine-version=17)" 17.8
live "PostgreSQL 17.7" "" --log=postgresql --extend-method=write_zeros --engine-version=17.7
live "MySQL" "[mysqld];innodb_use_fdatasync = OFF" --log=mysql --sync-method=fsync
live "MySQL 8.0" "[mysqld];innodb_use_fdatasync = ON" --log=mysql --sync-method=fdatasync --engine-version=8.0.33
live "MySQL has no O_DSYNC" "" --log=mysql --sync-method=open_datasync
# first_line_for RELEASE: of MySQL, without any doubt that this machine's ext4 may cast on a binary log.
first_line_for() {
    "$walprobe" --no-timing --log=mysql --engine-version="$1" --format=json | jq 'del(.system.unsafe_growth)' |
        "$walprobe" show - | head -n 1
}
has "MySQL 8.0 is judged by its fsync" "$(first_line_for 8.0.33)" " fsync"
has "Redis's third setting is named" "$("$walprobe" --no-timing --log=redis-aof)" "no-appendfsync-on-rewrite"

# understood NAME VERSION WANTED
understood() {
    is "--log=$1, $2" "$("$walprobe" --no-timing --format=json --log="$1" --engine-version="$2" | jq -r '.settings | .log + " " + .engine_version')" "$3"
}
understood postgres 'postgres (PostgreSQL) 16.14' "postgresql 16.14"
understood PostgreSQL 18beta1 "postgresql 18"
understood mariadb '10.11.6-MariaDB-0+deb12u1' "innodb 10.11.6"
understood MariaDB 'mariadb  Ver 15.1 Distrib 10.11.19-MariaDB, for debian-linux-gnu (x86_64)' "innodb 10.11.19"
understood mysql '/opt/mysql80/bin/mysqld  Ver 8.0.33 for Linux on x86_64' "mysql 8.0.33"
understood valkey 'Valkey server v=8.1.1 sha=00000000:0 bits=64' "redis-aof 8.1.1"
understood sqlite '3.40.1 2022-12-28 14:03:47' "sqlite-wal 3.40.1"
understood etcd 'etcd Version: 3.4.23' "etcd 3.4.23"
refuses "a release of MySQL for MariaDB" "has no release 8.4; for MySQL, give --log=mysql" "$walprobe" --log=innodb --engine-version=8.4
refuses "even where the number would do" "--log=mariadb" "$walprobe" --engine-version=10.3.39-MariaDB --log=mysql
refuses "a mistyped engine" "did you mean postgresql?" "$walprobe" --log=postgress
has "MySQL 5.7, as its client prints it" "$(first_line_for 'mysql  Ver 14.14 Distrib 5.7.44, for Linux')" " fsync"
refuses "a release between two of PostgreSQL's" "has no release 8.7" "$walprobe" --log=postgresql --engine-version=8.7
refuses "and the other way round" "--log=mariadb" "$walprobe" --engine-version=10.11 --log=mysql
jq '.settings.log = "sqlite-wal"' "$SRC/tests/fixtures/format-1.json" >sqlite.json
refuses "for a stored report too" "SQLite has no release 18" "$walprobe" show sqlite.json --engine-version=18
refuses "an engine in place of its release" "give --log=postgresql" "$walprobe" --engine=postgres
refuses "a comma in a release" "'10,11'" "$walprobe" --engine-version=10,11

# speed EDIT: the line on speed, of a report whose commits take 8 to 12.5 ms.
speed() {
    jq ".timings[] |= (.p25_us = 8000 | .p50_us = 10000 | .p75_us = 12500 | .samples = 50 | del(.creation_us)) | $1" "$SRC/tests/fixtures/format-1.json" |
        "$walprobe" show - | tr -s '\n ' '  '
}
has "with no engine, the speed says what it counts" "$(speed .)" "About 100 commits a second from one client, counting one sync to a commit;"
has "with one, it is of transactions" "$(speed '.settings.log = "postgresql"')" "About 100 commits a second from one client; each"
has "but not if its second file was not timed" "$(speed '.settings.log = "mysql"')" "counting one sync"
has "few samples show their range" "$(speed '.timings[].samples = 5')" "About 80 to 125 commits"
refuses "a release that is none" "--engine-version 'new'" "$walprobe" --log=etcd --engine-version=new
finish
