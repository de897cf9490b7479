#!/bin/sh
# walprobe show, on the stored report of format 1 and on what people make of it.
. "$SRC/tests/tap.sh"
need "$walprobe" jq iconv
enter_work "$BUILD"
stored=$SRC/tests/fixtures/format-1

is "the stored report opens whole" "$("$walprobe" show "$stored.json" --format=json | jq -S .)" "$(jq -S . "$stored.json")"
# header_changes NAME: how the header of NAME.json differs from NAME.h, but for constants that it has gained.
header_changes() {
    "$walprobe" show "$1.json" --format=header | diff "$1.h" - | grep '^<\|^> #' | grep -v '^> #define WALPROBE_[PW].* [1-9]$'
}
is "as the stored header" "$(header_changes "$stored")" ""
is "as the stored site file" "$("$walprobe" show "$stored.json" --format=site | grep '^:' | grep -v walprobe_default_)" \
    "$(grep '^:' "$stored.site")"
later=$stored-0.2.0
is "so does that of 0.2.0" "$("$walprobe" show "$later.json" --format=json | jq -S .)" "$(jq -S . "$later.json")"
is "as its header" "$(header_changes "$later")" ""
"$walprobe" show "$stored.json" >expected
is "the text leads with the answer" "$(head -n 1 expected)" "Commits are safe here, as far as the system can show: fdatasync is real."

# reads NAME < REPORT
reads() {
    cat >variant.json
    is "$1" "$("$walprobe" show variant.json 2>&1)" "$(cat expected)"
}
jq -c . "$stored.json" >made && reads "on one line" <made
jq -S --tab . "$stored.json" >made && reads "with sorted keys" <made
sed "s/\$/$(printf '\r')/" "$stored.json" >made && reads "with CRLF" <made
{ printf '\357\273\277' && cat "$stored.json"; } >made && reads "with a byte-order mark" <made
iconv -f UTF-8 -t UTF-16 "$stored.json" >made
refuses "UTF-16 is named" "it is in UTF-16; save it as UTF-8" "$walprobe" show made
jq '.x = [{y: 1e40}] | .verdicts.io_uring = 1 | .system.z = null | .timings[0].w = {}' "$stored.json" >made && reads "with unknown keys" <made
is "on standard input" "$("$walprobe" show - <"$stored.json")" "$(cat expected)"

for words in --log=innodb "--log=etcd --workload=commit" "--commits=400:9,6k --align=1 --prealloc-method=none"; do
    # shellcheck disable=SC2086
    "$walprobe" --no-timing $words --format=json >live.json
    is "$words opens whole" "$("$walprobe" show live.json --format=json)" "$(cat live.json)"
    # shellcheck disable=SC2086
    is "and gives the site file the same settings" "$("$walprobe" show live.json --format=site | grep walprobe_site)" \
        "$("$walprobe" --no-timing $words --format=site | grep walprobe_site)"
done

jq '.timings = [.timings[0] | .method = "io_uring"] + .timings' "$stored.json" >newer.json
run "$walprobe" show newer.json
is "a timing of an unknown method is skipped" "$status $out" "0 $(cat expected)"
has "and that is said" "$err" "skipped 1 timing that this walprobe does not know, such as 'io_uring'"

# rejects NAME CAUSE: the file bad.json.
rejects() {
    refuses "$1" "'bad.json': $2" "$walprobe" show bad.json
}
edited() {
    jq "$1" "$stored.json" >bad.json
}
: >bad.json && rejects "an empty file" "it is empty"
head -c 900 "$stored.json" >bad.json && rejects "a truncated file" "it is truncated"
cp expected bad.json && rejects "a text report" "it is not JSON"
cat "$stored.json" "$stored.json" >bad.json && rejects "two reports in one file" "it is not JSON"
echo '[]' >bad.json && rejects "an array" "it is an array"
echo '{}' >bad.json && rejects "another program's JSON" "'format' is missing"
edited '.format = 2' && rejects "a newer format" "'format' is newer"
edited '.verdicts = []' && rejects "a wrong type" "'verdicts' must be an object"
edited '.timings[2].p50_us = "fast"' && rejects "a wrong type within" "'timings[2].p50_us' must be a number"
edited '.timings[0].samples = -1' && rejects "a negative count" "'timings[0].samples' must be from 0"
edited '.choices.sync_method.value = "x; reboot"' && rejects "an unknown method" "'choices.sync_method.value' must be one of"
edited '.pad = "x" * 1100000' && rejects "a huge file" "it is larger than 1 MiB"
jq -jn '"[" * 100000' >bad.json && rejects "deep nesting" "it is not JSON as --format=json writes it at line 1: maximum parsing depth"
refuses "an endless file" "larger than 1 MiB" "$walprobe" show /dev/zero
refuses "a directory" "Is a directory" "$walprobe" show .
refuses "a chart of no sweep" "takes the report of a sweep" "$walprobe" show "$stored.json" --format=svg
refuses "an option for probing" "--direct does not apply" "$walprobe" show "$stored.json" --direct

