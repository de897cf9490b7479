#!/bin/sh
# The first line is about the method that the user runs, and the disk that their log is on.
. "$SRC/tests/tap.sh"
need "$walprobe" jq
enter_work "$BUILD"
sound=$SRC/tests/fixtures/format-1.json

# told EDIT [OPTION]...: the status of --expect=safe, and the first line.
told() {
    jq "$1" "$sound" >edited.json
    shift
    run "$walprobe" show edited.json --expect=safe "$@"
    echo "$status $(head -n 1 stdout)"
}
fake='{value: "fake", flush: "missing"}'
replaced='.choices.sync_method += {value: "fsync", origin: "measured"}'
is "a real default is safe" "$(told .)" "0 Commits are safe here, as far as the system can show: fdatasync is real."
is "a fake default is not, though another works" "$(told ".verdicts.fdatasync += $fake | $replaced")" \
    "1 Commits are NOT safe here: with fdatasync, a power cut loses them."
check "and the other is the cure" grep '^Cure: *Commit with fsync,' stdout
is "nor is one that fails" "$(told ".verdicts.fdatasync += {value: \"unverified\", error: \"EIO\"} | $replaced")" \
    "1 Commits are NOT safe here: fdatasync fails."
is "an unverified one cannot tell" "$(told ".verdicts.fdatasync.value = \"unverified\" | $replaced")" \
    "3 Cannot tell whether commits are safe here: fdatasync is unverified."
is "nor is a real one, where a new file's name can be lost" "$(told '.verdicts.directory_sync = {value: "fake", reason: "a stub"}')" \
    "1 Commits are NOT safe here: a power cut can lose a new log file's name."
check "which is the cause" grep '^Cause: *fsync of a directory: a stub' stdout
has "a pin is what the user runs" "$(told ".verdicts.fdatasync += $fake | $replaced | .choices.sync_method.origin = \"pinned\"")" "0 Commits are safe"
macos=".verdicts |= (.fsync_writethrough = .fsync | (.fsync, .open_datasync) += $fake) |
    .choices.sync_method |= ((.value, .default) = \"fsync_writethrough\")"
has "on macOS, PostgreSQL's own method is judged" "$(told "$macos | .settings.log = \"postgresql\"")" "1 Commits are NOT safe here: with open_datasync"
has "and etcd's" "$(told "$macos | .settings.log = \"etcd\"")" "0 Commits are safe"
told ".verdicts.fdatasync += $fake | $replaced" --format=tap --expect=fsync=real,safe >/dev/null
is "it is a test point" "$(grep '^1\.\.\|commits are safe' stdout | xargs)" "1..13 not ok 13 - commits are safe"
run "$walprobe" compare edited.json edited.json --expect=safe
is "compare holds the new side to it" "$status" 1
check "and passes a safe one" "$walprobe" compare "$sound" "$sound" --expect=safe
quick='.latency = {commits: 200, end_s: 1, mean_us: 9, p50_us: 9, p99_us: 9, max_us: 9, limit_us: 1000}'
limit_point() {
    jq "$quick | $1" "$sound" | "$walprobe" show - --format=tap | grep ' 13 - ' | sed 's/ 13 - .*limit//'
}
is "--max-p99 follows the first line" \
    "$(limit_point .), $(limit_point ".verdicts.fdatasync += $fake | $replaced"), $(limit_point '.log_search.result = "elsewhere"')" \
    "ok, not ok, ok # SKIP cannot tell"
apart="$quick | .latency += {clients: 8, group_commit: false}"
is "clients that sync for themselves are doubted on btrfs, and only there" \
    "$(told "$apart | .system.filesystem = \"btrfs\""), $(told "$apart" | cut -c 1)" \
    "3 Cannot tell whether commits are safe: btrfs can lose one if two syncs overlap., 0"
unsafe='.system.unsafe_growth = "inline_data"'
is "MySQL's binary log grows, whatever its redo log does" \
    "$(told "$unsafe | .settings.log = \"mysql\""), $(told "$unsafe | .settings.log = \"innodb\"" | cut -c 1)" \
    "3 Cannot tell whether commits are safe: this ext4 can lose a binary log., 0"
