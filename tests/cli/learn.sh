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

# log_trace NAME COMMITS: a log of that name is made, and committed to.
log_trace() {
    echo "openat(AT_FDCWD</srv>, \"$1\", O_WRONLY|O_CREAT, 0600) = 3</srv/$1>"
    commits "$@"
}

commits() {
    for _ in $(seq "$2"); do printf 'write(3</srv/%s>, "x"..., 100) = 100\nfdatasync(3</srv/%s>) = 0\n' "$1" "$1"; done
}

# warns NAME WARNING: of the file "made".
warns() {
    is "$1" "$("$walprobe" learn made 2>&1 | sed -n 's/^walprobe: warning: \([^;]*\).*/\1/p')" "$2"
}
synced_directory='fsync(4</srv>) = 0'
log_trace wal 5 >made
warns "a new log whose directory is never synced" "'/srv/wal' was made, and its directory was never synced after that"
echo 'fsync(4</srv/other>) = 0' >>made
warns "another directory does not count" "'/srv/wal' was made, and its directory was never synced after that"
echo "$synced_directory" >>made
warns "its own does" ""
{ echo 'rename("/srv/wal", "/srv/new") = 0' && commits new 9; } >>made
warns "a renamed one" "'/srv/new' was renamed, and its directory was never synced after that"
{ log_trace MANIFEST 5 && echo "$synced_directory" && log_trace 1.log 50 | grep -v sync; } >made
warns "writes that are never synced" "'/srv/*.log' got 50 writes that were never synced"
# rarely_synced BYTES: 50 writes of that size to each sync.
rarely_synced() {
    awk -v bytes="$1" 'BEGIN { for (i = 1; i <= 250; i++) {
        printf "write(3</srv/aof>, \"x\"..., %d) = %d\n", bytes, bytes
        if (i % 50 == 0) print "fdatasync(3</srv/aof>) = 0" } }' >made
}
rarely_synced 45
warns "a log that is synced now and then" "'/srv/aof' is synced only once in 50 small writes"
rarely_synced 8192
warns "which large commits are not taken for" ""

# begin_log: five commits, under a name that is durable.
begin_log() {
    { log_trace 1.log 5 && echo "$synced_directory"; } >made
}
last_write='write(3</srv/1.log>, "x"..., 100) = 100'
abandoned="'/srv/*.log' had 1 unsynced write when it was closed or the log moved on"
begin_log && echo "$last_write" >>made
warns "a trace may end within a commit" ""
echo 'close(3</srv/1.log>) = 0' >>made
warns "but a file may not be closed there" "$abandoned"
printf 'open("1.log", O_RDONLY) = 5</srv/1.log>\nfsync(5</srv/1.log>) = 0\n' >>made
warns "unless it is synced afterwards" ""
begin_log && printf '%s\nexit_group(0) = ?\n' "$last_write" >>made
warns "an exit closes it too" "$abandoned"
begin_log && printf '%s\nclose(3</srv/1.log>) = 0\nunlink("/srv/1.log") = 0\n' "$last_write" >>made
warns "a file that is removed loses nothing" ""
begin_log && { echo "$last_write" && log_trace 2.log 3 && echo "$synced_directory"; } >>made
warns "a log that moves on" "$abandoned"
echo 'io_uring_enter(5<anon_inode:[io_uring]>, 1, 1, 0, NULL, 0) = 1' >>made
warns "which io_uring may have synced" ""

# answering THREAD CALL: after each of ten large writes to a sync, that thread makes the call.
answering() {
    awk -v answer="$1 $2" 'BEGIN { print "7 open(\"wal\", O_WRONLY) = 3</srv/wal>"
        for (i = 1; i <= 50; i++) {
            print "7 write(3</srv/wal>, \"x\"..., 4096) = 4096\n" answer
            if (i % 10 == 0) print "7 fdatasync(3</srv/wal>) = 0" } }' >made
}
unlock='fcntl(4</srv/shm>, F_SETLK, {l_type=F_UNLCK, l_whence=SEEK_SET, l_start=120, l_len=1}) = 0'
for call in "$unlock" 'flock(4</srv/lock>, LOCK_UN) = 0' 'sendto(8<socket:[5]>, "ok", 2, 0, NULL, 0) = 2' \
    'write(1<pipe:[5]>, "ok", 2) = 2'; do
    answering 7 "$call"
    warns "${call%%(*} before the sync" \
        "'/srv/wal' is synced only now and then: 50 times the program wrote to it and then answered or unlocked, with 5 syncs in all"