# shellcheck disable=SC2016
edited '.choices[].reason = "a\nfsync = off\n$(touch pwned)" | .system.kernel = "\ntouch pwned"'
"$walprobe" show bad.json --format=site >bad.site
is "stored text stays a comment in a site file" "$(sh bad.site 2>&1; ls pwned 2>/dev/null)" ""
is "and in conf" "$("$walprobe" show bad.json --format=conf | grep -v '^#\|^$')" "wal_sync_method = fdatasync"
edited '.verdicts.fdatasync.value = "fake"'
run "$walprobe" show bad.json --format=conf
is "a fake place recommends nothing" "$status$(grep -v '^#' stdout)" 3

# exits NAME STATUS ARGUMENT...
exits() {
    exits_name=$1 exits_status=$2
    shift 2
    run "$walprobe" show "$@"
    is "$exits_name" "$status" "$exits_status"
}
exits "expectations that hold" 0 "$stored.json" --expect=fsync=real,sync_method=fdatasync --expect posix_fallocate=real
exits "one that does not" 1 "$stored.json" --expect=fsync=real,extend_method=write_zeros --bisect
is "is named" "$err" "walprobe: extend_method is posix_fallocate, but write_zeros was expected"
edited '.verdicts.fsync.value = "unverified"'
exits "one that cannot be told" 3 bad.json --expect=fsync=real
exits "makes bisect skip" 125 bad.json --expect=fsync=real --bisect
edited '.verdicts.fsync += {value: "unverified", error: "input/output error (EIO)"}'
exits "but a call that fails is not real" 1 bad.json --expect=fsync=real --bisect
is "and is named so" "$err" "walprobe: fsync is unverified, since it fails, but real was expected"
edited '.choices.sync_method.origin = "default"'
exits "so does a race that did not finish" 125 bad.json --expect=sync_method=fsync --bisect
exits "wrong usage makes bisect stop" 128 --wrong --bisect
refuses "an unknown name" "fsink=real" "$walprobe" --expect=fsink=real
refuses "an unknown value" "real, emulated" "$walprobe" --expect=fsync=yes

tap_names() {
    "$walprobe" show "$@" --format=tap 2>/dev/null | sed -n 's/ # .*//; s/^\(not \)*ok //p'
}
jq '.verdicts.fsync.value = "fake" | .choices.sync_method.value = "open_sync"' "$stored.json" >changed.json
is "a test point keeps its name, whatever the result" "$(tap_names changed.json --expect=fsync=real)" "$(tap_names "$stored.json")"
is "which says what it is about" "$(tap_names changed.json | sed -n '2p; 9p' | xargs)" "2 - verdict.fsync 9 - choice.sync_method"

if command -v prove >/dev/null; then
    "$walprobe" --no-timing --format=tap >live.tap
    check "prove accepts a run" prove -e cat ./live.tap
    "$walprobe" show "$stored.json" --format=tap --expect=fsync=fake >failing.tap 2>/dev/null
    has "and sees a failed expectation" "$(prove -e cat ./failing.tap)" "Failed test:  2"
else
    skip "prove accepts a run" "needs prove"
fi

sweep=$SRC/tests/fixtures/format-1-sweep.json
is "the stored sweep opens whole" "$("$walprobe" show "$sweep" --format=json | jq -S .)" "$(jq -S . "$sweep")"
is "a sweep as text fits 80 columns" "$("$walprobe" show "$sweep" | awk 'length > 80 || NR == 1')" "$(jq -r '.notes[0]' "$sweep")"
is "a sweep as CSV" "$("$walprobe" show "$sweep" --format=csv | awk -F, 'NF == 9' | wc -l | tr -d ' ')" 46
is "doc/sweep.svg is the stored sweep" "$("$walprobe" show "$sweep" --format=svg)" "$(cat "$SRC/doc/sweep.svg")"
if command -v xmllint >/dev/null; then
    jq '.system.filesystem = "</text><script>&\u0001\uffff"' "$sweep" | "$walprobe" show - --format=svg >odd.svg
    is "stored text stays text in SVG" "$(xmllint --xpath 'count(//*[local-name() = "script"])' odd.svg 2>&1)" 0
else
    skip "stored text stays text in SVG" "needs xmllint"
fi
finish