has "also if it was only found" "$(told "$unsafe | .log_search = {result: \"found\", binary_log: true}")" "3 Cannot tell"
check "and the cause is named" grep 'This ext4 has inline_data' stdout
refuses "a mistyped expectation" "or safe" "$walprobe" --expect=save
if [ -f "$tools/preload.so" ] && ! builds_in_memory; then
    run preloaded PRELOAD_SYNC=failing PRELOAD_ONLY=fdatasync "$walprobe" --log=postgresql --no-timing --expect=safe
    is "an engine whose own sync gives EIO" "$status $(head -n 1 stdout)" "1 Commits are NOT safe here: fdatasync fails."
else
    skip "an engine whose own sync gives EIO" "needs preload.so, and a disk"
fi

# No advice may rest on a sync that is fake.
told ".settings.log = \"postgresql\" | .verdicts[\"fdatasync\", \"fsync\", \"open_datasync\", \"open_sync\"] += $fake" >/dev/null
is "where every sync is fake, the text advises nothing" "$(grep -c '^Change\|^Check' stdout)" 0
is "nor does the JSON" "$("$walprobe" show edited.json --format=json | jq .advice)" null
is "nor the conf" "$("$walprobe" show edited.json --format=conf 2>/dev/null | grep -c wal_sync_method)" 0
told ".settings.log = \"postgresql\" | .verdicts.fsync += $fake | $replaced | .choices.sync_method.origin = \"pinned\"" --format=conf >/dev/null
is "a fake pin is not put in force" "$(grep wal_sync_method stdout)" "#wal_sync_method = fsync"
told ".settings.log = \"postgresql\" | $replaced | .log_search.result = \"elsewhere\"" --format=conf >/dev/null
is "nor is what won on another disk than the log's" "$(grep wal_sync_method stdout)" "#wal_sync_method = fsync"

# finds NAME WANTED ARGUMENT...: the result of the search, the engine, and the directory that was probed.
finds() {
    name=$1 wanted=$2
    shift 2
    run "$walprobe" --no-timing --format=json "$@"
    is "$name" "$(json '"\(.log_search.result) \(.settings.log) \(.system.directory)"' | sed "s| $(pwd -P)/| |")" "$wanted"
}
mkdir -p empty wal pg/18/main 'mysql/#innodb_redo' mysql/mysql maria redis/appendonlydir etcd/member/wal rocks lite moved
ln -s ../../../wal pg/18/main/pg_wal
touch mysql/host-relay-bin.index wal/ib_logfile0 rocks/IDENTITY rocks/CURRENT rocks/000004.log moved/ibdata1
ln -s ../wal/ib_logfile0 maria/ib_logfile0
printf 'SQLite format 3\000' >lite/a.db
finds "PostgreSQL, with no --log" "found postgresql wal" pg/18/main
finds "its parent, with --log" "found postgresql wal" pg --log=postgresql
finds "MySQL's redo directory" "found mysql mysql/#innodb_redo" mysql
has "its binary log is missed" "$(json '.warnings[]')" "No binary log was found here"
finds "MySQL, taken for MariaDB" "found innodb mysql/#innodb_redo" mysql --log=innodb
has "is told apart" "$(json '.warnings[]')" "Give --log=mysql"
finds "MariaDB" "found innodb wal" maria
mkdir -p whole/mysql && touch whole/ib_logfile0 && touch -t 200001010000 whole ancient
finds "MariaDB, with its log among its databases" "found innodb whole" whole
is "where no directory is made, since that would be a database" "$(find whole -prune -newer ancient)" ""
finds "Redis" "found redis-aof redis/appendonlydir" redis
finds "Redis with other sizes" "found null redis/appendonlydir" redis --segment-size=32M
is "still appends to its log" "$(json .choices.prealloc_method.default)" none
mkdir redis6 && touch redis6/appendonly.aof
finds "Redis 6" "found redis-aof redis6" redis6
touch whole/auto.cnf whole/aria_log_control
finds "MariaDB, in a directory that was MySQL's" "found innodb whole" whole
finds "etcd" "found etcd etcd/member/wal" etcd
finds "RocksDB" "found rocksdb rocks" rocks
finds "a database file of SQLite" "found sqlite-wal lite" lite/a.db
printf 'SQLite format 3\000\020\000\001' >lite/rollback.db
run "$walprobe" lite/rollback.db --no-timing --format=json
has "one with a rollback journal is told apart" "$(json '.warnings[]')" "not in WAL mode"
is "and is not called safe" "$(told ".log_search = $(json .log_search)")" \
    "3 Cannot tell whether commits are safe: this database is not in WAL mode."