done
head -n 30 made >bad
refuses "with too few syncs, that is the cause" "is synced only now and then" "$walprobe" learn bad
answering 8 "$unlock"
warns "another thread's answers do not count" ""
answering 7 "$(echo "$unlock" | sed s/UNLCK/WRLCK/)"
warns "nor does taking a lock" ""

# says NAME PART: of the file "made", with no warning.
says() {
    has "$1" "$("$walprobe" learn made 2>&1)" "$2"
    warns "$1: no warning" ""
}

# is_quiet NAME: no word of a power cut for the file "made".
is_quiet() {
    run "$walprobe" learn made
    is "$1" "$status $(echo "$err" | grep 'warning\|power cut')" "0 "
}

for trace in postgresql postgresql-attached innodb sqlite-wal rocksdb rocksdb-recycled redis-aof etcd lmdb; do
    # The excerpts leave out the syncs of directories.
    { cat "$traces/$trace.trace" && echo 'sync() = 0'; } >made
    is_quiet "$trace is sound"
done

# serves CALL...: 200 rounds of those calls. "N:CALL" is made in every Nth round.
serves() {
    printf '%s\n' "$@" | awk '{ every[NR] = /^[0-9]+:/ ? $0 + 0 : 1; sub(/^[0-9]+:/, ""); call[NR] = $0 }
        END { print "open(\"wal\", O_WRONLY) = 3</srv/wal>\nopen(\"bin\", O_WRONLY) = 4</srv/bin>"
            for (i = 1; i <= 200; i++) for (j = 1; j <= NR; j++) if (i % every[j] == 0) print call[j] }' >made
}
logs='write(3</srv/wal>, "x"..., 100) = 100' syncs='fdatasync(3</srv/wal>) = 0'
sends='sendto(8<socket:[5]>, "ok", 2, 0, NULL, 0) = 2'
serves "$logs" "$sends" "$syncs"
warns "an answer before each sync" "'/srv/wal' is synced after the answer, not before it, in 200 of 200 commits"
serves "$logs" "$sends" "$syncs" "$sends"
is_quiet "a standby reports before the sync and after it"
serves "$logs" "9 $sends" "$syncs"
is_quiet "another thread streams to a replica"
serves "$logs" "10:$sends" "$syncs"
is_quiet "a read is answered now and then"
for fd in 1 2; do
    serves "$logs" "write($fd<socket:[6]>, \"x\", 1) = 1" "$syncs"
    is_quiet "descriptor $fd is no client"
done

logs_too='write(4</srv/bin>, "x"..., 100) = 100' syncs_too='fdatasync(4</srv/bin>) = 0'
serves "$logs" "$syncs" "$logs_too" "$sends"
says "a second log that is never synced" "'/srv/bin' is written along with the log, but got 0 syncs to the log's 200"
for every in 2 50; do
    serves "$logs" "$syncs" "$logs_too" "$every:$syncs_too" "$sends"
    says "or once in $every commits" "but got $((200 / every)) syncs to the log's 200"
done
serves "$logs" "$syncs" "$logs_too" "$syncs_too" "$sends"
is_quiet "or with every commit"
serves "$logs" "$logs_too" "$syncs" "2:$logs_too" "$syncs_too" "$sends"
is_quiet "even if the first is synced in the middle"
serves "$logs" "$syncs" "10:$logs_too" "$sends"
is_quiet "a file of occasional messages"
serves "$logs" "$syncs" 'write(4</srv/bin>, "x"..., 8192) = 8192' "$sends"
says "a second log in whole pages" "'/srv/bin' is written along with the log"
serves "$logs" "$syncs" 'write(4</srv/bin>, "\0\0"..., 8192) = 8192' "$sends"
is_quiet "a data file that grows by pages of zeros"
serves "$logs" "$syncs" '9 write(4</srv/bin>, "x"..., 8192) = 8192' "$sends"
is_quiet "one that a checkpoint writes"

