#!/bin/sh
# walprobe cut-check on stored tests, as a cut, a person or a terminal may change them;
# and cut-write where nothing is cut. tests/lab/cuts.sh has real cuts.
. "$SRC/tests/tap.sh"
need "$walprobe" jq iconv
need_disk
enter_work "$BUILD"
stored=$SRC/tests/fixtures/cut-1
receipts=$stored/receipts

restore() {
    rm -rf dir && mkdir dir && cp -R "$stored/walprobe-cut" dir && chmod -R u+w dir
    last=$(find dir -name '*.log' | sort | tail -n 1)
}

# finds NAME STATUS FIELDS WANTED [RECEIPTS]
finds() {
    run "$walprobe" cut-check dir "${5:-$receipts}" --format=json
    is "$1" "$status $(json "[$3] | map(tostring) | join(\" \")")" "$2 $4"
}

# put FILE OFFSET COUNT BYTE
put() {
    head -c "$3" /dev/zero | tr '\0' "$4" | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}

# Its commits have 100 bytes, in segments of 8 KiB and blocks of 512; the last segment has 30 of them.
restore
finds "the stored test passes" 0 '.checked, .lost, .damaged, .stale_bytes, .torn_last_write' "273 0 0 0 false"
"$walprobe" cut-check dir "$receipts" >expected
has "and says what that shows" "$(tr '\n' ' ' <expected)" "One cut is one sample"
has "and why older commits were not checked" "$(tr '\n' ' ' <expected)" "273 were checked; the test keeps only its last segments."
is "nothing was changed" "$(diff -r "$stored/walprobe-cut" dir/walprobe-cut)" ""

# reads NAME <RECEIPTS
reads() {
    is "receipts $1" "$("$walprobe" cut-check dir 2>&1)" "$(cat expected)"
}
sed "s/\$/$(printf '\r')/" "$receipts" >made && reads "with CRLF" <made
{ printf '\357\273\277' && cat "$receipts"; } >made && reads "with a byte order mark" <made
iconv -f UTF-8 -t UTF-16 "$receipts" >made && reads "in UTF-16" <made
{ echo 'Welcome to the server' && sed '5s/ step / st[ 12.5] eth0: link up\nep /; s/^/12:00:01 /' "$receipts" &&
    tail -n 1 "$receipts" | sed 's/ 30 / 31 /; s/...$//' | tr -d '\n'; } >made
reads "among other lines, broken into, and with a cut last line" <made
tail -n 20 "$receipts" >made && reads "without their beginning" <made

put "$last" 2800 200 '\0'
finds "lost commits are counted" 1 '.lost, .damaged' "2 0"
run "$walprobe" cut-check dir "$receipts"
is "the answer leads with what survived" "$(echo "$out" | head -n 1)" "FAILED: 271 of the last 273 acknowledged commits survived."
has "and gives the next step" "$out" "Next: Keep no log here yet."
is "as TAP" "$("$walprobe" cut-check dir "$receipts" --format=tap | grep -c '^not ok')" 1
sed '$d' "$receipts" | sed '$d' >made
finds "but not those whose receipts never arrived" 0 .lost 0 made
restore && put "$last" 2950 400 x
finds "an older commit is damaged by a later write" 1 '.lost, .damaged, .damaged_by_later_write' "0 1 1"
restore && rm "$last"
finds "a segment is missing" 1 '.missing_names, .lost' "1 30"
restore && rm dir/walprobe-cut/plan
finds "a missing file fails a cut by itself" 1 '.missing_names, .lost, .damaged' "1 0 0"
restore
if [ -x "$tools/sandbox" ]; then
    run "$tools/sandbox" eio getdents64 "$walprobe" cut-check dir "$receipts"
    has "so does an I/O error after it" "$status $err" "1 walprobe: FAILED"
    run "$tools/sandbox" refuse getdents64 "$walprobe" cut-check dir "$receipts"
    has "but not a lack of permission" "$status $err" "3 walprobe: cannot read"
fi
restore && put "$last" 6000 10 x
finds "stale data where zeros were promised" 1 '.stale_bytes > 0, .lost' "true 0"
restore && put "$last" 2950 50 '\0' && sed '$d' "$receipts" >made
finds "a torn last write is no fault" 0 .torn_last_write true made
restore && printf '%020d\n' 1000 | dd of=dir/walprobe-cut/control conv=notrunc 2>/dev/null
finds "a control that survived" 3 .control_survived true
restore && head -n 330 "$receipts" >made
finds "receipts that lost their tail" 3 '.checked >= 100, .unreceipted > 100' "true true" made
restore && head -n 60 "$receipts" >made
finds "too few receipts" 3 .outcome cannot_tell made
finds "none" 3 .checked 0 /dev/null

for kind in log sequence; do
    run "$walprobe" cut-check "$SRC/tests/fixtures/cut-2/$kind" "$SRC/tests/fixtures/cut-2/$kind/receipts" --format=json
    echo "$status $(json '[.checked, .lost, .damaged, .missing_names, .shrunk_segments] | join(" ")')"
done >made
is "stored tests of format 2 open" "$(paste -s -d ';' made)" "3 204 0 0 0 0;3 4 0 0 0 0"

