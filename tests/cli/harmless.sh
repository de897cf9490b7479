#!/bin/sh
# Odd names, signals, sandboxes and limits, none of which may do harm.
. "$SRC/tests/tap.sh"
need "$walprobe" "$tools/sandbox" jq setsid
enter_work "$BUILD"
mkdir dir

# shellcheck disable=SC2016
odd=$(printf 'a b"\047\n$(touch pwned)`touch pwned`*/ \\#<&\033\377\nnot ok')
mkdir -p "$odd"
run "$walprobe" --no-timing --format=json "$odd"
is "an odd name survives in JSON" "$(json .system.directory)" \
    "$(pwd -P)/$(printf '%s' "$odd" | sed "s/$(printf '\377')/$(printf '\357\277\275')/")"
for format in text header site conf tap; do
    "$walprobe" --no-timing --format=$format "$odd" >"odd.$format" 2>/dev/null
    is "an odd name leaves $format plain ASCII" "$(tr -d '\n -~' <"odd.$format")" ""
done
is "and adds no line to conf or TAP" "$(grep -v '^#\|^$\|^wal_sync_method = [a-z_]*$' odd.conf)$(grep -c '^\(not \)*ok' odd.tap)" 12
run sh -e odd.site
is "the site file runs nothing" "$status$out$err$(ls pwned 2>/dev/null)" 0
is "the header does not name the place" "$("$walprobe" --no-timing --format=header dir | grep -v 'VERDICT\|HAVE_REAL')" \
    "$(grep -v 'VERDICT\|HAVE_REAL' odd.header)"

echo old >report
chmod 640 report
ln report hard-link
ln -s report soft-link
"$walprobe" dir --no-timing --format=json --output=soft-link
is "--output replaces the file and does not write into it" "$(jq .format report) $(cat hard-link)" "1 old"
is "--output keeps the mode and a link" "$(find report -perm 640) $(find soft-link -type l)" "report soft-link"
echo earlier >log
"$walprobe" dir --no-timing --format=header --output=/dev/stdout >>log
is "--output=/dev/stdout keeps what the shell had there" "$(sed -n '1p; $p' log | tr '\n' ' ')" "earlier #endif "
refuses "--output into a missing directory" "no/report" "$walprobe" dir --no-timing --output=no/report
run "$walprobe" dir --no-timing --output=/dev/full
has "a failed write is an error" "$status $err" "3 walprobe: cannot write '/dev/full': No space"
"$walprobe" dir --no-timing >/dev/full 2>stderr
is "so is one to standard output" $? 3
echo old >report
err=$( (ulimit -f 1 && "$walprobe" dir --format=json --output=report) 2>&1)
is "a failed write keeps the old file, and no other" "$? $(cat report) $(find . -name '.walprobe*')" "3 old "

out=$( (ulimit -f 0 && "$walprobe" dir --format=json) 2>/dev/null)
is "ulimit -f 0 is unverified" "$? $(verdicts fdatasync posix_fallocate)" "3 unverified/unobserved unverified"

# Whether a flush can be confirmed depends on who else uses the disk, so both outcomes count as one.
outcomes='[.verdicts[] | if .reason | test("^could not be tested|^it fails") then "untested"
    elif .value == "unverified" then "real" else .value end]'
usual=$("$walprobe" dir --no-timing --format=json | jq -c "$outcomes")
is "a small ulimit -f changes no verdict" \
    "$( (ulimit -f 512 && "$walprobe" dir --format=json) | jq -c "$outcomes")" "$usual"

for clock in frozen 10000; do
    run preloaded PRELOAD_CLOCK=$clock "$walprobe" dir --format=json
    is "clock $clock: the verdicts, and the default" "$(json "$outcomes | tojson") $(choice sync)" \
        "$usual fdatasync/default"
done

run "$tools/sandbox" kill fdatasync "$walprobe" dir --no-timing --format=json
is "killed on fdatasync: only that is untested" "$status $(json "$outcomes | tojson")" \
    "0 $(echo "$usual" | jq -c '.[0] = "untested"')"
has "and the reason names the sandbox" "$(json .verdicts.fdatasync.reason)" "sandbox"
run "$tools/sandbox" kill fallocate "$walprobe" dir --format=json
is "killed on fallocate: only those are untested" "$(json "$outcomes | tojson")" \
    "$(echo "$usual" | jq -c '.[5, 6] = "untested"')"
for action in kill refuse succeed; do
    for call in fsync getrusage cachestat flock fstatfs ftruncate uname pwrite64 unlinkat mkdirat getdents64 clock_nanosleep; do
        # A sandbox that silently keeps files cannot be tidied up after.
        case $action:$call in succeed:unlinkat) continue ;; esac
        run "$tools/sandbox" $action $call "$walprobe" dir --no-timing --format=json
        is "sandbox, $action $call: a report, and no litter" "$(json .format)$(ls -A dir)" 1
    done
done

has_scratch_file() {
    ls dir/walprobe-scratch-*/0.tmp
}
# Starts a run that dwells on its first sync, in a process group of its own, as $pid.
start_slow_run() {
    setsid env --default-signal LD_PRELOAD="$tools/preload.so" PRELOAD_DELAY=300000 "$walprobe" dir \
        --max-time=60 >/dev/null 2>&1 &
    pid=$!
    wait_for has_scratch_file
}
for signal in INT:130 TERM:143 HUP:129; do
    for whom in "" -; do
        start_slow_run
        kill -s "${signal%:*}" -- "$whom$pid"
        wait $pid 2>/dev/null
        is "${signal%:*} to the ${whom:+whole }run leaves nothing" "$?$(ls -A dir)" "${signal#*:}"
    done
done

umask 077
start_slow_run
live=$(ls dir)
"$walprobe" dir --no-timing >/dev/null
if [ "$(id -u)" -eq 0 ]; then shown=755; else shown=700; fi
is "a database can read root's files, and nobody else's" "$(find "dir/$live" -prune -perm $shown) $(find "dir/$live/lock" -perm 644)" "dir/$live dir/$live/lock"
check "a live run's files are left alone" has_scratch_file
kill -s KILL -- -$pid
wait $pid 2>/dev/null
wait_for flock -n "dir/$live/lock" true
has "KILL leaves an obvious name" "$(ls dir)" walprobe-scratch-
cp -R "dir/$live" dir/walprobe-scratch-000000000000
cp -R "dir/$live" elsewhere
"$walprobe" dir --no-timing >/dev/null
is "the next run clears it, but not a look-alike" "$(cd dir && echo */*)" \
    "walprobe-scratch-000000000000/0.tmp walprobe-scratch-000000000000/lock"
rm -r dir/*
ln -s ../elsewhere "dir/$live"
"$walprobe" dir --no-timing >/dev/null
check "a link under such a name is not followed" test -f "dir/$live/0.tmp"
rm "dir/$live"
mv elsewhere "dir/$live"
echo mine >"dir/$live/notes"
"$walprobe" dir --no-timing >/dev/null
is "a user's file in a stale directory stays" "$(cat "dir/$live"/*)" mine
finish