# then_serves COUNT CALL...: adds so many rounds of those calls.
then_serves() {
    count=$1 && shift
    for _ in $(seq "$count"); do printf '%s\n' "$@"; done >>made
}
serves "$logs" "$syncs" "2:$logs_too" "$sends" && then_serves 50 "$logs" "$sends"
warns "a file of messages does not hide the log's own loss" "'/srv/wal' got 50 writes that were never synced"
serves "$logs" "$syncs" "$sends" && then_serves 20 "$logs" "$sends"
says "answers with no sync at the end" "answered or unlocked 20 times; if those were commits"
then_serves 9 "$logs" "$syncs" "$sends"
says "or in the middle" "answered or unlocked 20 times; if those were commits"
serves "1 $logs" "2 $logs" "1 $sends" "1 $logs" "2 $sends" "10:$syncs"
warns "threads that write in turn, and answer later" \
    "'/srv/wal' is synced only now and then: 400 times the program wrote to it and then answered or unlocked, with 20 syncs in all"
serves "$logs" "40:$syncs" "40:$sends"
says "a group of small writes, answered after its sync" "is synced only once in 40 small writes"
serves "1 $logs" "2 $sends" "40:1 $syncs" "40:2 $sends"
warns "but not if another thread answers meanwhile" "'/srv/wal' is synced only once in 40 small writes"
serves "$logs" "$syncs" "$sends"
printf '%s\n' 'open("/srv/tmp", O_RDWR|O_CREAT|O_EXCL, 0600) = 5</srv/tmp>' 'unlink("/srv/tmp") = 0' >>made
then_serves 300 'write(5</srv/tmp>(deleted), "x"..., 100) = 100'
is_quiet "a temporary file with no name"
echo 'open("wal", O_WRONLY|O_DSYNC) = 3</srv/wal>' >made && then_serves 5 "$logs"
echo '9 open("wal", O_RDONLY) = 3</srv/wal>' >>made && then_serves 40 "$logs"
says "a reader's descriptor is not the writer's" "with 45 commits"

begin_log && printf '%s\n' "$last_write" 'close(3</srv/1.log>) = 0' 'rename("/srv/1.log", "/srv/old") = 0' >>made
{ log_trace 1.log 3 && echo "$synced_directory"; } >>made
warns "a log that is rotated by renaming" "$abandoned"
{ log_trace wal 0 && echo 'lseek(3</srv/wal>, 0, SEEK_END) = 50000' && commits wal 5; } >made
is_quiet "O_CREAT on a log that was there before"
for number in $(seq 9); do log_trace "$number.mail" 1; done >made
warns "a file for each commit" "'/srv/*.mail' was made, and its directory was never synced after that"
for number in $(seq 9); do echo "unlink(\"/srv/$number.mail\") = 0"; done >>made
is_quiet "but not a draft that is removed"
: >made && then_serves 9 "$(log_trace new 1)" 'rename("/srv/new", "/srv/state") = 0'
warns "a file that each commit replaces" "'/srv/new' was renamed, and its directory was never synced after that"
: >made && then_serves 9 "$(log_trace new 1)" 'rename("/srv/new", "/srv/state") = 0' "$synced_directory"
is_quiet "with a sync of its directory each time"

for call in 'syncfs(3</srv/wal>) = 0' 'sync() = 0'; do
    serves 'write(5</dev/null>, "x", 1) = 1' 'write(1</srv/out>, "x", 1) = 1' "$logs" "$call"
    says "commits by ${call%%(*}" "the log is '/srv/wal', with 200 commits
walprobe: the log is synced with syncfs or sync"
done
serves "$logs" 'pwrite64(4</srv/bin>, "x"..., 100, 0) = 100' 'syncfs(3</srv/wal>) = 0'
is "two files in one syncfs are no cycle" "$("$walprobe" learn made 2>&1 | grep -c one-writer)" 0

# checkpoints FRAMES BYTES AFTER-EACH-FRAME AFTER-THE-SYNC: as SQLite's log is seen by "strace -p".
checkpoints() {
    awk -v frames="$1" -v bytes="$2" -v each="$3" -v after="$4" 'BEGIN { for (round = 0; round < 6; round++) {
        print "pwrite64(3</srv/wal>, \"x\", 32, 0) = 32\nfdatasync(3</srv/wal>) = 0"
        for (i = 0; i < frames; i++)
            printf "pwrite64(3</srv/wal>, \"x\", %d, %d) = %d\n%s\n", bytes, 32 + i * bytes, bytes, each
        print "fdatasync(3</srv/wal>) = 0\n" after
        print "pwrite64(4</srv/db>, \"x\", 4096, 0) = 4096\nfdatasync(4</srv/db>) = 0" } }' >made
}
is_no_cycle() {
    is "$1: a checkpoint is no transaction" "$("$walprobe" learn made 2>&1 | grep -c 'one-writer\|takes . syncs')" 0
}
checkpoints 50 2060 "$unlock" ""
warns "an attached trace" \
    "'/srv/wal' is synced only now and then: 300 times the program wrote to it and then answered or unlocked, with 12 syncs in all"