mkdir other
refuses "another directory" "is its volume mounted" "$walprobe" cut-check other "$receipts"
refuses "receipts that are not there" "cannot read the receipts" "$walprobe" cut-check dir nowhere
refuses "an earlier test is not written over" "holds an earlier test" "$walprobe" cut-write dir
"$walprobe" cut-write other >/dev/null 2>messages
has "receipts that are thrown away are refused" "$? $(ls other)$(cat messages)" "2 walprobe: do not cut the power"

# start_writer [OPTION]...: in a new ./other, until it says to cut.
start_writer() {
    rm -rf other && mkdir other && : >messages
    env --default-signal "$walprobe" cut-write other --segment-size=64k "$@" >live 2>messages &
    writer=$!
    wait_for grep -q 'cut the power now' messages
}

# A cut would take what the control was last told.
lose_control() {
    put other/walprobe-cut/control 0 20 0
}

for signal in TERM HUP KILL; do
    start_writer
    kill -s $signal $writer
    wait $writer 2>/dev/null
    wait_for grep -q ' end ' live
    lose_control
    run "$walprobe" cut-check other live --format=json
    is "a writer that SIG$signal ended before the cut is no pass" "$status $(json .writer_ended)" "3 true"
done
grep -v ' end ' live >made
run "$walprobe" cut-check other made
has "segments of 8 commits can pass" "$status $out" "0 Passed: "
run "$walprobe" cut-check other live --clean-up
has "cleaning up keeps a test that it could not judge" "$(ls other/walprobe-cut)" plan
mv other moved
run "$walprobe" cut-check moved made --clean-up
is "a test is judged under another path" "$status$(ls moved)" 0
run "$walprobe" cut-check moved made
has "one that was cleaned up has not failed" "$status $err" "3 walprobe: the test is no longer in"

mkdir other
preloaded PRELOAD_SYNC=stub PRELOAD_ONLY=fdatasync "$walprobe" cut-write other --log=rocksdb 2>messages | head -n 1 >made
has "a broken default is the method tested" "$(cat made)" " plan fdatasync none buffered "
has "and it says whose that is" "$(cat messages)" "sync method: fdatasync (the default of RocksDB)"

mkdir -p wal cluster/main 'mysql/#innodb_redo' maria/mysql moved-log
ln -s ../../wal cluster/main/pg_wal
touch maria/ib_logfile0 moved-log/ibdata1
# follows NAME PLACE DIR [OPTION]...: cut-write commits in PLACE, and cut-check finds the test there.
follows() {
    name=$1 place=$2
    shift 2
    (umask 077 && "$walprobe" cut-write "$@" 2>messages | head -n 3 >made)
    run "$walprobe" cut-check "$1" made --format=json
    is "$name" "$(find "$place/walprobe-cut" -prune -perm 755) $(json '.checked > 0')" "$place/walprobe-cut true"
    rm -r "$place/walprobe-cut"
}
follows "a data directory is followed to its log" wal cluster/main
has "and gives its engine" "$(cat messages)" "(the default of PostgreSQL)"
follows "so is its parent, for a named engine" wal cluster --log=postgresql
follows "and MySQL's" 'mysql/#innodb_redo' mysql --engine-version=8.0.36
has "whose release settles its method" "$(cat messages)" "sync method: fsync"
follows "MariaDB gains no database" maria/mysql maria
refuses "a log that is somewhere else" "was not found; name its directory" "$walprobe" cut-write moved-log

refuses "a sequence that cannot be" "invalid --sequence" "$walprobe" cut-write other --sequence=fsync.direct.mmap.end.create
refuses "one that would hide the cut" "for crash-test alone" "$walprobe" cut-write other --sequence=fsync.buffered.write.end.rotate
start_writer --sequence=fdatasync.buffered.write.hole.rename
kill $writer
wait $writer 2>/dev/null
grep -v ' end ' live >made && lose_control
run "$walprobe" cut-check other made --format=json
is "a sequence of crash-test is written and judged" "$status $(json .sequence)" "0 fdatasync.buffered.write.hole.rename"
dd if=/dev/null of="$(find other -name '*.log' | sort | sed -n 2p)" bs=1k seek=64 2>/dev/null
run "$walprobe" cut-check other made --format=json
is "a segment that lost its size fails" "$status $(json .shrunk_segments) $(json .lost)" "1 1 0"

start_writer --commits=8k
has "receipts on the disk under test draw a warning" "$(cat messages)" "going to the disk under test"
run "$walprobe" cut-check other live
has "a writer that still runs" "$status $err" "3 walprobe: cut-write is still running"
kill $writer
wait $writer 2>/dev/null
grep -v ' end ' live >made
run "$walprobe" cut-check other made --format=json
is "without the last receipt, the control tells of the writer's end" "$status $(json .control_survived)" "3 true"
check "its space is bounded" test "$(find other -name '*.log' | wc -l)" -le 27
refuses "receipts of another run" "of another run" "$walprobe" cut-check dir live
restore && cat live "$receipts" live >mixed && reads "among those of another run" <mixed

echo mine >other/walprobe-cut/notes
lose_control
run "$walprobe" cut-check other made --clean-up
is "cleaning up leaves a user's file" "$(ls other/walprobe-cut)" notes
run "$walprobe" cut-check dir "$receipts" --clean-up
is "and else nothing" "$status$(ls -A dir)" 0
finish
