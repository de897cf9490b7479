#!/bin/sh
# walprobe learn, on excerpts of real engines' traces and on what people make of them.
. "$SRC/tests/tap.sh"
need "$walprobe" iconv gzip
enter_work "$BUILD"
traces=$SRC/tests/fixtures/traces

# learns TRACE LOG OPTIONS
learns() {
    run "$walprobe" learn "$traces/$1.trace"
    is "$1: the options" "$status $out" "0 $3"
    has "$1: the log" "$err" "the log is '/srv/$2'"
    # shellcheck disable=SC2086
    check "$1: a run takes them" "$walprobe" $out --no-timing .
}
synced=--default-sync-method=fdatasync made=--default-prealloc-method
learns postgresql 'pg/pg_wal/*' "--commits=793 --align=8k $synced $made=write_zeros --segment-size=16M"
learns postgresql-attached 'pg/pg_wal/*' "--commits=512 --align=8k $synced"
has "what an attached trace cannot show is said" "$err" "does not show the log being opened"
learns innodb 'my/ib_logfile*' "--commits=336 --align=4k --direct $synced --segment-size=96M"
learns sqlite-wal s.db-wal "--commits=4120x2 --align=1 --recycled $synced $made=none --segment-size=4024k"
learns rocksdb 'rocks/*.log' "--commits=138 --align=1 $synced $made=none --segment-size=72096k"
learns rocksdb-recycled 'rocks/*.log' "--commits=142 --align=1 --recycled $synced $made=none --segment-size=72k"
learns redis-aof 'redis/appendonlydir/appendonly.aof.*.incr.aof' "--commits=45:93,68:7 --align=1 $synced $made=none"
learns etcd 'etcd/member/wal/*-*.wal' "--commits=140:13,352:87 --align=1 $synced $made=posix_fallocate --segment-size=62504k"

etcd=$traces/etcd.trace
expected=$out
for glob in snap/db ./member/snap/db 'd?' '/srv/*/db'; do
    run "$walprobe" learn --file="$glob" "$etcd"
    has "--file=$glob takes etcd's other file" "$out" " --align=4k "
done

# reads NAME: the file "made".
reads() {
    is "$1" "$("$walprobe" learn - <made 2>/dev/null)" "$expected"
}
sed "s/\$/$(printf '\r')/" "$etcd" >made && reads "with CRLF"
tr '\n' '\r' <"$etcd" >made && reads "with CR alone"
{ printf '\357\273\277' && sed -n '/\.wal", O_WRONLY/,$p' "$etcd"; } >made && reads "with a byte-order mark"
sed 's/^\([0-9]*\) */[pid \1] 1700000000.123456 /' "$etcd" >made && reads "from standard error, with -ttt"
sed 's/^\([0-9]*\) */\1<etcd main> 12:00:01 [  1] [00007f0012345678] /' "$etcd" >made && reads "with -Y, -t, -n and -i"
awk '{ print "2026-01-01 INFO put(key) = 1"; print; print "" }' "$etcd" >made && reads "among the program's own output"
sed 's|/srv/etcd|/srv/a b, \\"c\\" \\74d\\76) = 3 \\303\\251|g' "$etcd" >made && reads "with odd characters in paths"
has "which are named as text" "$("$walprobe" learn made 2>&1)" "/srv/a b, \"c\" <d>) = 3 $(printf '\303\251')/member"
sed 's/\.wal>/.wal>(deleted)/' "$etcd" >made && reads "deleted"
sed 's/\.wal>/.wal (deleted)>/' "$etcd" >made && reads "deleted, as older versions print it"
{ cat "$etcd" && grep 'write(.*\.wal' "$etcd" | tail -n 1 | cut -c 1-120 | tr -d '\n'; } >made && reads "with a cut last line"
awk 'BEGIN { for (data = "\\\") = 1, "; length(data) < 100000;) data = data data }
    /write\(.*\.wal/ { at = index($0, "\""); $0 = substr($0, 1, at) data substr($0, at + 1) } 1' "$etcd" >made &&
    reads "with very long lines"

# rejects NAME CAUSE: the file "bad".
rejects() {
    refuses "$1" "cannot learn from 'bad': $2" "$walprobe" learn bad
}
rejects "a missing file" "No such file"
: >bad && rejects "an empty file" "it is empty"
cp "$SRC/tests/fixtures/format-1.json" bad && rejects "a report" "it has no system call"
gzip -c "$etcd" >bad && rejects "a compressed trace" "it is not plain text"
iconv -f UTF-8 -t UTF-16 "$etcd" >bad && rejects "a trace in UTF-16" "it is not plain text"
sed 's|</[^>]*>||g' "$etcd" >bad && rejects "a trace without -y" "its descriptors have no file names"
grep -v sync "$etcd" >bad && rejects "a trace without syncs" "it has no synced log: no file gets fsync"
sed 's/\(sync(.*) *= \)0/\1-1 EIO (Input\/output error)/' "$traces/rocksdb.trace" >bad &&
    rejects "a trace whose syncs fail" "it has no synced log"
refuses "a directory" "directory" "$walprobe" learn .
refuses "endless input that is no trace" "not plain text" "$walprobe" learn /dev/zero
refuses "a pattern that matches nothing" "no file that matches '*.aof'" "$walprobe" learn --file='*.aof' "$etcd"
refuses "an empty pattern" "--file needs a pattern" "$walprobe" learn --file= "$etcd"
refuses "--file with another command" "--file does not apply to 'run'" "$walprobe" --file=x .
finish