is_no_cycle "an attached trace"
checkpoints 600 2060 "" ""
warns "a program that never answers" "'/srv/wal' is synced only once in 450 writes"
is_no_cycle "a program that never answers"
checkpoints 600 2060 "" "$unlock"
is_quiet "long transactions, each with its answer"
at_checkpoints="'/srv/wal' is synced only before another file is rewritten, as at a checkpoint"
for frames in 10 200; do
    checkpoints $frames 2060 "" ""
    warns "a checkpoint after $frames writes" "$at_checkpoints, once in $frames writes"
    is_no_cycle "$frames writes"
done
head -n 812 made >short && mv short made
warns "two checkpoints are enough" "$at_checkpoints, once in 200 writes"
checkpoints 10 2060 "" "$unlock"
is_quiet "an answer comes before the checkpoint"
checkpoints 10 2060 "" "$syncs"
is_quiet "the commit and the checkpoint each sync the log"
checkpoints 4 4120 "" ""
is_quiet "a record in a few pieces"
checkpoints 10 2060 "" "" && sed 's/4096, 0) = 4096/20480, 0) = 20480/' made >large && mv large made
says "each page is logged once, as in a rollback journal" "$at_checkpoints, once in 10 writes; unless"
checkpoints 10 2060 "" "" && sed 's/4096, 0) = 4096/16, 0) = 16/' made >small && mv small made
is_quiet "the other file only points into the log"
serves "$logs" '10:pwrite64(4</srv/bin>, "x"..., 4096, 0) = 4096' '10:syncfs(3</srv/wal>) = 0'
is_quiet "one syncfs covers both files"
seq 1200 | awk '{ print "write(3</srv/wal>, \"x\", 8192) = 8192" } $1 % 300 == 0 { print "fsync(3</srv/wal>) = 0" }' >made
says "whole pages may be a bulk load" "is synced only once in 300 writes; unless they are one transaction"

# with_flag CALL...: as serves, and descriptor 5 is the log's too, with O_DSYNC. AT moves on by 4096.
with_flag() {
    serves "$@"
    awk 'NR == 1 { print "open(\"wal\", O_WRONLY|O_DSYNC) = 5</srv/wal>" }
        /AT/ { sub(/AT/, 8192 + 4096 * blocks++) } 1' made >flagged && mv flagged made
}
record='pwrite64(3</srv/wal>, "x"..., 4096, AT) = 4096' header='pwrite64(5</srv/wal>, "x", 8, 0) = 8'
synced_record='pwrite64(5</srv/wal>, "x"..., 4096, AT) = 4096'
in_part="'/srv/wal' is synced only in part, in 199 of 200 commits"
with_flag "$record" "$header" "$sends"
warns "only the header has O_DSYNC" "$in_part"
with_flag "$record" "$header" "9 $sends"
warns "and another thread answers" "$in_part"
with_flag "$record" "$header"
says "or none does" "$in_part"
with_flag "$record" "$synced_record" "$sends"
has "only the last record of a commit has it" "$("$walprobe" learn made 2>&1)" "warning: $in_part"
with_flag "$record" "50:$header"
has "a header now and then syncs no record" "$("$walprobe" learn made 2>&1)" "writes that were never synced"
with_flag "$record" "$syncs" "$header" "$sends"
is_quiet "the records are synced before the header"
with_flag "$record" "$header" "$syncs" "$sends"
is_quiet "or after it"
with_flag "$synced_record" 'pwrite64(3</srv/wal>, "x"..., 4096, 9994240) = 4096'
is_quiet "a log with O_DSYNC, in one file with the pages that it can restore"

