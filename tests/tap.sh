# shellcheck shell=sh
# Sourced by every shell test: TAP output, a work directory, and reading reports.
# SRC and BUILD name the source and build directories.

set -u
unset CONFIG_SITE SOURCE_DATE_EPOCH MAKEFLAGS MFLAGS MAKELEVEL NO_COLOR
LC_ALL=C
export LC_ALL
# shellcheck disable=SC2034
walprobe=$BUILD/walprobe
tools=$BUILD/tests/bin
tap_count=0
tap_failed=0

skip_all() {
    echo "1..0 # SKIP $1"
    exit 0
}

# Skips the whole file unless each program, by name or path, is there.
need() {
    for needed; do
        command -v "$needed" >/dev/null || skip_all "needs ${needed##*/}"
    done
}

# A sync is fake on a filesystem that lives in memory.
builds_in_memory() {
    case $(stat -f -c %T "$BUILD" 2>/dev/null) in
    tmpfs | ramfs) return 0 ;;
    *) return 1 ;;
    esac
}

need_disk() {
    ! builds_in_memory || skip_all "needs a build directory on a disk"
}

# Makes $work in the directory given, and goes there.
enter_work() {
    work=$(mktemp -d "$1/walprobe-test.XXXXXX") && cd "$work" || exit 1
    trap 'leave_work' EXIT
    trap 'exit 1' INT TERM HUP
}

leave_work() {
    cd / && chmod -R u+rwx "$work" && rm -rf "$work"
}

pass() {
    tap_count=$((tap_count + 1))
    printf 'ok %d - %s\n' "$tap_count" "$1"
}

# fail NAME DETAIL
fail() {
    tap_count=$((tap_count + 1))
    tap_failed=$((tap_failed + 1))
    printf 'not ok %d - %s\n' "$tap_count" "$1"
    printf '%s\n' "$2" | tail -n 40 | sed 's/^/# /'
}

skip() {
    pass "$1 # SKIP $2"
}

# is NAME GOT WANTED
is() {
    if [ "$2" = "$3" ]; then pass "$1"; else fail "$1" "got '$2', wanted '$3'"; fi
}

# has NAME TEXT PART
has() {
    case $2 in
    *"$3"*) pass "$1" ;;
    *) fail "$1" "$2
does not hold '$3'" ;;
    esac
}

# check NAME COMMAND...
check() {
    check_name=$1
    shift
    if check_output=$("$@" 2>&1); then pass "$check_name"; else fail "$check_name" "$check_output"; fi
}

# Runs a command, and keeps what it did in $status, $out and $err.
run() {
    "$@" >"$work/stdout" 2>"$work/stderr"
    status=$?
    out=$(cat "$work/stdout")
    err=$(cat "$work/stderr")
}

# refuses NAME PART COMMAND...: exit 2, and one line on standard error that holds PART.
refuses() {
    refuses_name=$1 refuses_part=$2
    shift 2
    run "$@"
    case $status:$(wc -l <"$work/stderr" | tr -d ' '):$out:$err in
    2:1::*"$refuses_part"*) pass "$refuses_name" ;;
    *) fail "$refuses_name" "status $status: $out$err" ;;
    esac
}

# json FILTER: from the report in $out.
json() {
    printf '%s\n' "$out" | jq -r "$1"
}

# verdicts METHOD...: "real/seen fake/missing real"
verdicts() {
    json "[.verdicts[$(printf '"%s",' "$@" | sed 's/,$//')] | [.value, .flush // empty] | join(\"/\")] | join(\" \")"
}

# The four sync methods that Linux has; each distinct answer once.
sync_verdicts() {
    verdicts fdatasync fsync open_datasync open_sync | tr ' ' '\n' | sort -u | paste -s -d ' ' -
}

# choice NAME: "fdatasync/measured"
choice() {
    json ".choices.$1_method | .value + \"/\" + .origin"
}

# preloaded VARIABLE=VALUE... COMMAND...
preloaded() {
    env LD_PRELOAD="$tools/preload.so" "$@"
}

# wait_for COMMAND...: until it succeeds, for half a minute at most.
wait_for() {
    wait_tries=0
    until "$@" >/dev/null 2>&1; do
        [ $((wait_tries += 1)) -lt 1500 ] || {
            fail "waiting for $*" "gave up"
            return 1
        }
        sleep 0.02
    done
}

# in_directory DIR COMMAND...
in_directory() {
    (cd "$1" && shift && "$@")
}

is_empty() {
    [ -z "$(ls -A "$1")" ]
}

finish() {
    echo "1..$tap_count"
    [ "$tap_failed" -eq 0 ]
}
