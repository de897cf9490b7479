#!/bin/sh
# learn's warnings and its silences, each against a power cut at the end of the program it traced.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need strace sqlite3 "$built/committer"
IMAGE_SIZE=64M lab_mount ext4 commit=600

# judge NAME LOST WARNING: of ./trace, after $lost was counted. An empty WARNING is silence.
judge() {
    is "$1: the cut loses $2" "$lost" "$2"
    run "$walprobe" learn trace
    if [ -z "$3" ]; then
        is "$1: no warning" "$status $(echo "$err" | grep 'warning\|cannot')" "0 "
    else
        has "$1: $3" "$err" "$3"
    fi
}

# commits WAY LOST WARNING
commits() {
    mkdir "mnt/$1" && sync -f mnt
    in_directory "mnt/$1" strace -f -y -X "$style" -o "$work/trace" "$built/committer" "$1" >/dev/null
    keep_survivor cut && mount_survivor cut ext4
    lost=$((20 - $(find "survivor/$1" -name "$1-*" -exec cat {} + | tr -cd x | wc -c) / 4096))
    umount survivor
    rm -r "mnt/$1"
    judge "$1, -X $style" "$2" "$3"
}

for style in abbrev raw; do
    for way in plain flag store msync aio_sync aio_flag; do commits $way 0 ''; done
    commits async 20 'got 20 writes that were never synced'
done
style=verbose
commits aio_flag 0 ''
commits aio_bare 20 'got 20 writes that were never synced'
commits close 2 'had 2 unsynced writes when it was closed'
commits move 2 'had 2 unsynced writes when it was closed or the log moved on'
commits rename 20 'was renamed, and its directory was never synced'
commits header 20 'is synced only in part'
commits remove 20 'got 20 commits after it was removed'
commits replace 0 ''
commits replace_bare 1 'was renamed, and its directory was never synced'

# inserts JOURNAL SYNCHRONOUS COUNT ROWS-EACH LOST WARNING [PRAGMAS]: the power goes before SQLite closes.
inserts() {
    rm -f mnt/db*
    sqlite3 mnt/db "pragma journal_mode=$1; create table t(v)" >/dev/null && sync -f mnt
    {
        echo "pragma journal_mode=$1; pragma synchronous=$2; pragma cache_size=10; pragma wal_autocheckpoint=100; ${7-}"
        yes "insert into t select randomblob(100) from generate_series(1, $4);" | head -n "$3"
        echo '.system echo cut=1 >>fuse/control'
    } | strace -f -y -o trace sqlite3 mnt/db >/dev/null
    keep_survivor cut && mount_survivor cut ext4
    case $(sqlite3 survivor/db 'select count(*) from t') in $(($3 * $4))) lost=none ;; *) lost=some ;; esac
    umount survivor
    judge "SQLite, $1, $2, $4 to a transaction" "$5" "$6"
}

inserts wal normal 450 1 some 'is synced only now and then'
# "strace -p" shows no file being opened.
grep -v 'open\(at\)\?(' trace >attached && mv attached trace
judge "the same, attached" some 'is synced only now and then'
inserts wal normal 1400 1 some 'writes; unless they are one transaction' \
    'pragma locking_mode=exclusive; pragma wal_autocheckpoint=400;'
inserts wal normal 450 1 some 'is synced only before another file is rewritten' 'pragma locking_mode=exclusive;'
inserts wal full 20 1 none ''
inserts wal full 6 5000 none ''
inserts delete full 20 1 some 'is removed again and again'
inserts delete extra 20 1 none ''
inserts truncate full 20 1 none ''
inserts truncate normal 20 1 some 'is truncated again and again'
finish
