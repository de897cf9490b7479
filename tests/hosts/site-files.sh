#!/bin/sh
# Meson, CMake and make do not run a site file. Their script must find what a shell would, or stop with the line.
# shellcheck disable=SC2016
. "$SRC/tests/tap.sh"
enter_work "$BUILD"

# read_site LINE...
read_site() {
    printf '%s\n' "$@" >site
    rm -f header.h
    run env walprobe_system=make walprobe_header=header.h walprobe_probe=no walprobe_config_site=site \
        sh "$BUILD/walprobe-header.sh"
}

# gives NAME METHOD LINE...
gives() {
    name=$1 method=$2
    shift 2
    read_site "$@"
    is "$name" "$status $(sed -n 's/.*DEFAULT_SYNC_METHOD_NAME //p' header.h)$err" "0 \"$method\""
}

# stops_at NAME NUMBER LINE...
stops_at() {
    name=$1 number=$2
    shift 2
    read_site "$@"
    is "$name stops the build" "$status $(echo "$err" | grep -F "site:$number: " | grep -cF -e "$(sed -n "${number}p" site)")" "1 1"
}

ours=walprobe_cv_sync_method
gives "a semicolon" fsync "$ours=fsync;"
gives "OpenEmbedded's idiom" fsync "$ours=\${$ours=fsync}"
gives "quotes and a comment" fsync ": \"\${$ours:=fsync}\"   # it's quicker"
gives "the later of two" fsync "$ours=open_sync" "export $ours='fsync'"
gives "but the form with a colon gives way" open_sync "$ours=open_sync" ": \${$ours=fsync}"
gives "after a branch about something else" fsync 'if test "$prefix" = /usr; then' '  sysconfdir=/etc' 'fi' "$ours=fsync"
gives "a file with nothing of ours" fdatasync 'case $host in' '*) touch ran; return ;;' 'esac' "# $ours=fsync"

stops_at "a branch" 2 'if test "$host_alias" = aarch64-linux-gnu; then' '  walprobe_cv_verdict_open_datasync=real' 'fi'
stops_at "a case" 3 'case $(uname -s) in' 'Plan9)' "$ours=fsync" ';;' 'esac'
stops_at "a function" 2 'never() {' "$ours=fsync" '}'
stops_at "a condition on the same line" 1 "false && $ours=fsync"
stops_at "a condition on the line before" 2 'false &&' "$ours=fsync"
stops_at "a continued line" 2 "echo \\" "$ours=fsync"
stops_at "a here-document" 2 ': <<END' "$ours=fsync" END
stops_at "an early return" 2 'test -n "$cross" || return 0' "$ours=fsync"
stops_at "one with no blank before it" 2 'test -n "$cross" ||return' "$ours=fsync"
stops_at "one in a case" 2 'case $host in x)exit;; esac' "$ours=fsync"
stops_at "a pin as configure holds it" 1 with_wal_sync_method=fsync
stops_at "a command for a value" 1 "$ours=\$(touch ran)"
echo "$ours=fsync" >server.site
stops_at "another file of answers" 1 '. ./server.site'
stops_at "one in braces" 1 '{ . ./server.site; }'
stops_at "one in an else" 1 'if false; then :; else . ./server.site; fi'
stops_at "one that is evaluated" 1 'eval "$(cat ./server.site)"'
stops_at "one with no blank before it" 1 'true &&. ./server.site'
read_site 'find . -name source -prune; eval "ac_cv_$v=yes"'
is "a line that reads no file draws no warning" "$status $err" "0 "
read_site 'test -f ./server.site || . /dev/null'
is "only the file that is read can stop the build" "$status" 0
read_site '. "$(dirname "$0")/other"'
has "a file that cannot be found without a shell gets a warning" "$status $err" "0 WARNING: walprobe: ./site:1: "
check "nothing was run" test ! -e ran
finish