mkfifo lite/pipe
finds "SQLite's directory" "found sqlite-wal lite" lite --log=sqlite
is "may hold a backup that has no log" "$(json .log_search.rollback_journal)" null
mkdir classic && cp lite/rollback.db classic
run "$walprobe" classic --log=sqlite --no-timing --format=json
is "but is doubted if no database has one" "$(json .log_search.rollback_journal)" true
touch empty/x.mdb
refuses "a file of an unknown engine" "name the one that holds the log" "$walprobe" empty/x.mdb
refuses "MySQL gets no conf of PostgreSQL's" "give --log=mysql" "$walprobe" mysql --format=conf --segment-size=4M
finds "a described log is kept" "found null wal" pg/18/main --commits=100
finds "a parent is not left unasked" "found null pg" pg
finds "another engine's directory" "found etcd wal" pg/18/main --log=etcd
has "is named" "$(json '.warnings[]')" "Give --log=postgresql"
finds "no log" "none postgresql empty" empty --log=postgresql
has "is said" "$(echo "$out" | "$walprobe" show -)" "No log was found here"
finds "a log that the settings moved" "elsewhere innodb moved" moved
is "cannot be called safe" "$(told ".log_search = $(json .log_search)")" \
    "3 Cannot tell whether commits are safe: a log is kept somewhere else."
if ! builds_in_memory && other=$(mktemp -d /dev/shm/walprobe-test.XXXXXX 2>/dev/null); then
    mkdir pg/18/second && ln -s "$other" pg/18/second/pg_wal
    finds "one of two logs is on another filesystem" "elsewhere postgresql pg" pg --log=postgresql
    has "and is named" "$(echo "$out" | "$walprobe" show -)" "$other"
    run "$walprobe" pg/18/second --no-timing --expect=safe
    has "a log in memory is not safe" "$status $out" "1 Commits are NOT safe"
    touch "$other/binlog.000002" && printf '%s\n' ./binlog.000001 "$other/binlog.000002" >mysql/binlog.index
    finds "MySQL's binary log has moved" "elsewhere mysql mysql/#innodb_redo" mysql
    is "to where its index says" "$(json .log_search.elsewhere) $(json .log_search.binary_log)" "$other true"
    ln -s "$other" mysql/logs && echo ./logs/binlog.000002 >mysql/binlog.index
    finds "or lies behind a link" "elsewhere mysql mysql/#innodb_redo" mysql
    mkdir linked && cp lite/a.db "$other" && ln -s "$other/a.db" linked
    finds "a database of SQLite's is a link" "elsewhere sqlite-wal linked" linked --log=sqlite
    rmdir 'mysql/#innodb_redo' && ln -s "$other" 'mysql/#innodb_redo' && echo ./binlog.000001 >mysql/binlog.index
    run "$walprobe" mysql --no-timing --format=json
    has "MySQL's binary log, apart from its redo log, is named" "$(json .log_search.elsewhere)" /mysql/mysql
    touch "$other/log" && ln -s "$other/log" lite/a.db-wal && ln -s "$other/log" rocks/000005.log
    finds "SQLite's log file is itself on another filesystem" "elsewhere sqlite-wal lite" lite/a.db
    finds "or one of RocksDB's" "elsewhere rocksdb rocks" rocks
    is "whose place is named" "$(json .log_search.elsewhere)" "$other"
    rm -r "$other"
else
    skip "a log on another filesystem" "needs /dev/shm, and a build directory on a disk"
fi
finish