# removed CALL MARKED-NAME: the log goes on after that call.
removed() {
    serves "$logs" "$syncs" && echo "$1" >>made
    then_serves 9 "write(3</srv/$2, \"x\"..., 100) = 100" "fdatasync(3</srv/$2) = 0"
}
after_removal="'/srv/wal' got 9 commits after it was removed"
removed 'unlink("wal") = 0' 'wal>(deleted)'
warns "commits to a log that was removed" "$after_removal"
removed '' 'wal (deleted)>'
warns "or that another program removed" "$after_removal"
removed 'link("wal", "kept") = 0
unlink("wal") = 0' 'wal>(deleted)'
is_quiet "but not if it was linked to another name"
sed 's|/wal|/#12|; /link/d' made >unnamed && mv unnamed made
is_quiet "as a file made with O_TMPFILE may be"
removed 'unlinkat(AT_FDCWD</tmp>, "wal", 0) = 0' 'wal>'
is_quiet "nor if another file of that name was removed"

rewrites='pwrite64(4</srv/bin>, "x"..., 4096, 0) = 4096' empties='ftruncate(3</srv/wal>, 0) = 0'
serves "$logs" "$syncs" "$rewrites" "$syncs_too" "$empties" "$unlock"
warns "a journal whose truncation is not synced" "'/srv/wal' is truncated again and again with no sync after that"
serves "$logs" "$syncs" "$rewrites" "$syncs_too" "$empties" "$syncs" "$unlock"
is_quiet "and one whose truncation is"
serves "$logs" "$syncs" "$unlock" "$rewrites" "$syncs_too" "$empties"
is_quiet "a log that is emptied after the answer"
serves "$logs" "$syncs" "20:$rewrites" "20:$syncs_too" "20:$empties"
is_quiet "or at a checkpoint"
serves "$logs" "$syncs" "$syncs" "$rewrites" "$syncs_too" "$empties"
is_quiet "even if one follows every commit"
serves "$empties" "$logs" "$syncs"
is_quiet "a file that each commit writes anew"

serves "40:$logs" "$syncs" "$sends"
says "syncs while the records are still in a buffer" "'/srv/wal' was synced 195 times with nothing new written"
echo 'mmap(NULL, 65536, PROT_READ|PROT_WRITE, MAP_SHARED, 3</srv/wal>, 0) = 0x70000' >>made
is_quiet "or in a mapping, which fdatasync covers"
serves "1 $logs" "2 $logs" "3 $logs" "1 $syncs" "2 $syncs" "3 $syncs" "$sends"
is_quiet "each thread syncs what another has synced"

lmdb=$traces/lmdb.trace
serves "$logs" "$syncs" 'write(5</srv/wal>, "x"..., 100) = 100' "$sends"
grep -v open made >attached && mv attached made
is_quiet "a second descriptor may have O_DSYNC, although the first is synced"
sed 's/|O_DSYNC//' "$lmdb" >bad
refuses "LMDB with NOMETASYNC" "writes and 20 syncs, with too few commits in sequence for a log; a power cut can lose" \
    "$walprobe" learn bad
sed 's/|O_DSYNC//; /fdatasync/d' "$lmdb" >bad
refuses "LMDB with NOSYNC" "data.mdb' got $(($(grep -c write "$lmdb") - 1)) writes that were never synced" "$walprobe" learn bad
map='mmap(NULL, 1048576, PROT_READ|PROT_WRITE, MAP_SHARED, 4</srv/db>, 0) = 0x700000'
printf '%s\n' "$map" 'msync(0x700000, 1048576, MS_ASYNC) = 0' >bad
refuses "a mapping that is never synced" "'/srv/db' is mapped for writing, and got 0 syncs" "$walprobe" learn bad
echo "$map" | sed 's/|PROT_WRITE//' >bad
refuses "one that is only read" "no file gets fsync" "$walprobe" learn bad
{ echo "$map" && seq 4 | sed 's/.*/msync(0x700000, 1048576, MS_SYNC) = 0/'; } >made
says "one that is synced whole" "the trace cannot show how many commits one msync covers"
# stores STEP ANSWERS: 20 msyncs of a page, STEP bytes apart, each followed by so many answers.
stores() {
    echo "$map" >made
    for number in $(seq 0 19); do
        printf 'msync(0x%x, 4096, MS_SYNC) = 0\n' $((0x700000 + number * $1 / 4096 * 4096)) >>made
        then_serves "$2" "$sends"
    done
}
stores 0 1
says "msync of the first page alone" "every msync covers the same part of it"
stores 4096 5
says "many answers to each msync" "got 20 msyncs while the program answered or unlocked 100 times"
stores 4096 1
is_quiet "one answer to each"
{ yes "$sends" | head -n 50 && cat made; } >late && mv late made
is_quiet "answers before the log began"
stores 500 1
is_quiet "small records share a page"
stores 4096 5
awk '/^msync/ { printf "pwrite64(4</srv/db>, \"x\", 4096, %d) = 4096\n", 4096 * pages++ } 1' made >written && mv written made
is_quiet "writes show that the other answers are no commits"

