# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# SQLite in WAL mode, inserting single rows. It writes over its log after each checkpoint, unless
# journal_size_limit=0 has it cut back.
need sqlite3
echo "# SQLite $(sqlite3 --version | cut -d ' ' -f 1)"

settings="-+recycle+- -+none+-"

sqlite_inserts() {
    { echo '.timeout 100000' && echo 'PRAGMA synchronous = FULL;' && yes "INSERT INTO t (v) VALUES (hex(randomblob(50)));" | head -n "$1"; } |
        sqlite3 -bail mnt/db
}

# The first row fills the log and brings on a checkpoint; the second starts the log again.
time_commits() {
    rm -f mnt/db mnt/db-wal mnt/db-shm
    [ "$clients" -eq 1 ] || { time_crowd "$1" && return; }
    rate=$({
        echo "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        [ "$prealloc" = recycle ] || echo "PRAGMA journal_size_limit = 0;"
        echo "CREATE TABLE t (id INTEGER PRIMARY KEY, v); CREATE TABLE filler AS SELECT randomblob(4200000);"
        echo "INSERT INTO t (v) VALUES (''); CREATE TEMP TABLE began AS SELECT julianday('now') AS day;"
        yes "INSERT INTO t (v) VALUES (hex(randomblob(50)));" | head -n "$1"
        echo "SELECT $1 / max(0.001, (julianday('now') - day) * 86400) FROM began;"
    } | sqlite3 -bail mnt/db | tail -n 1 | grep '\.')
}

# An idle connection keeps the log, which the last one to close would remove.
time_crowd() {
    rm -f idle filled && mkfifo idle
    sqlite3 mnt/db <idle >/dev/null &
    keeper=$!
    exec 5>idle
    echo "PRAGMA journal_mode = WAL; CREATE TABLE t (id INTEGER PRIMARY KEY, v);" >&5
    printf '%s\n' "CREATE TABLE filler AS SELECT randomblob(4200000);" ".shell touch filled" >&5
    wait_for test -f filled && crowd_rate $(($1 / 2)) sqlite_inserts
    exec 5>&-
    wait "$keeper"
}