# transacts TRACE SYNCS OPTIONS
transacts() {
    run "$walprobe" learn "$traces/$1.trace"
    is "$1: the options" "$status $out" "0 $3 --one-writer"
    has "$1: its transactions" "$err" "with 20 commits
walprobe: a transaction takes $2 syncs"
}
transacts lmdb 2 "--commits=8396 --align=4k --recycled $synced --second-file=120"
if builds_in_memory; then
    skip "a run counts transactions" "needs a disk"
else
    # shellcheck disable=SC2086
    is "a run counts transactions" "$("$walprobe" $out --clients=2 --duration=50ms --effort=quick --format=json . |
        jq -c '.latency | [.second_file, .one_writer, .commits == (.per_sync.commits // .commits)]')" "[true,true,true]"
fi
transacts sqlite-delete 4 "--commits=8720x7 --align=1 $synced $made=none --second-file=2734x3"
has "a journal that can come back" "$err" "warning: '/srv/a.db-journal' is removed again and again"
is "part of a transaction is not taken for the whole" \
    "$("$walprobe" learn --file=a.db "$traces/sqlite-delete.trace" 2>/dev/null | grep -c second-file)" 0
awk '1; /^unlink/ { print "fsync(9</srv>) = 0" }' "$traces/sqlite-delete.trace" >made
warns "and one that cannot" ""
{ log_trace a 0 && log_trace b 0; } >made
for _ in $(seq 9); do commits a 1 && commits b 1; done >>made
is "two logs that take turns are no transaction" "$("$walprobe" learn made 2>/dev/null | grep -c second-file)" 0
for size in 0 65537 1x8 1x 1x2x3; do
    refuses "--second-file=$size" "invalid --second-file" "$walprobe" --second-file=$size .
done

# repeats NAME SYNC-METHOD FIRST-LINES LINES: in five copies of LINES, OFFSET moves on by 4096.
repeats() {
    echo "$3" >made
    for offset in 0 4096 8192 12288 16384; do
        printf '%s\n' "$4" | sed "s/OFFSET/$offset/; s/ADDRESS/$(printf 0x%x $((0x70000 + offset)))/"
    done >>made
    echo 'close(3</srv/wal>) = 0' >>made
    run "$walprobe" learn made
    is "$1" "$out$(echo "$err" | grep warning)" "--commits=4k --align=4k --default-sync-method=$2"
}
opens='open("wal", O_RDWR) = 3</srv/wal>'
writes='pwrite64(3</srv/wal>, "x"..., 4096, OFFSET) = 4096'
maps="$opens
mmap(NULL, 65536, PROT_READ|PROT_WRITE, MAP_SHARED, 3</srv/wal>, 0) = 0x70000"
request='aio_fildes=3</srv/wal>, aio_buf="\"}, aio_nbytes=1, {"..., aio_nbytes=4096, aio_offset=OFFSET}'
repeats "stores to a mapping" fdatasync "$maps" 'msync(ADDRESS, 4096, MS_SYNC) = 0'
repeats "writes that msync covers" fdatasync "$maps" "$writes
msync(0x70000, 65536, MS_SYNC) = 0"
sed s/MS_SYNC/MS_ASYNC/ made >bad
refuses "which MS_ASYNC does not" "got 5 writes that were never synced" "$walprobe" learn bad
repeats "io_submit with a sync" fdatasync "$opens" \
    "io_submit(0x7f00, 2, [{aio_data=0, aio_lio_opcode=IOCB_CMD_PWRITE, $request, {aio_lio_opcode=IOCB_CMD_FDSYNC, aio_fildes=3</srv/wal>}]) = 2"
sed 's/= 2$/= 1/' made >bad
refuses "which the kernel did not take" "got 5 writes that were never synced" "$walprobe" learn bad
repeats "io_submit with a flag, by -X raw" open_datasync "$opens" \
    "io_submit(0x7f00, 1, [{aio_data=0, aio_rw_flags=0x2, aio_lio_opcode=1, $request]) = 1"
repeats "O_SYNC, by -X raw" open_sync 'openat(-100</srv>, "wal", 0x101002) = 3</srv/wal>' "$writes"

awk 'BEGIN { for (round = 0; round < 4; round++) for (db = 0; db < 500; db++)
    printf "pwrite64(3</db%d/wal>, \"x\", 9, %d) = 9\nfsync(3</db%d/wal>) = 0\n", db, 9 * round, db }' >made
has "500 logs at once" "$("$walprobe" learn made 2>&1)" "with 4 commits"

# Two threads take turns, over midnight, as "strace -ff -tt" records them.
awk 'BEGIN { for (turn = 0; turn < 20; turn++) {
    time = sprintf(turn < 1 ? "23:59:59.%06d" : "00:00:00.%06d", turn * 10000)
    printf "%s pwrite64(3</wal>, \"x\", 300, %d) = 300\n%s fdatasync(3</wal>) = 0\n", time, 300 * turn, time >("ff." turn % 2) } }'
has "the files of -ff are merged by time" "$("$walprobe" learn ff.1 ff.0 2>&1)" "--commits=300 --align=1"
cat ff.0 ff.1 >bad
refuses "joined, they are out of order" "out of order at line 21" "$walprobe" learn bad
for thread in 0 1; do cut -d ' ' -f 2- ff.$thread >untimed.$thread && echo '+++ exited with 0 +++' >>untimed.$thread; done
refuses "with no times they cannot be merged" "-ttt" "$walprobe" learn untimed.0 untimed.1
cat untimed.0 untimed.1 >bad
refuses "nor joined" "out of order at line 22" "$walprobe" learn bad

# rejects NAME CAUSE: the file "bad".
rejects() {
    refuses "$1" "cannot learn from 'bad': $2" "$walprobe" learn bad
}
rm bad && rejects "a missing file" "No such file"
: >bad && rejects "an empty file" "it is empty"
cp "$SRC/tests/fixtures/format-1.json" bad && rejects "a report" "it has no system call"
gzip -c "$etcd" >bad && rejects "a compressed trace" "it is not plain text"
iconv -f UTF-8 -t UTF-16 "$etcd" >bad && rejects "a trace in UTF-16" "it is not plain text"
sed 's|</[^>]*>||g' "$etcd" >bad && rejects "a trace without -y" "its descriptors have no file names"
grep -v sync "$etcd" >bad && rejects "a trace without syncs" "it has no synced log: '/srv/etcd/member/wal/*-*.wal' got"
sed 's/\(sync(.*) *= \)0/\1-1 EIO (Input\/output error)/' "$traces/rocksdb.trace" >bad &&
    rejects "a trace whose syncs fail" "it has no synced log"
seq 200 | sed 's/.*/io_uring_enter(5<anon_inode:[io_uring]>, 1, 1, 0, NULL, 0) = 1/' >bad &&
    rejects "a log on io_uring" "this program uses io_uring"
log_trace MANIFEST 5 >>bad && rejects "with a side file that is synced" "this program uses io_uring"
check "which can be asked for" "$walprobe" learn bad --file=MANIFEST
seq 50 | sed 's/.*/msync(0x7f5c1a200000, 4096, MS_SYNC) = 0/' >bad &&
    rejects "a log in a mapping" "this program syncs with msync"
printf 'wal: (g=0): rw=write\nfio-3.33\n' >bad && rejects "fio's output" "it is the output of fio"
printf '5 seconds per test\n\nCompare file sync methods using one 8kB write:\n' >bad &&
    rejects "pg_test_fsync's output" "it is the output of pg_test_fsync"
refuses "a directory" "directory" "$walprobe" learn .
refuses "endless input that is no trace" "not plain text" "$walprobe" learn /dev/zero
refuses "a pattern that matches nothing" "no file that matches '*.aof'" "$walprobe" learn --file='*.aof' "$etcd"
refuses "an empty pattern" "--file needs a pattern" "$walprobe" learn --file= "$etcd"
refuses "--file with another command" "--file does not apply to 'run'" "$walprobe" --file=x .
finish
