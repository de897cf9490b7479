#!/bin/sh
# make check-oracle OLD=PROGRAM [NEW=PROGRAM] [ONLY=PATTERN] [STACKS=PATTERNS]
#
# Runs two programs on every case of oracle-cases.sh, and lists where their verdicts, flush findings
# or choices differ. A busy disk's answers vary, so a case fails only if, in TRIES runs (8), the two
# never give the same answer, or NEW alone says "real". The answers go to oracle/ in the build directory.
#
#   OLD, NEW  the command, a host's probe, or a single C file to build one from; NEW is ./walprobe.
#             A host's probe gives no flush finding for a sync that is not real
#   ONLY      a shell pattern for the names of cases, which are PLACE/TRIAL: 'xfs/*' or '*/timed*'
#   IGNORE    questions to leave out, such as 'extend_method directory_sync'
#   STACKS    as for check-stacks, with KERNELS: also compares on those, in guests, whatever ONLY says.
#             OLD and NEW must then be C files
. "$SRC/tests/lab/lab.sh"
. "$SRC/tests/lab/crowd.sh"
. "$SRC/tests/bench/oracle-cases.sh"
need_lab_disk
need mkfs.xfs mkfs.btrfs sfdisk eatmydata strace "$built/neighbour" "$built/netfs"
only=${ONLY:-*}
tries=${TRIES:-8}
results=$BUILD/oracle

bail_out() {
    echo "Bail out! $1"
    exit 2
}

# take_program old|new PATH: as bin/old or bin/new, where any user can run it. A guest needs a static one.
take_program() {
    case $2 in
    '') bail_out "OLD must name a program" ;;
    *.c) in_directory "$BUILD" cc -O1 -c -o "$work/$1.o" "$2" && cc -o "bin/$1" "$1.o" && cc -static -o "static-$1" "$1.o" ;;
    *) in_directory "$BUILD" install "$2" "$work/bin/$1" ;;
    esac || bail_out "cannot use $2"
    ldd "bin/$1" 2>/dev/null | grep -q '=>' || bail_out "$2 is not a dynamic program, so no liar can be loaded into it"
    [ -z "${STACKS-}" ] || [ -e "static-$1" ] || bail_out "STACKS needs C files, such as NEW=walprobe-lean.c"
}

writes_json() {
    "bin/$1" --format=json --no-timing ram 2>/dev/null | grep -q '"verdicts"'
}

# These two turn a reply into lines of QUESTION ANSWER.
read_json() {
    jq -r '(.verdicts | to_entries[] | "\(.key) \([.value | .value, .flush // empty] | join("/"))"),
        (.choices | to_entries[] | "\(.key) \(.value.value)/\(.value.origin)")' "$1"
}

read_configure() {
    awk '$1 == "answer" && $2 ~ /^verdict_/ { print substr($2, 9), $3 ($5 == "flush" ? "/" $6 : "") }
        $1 == "answer" && $2 !~ /^verdict_/ { print $2, $3 "/" $4 }' "$1"
}

# take_reply old|new
take_reply() {
    "read_$format" "$1.reply" | sed "s/^/$1 /" >>answers
}

# Prints a line for each question in ./answers with more than one answer, after "differs" or "varies".
differences() {
    awk -v ignored=" ${IGNORE-} " -f "$SRC/tests/bench/oracle.awk" answers
}

# judge CASE: by ./answers.
judge() {
    sed "s|^|$1 |" answers >>"$results/answers"
    differences >found
    sed "s|^|$1 |" found >>"$results/differences"
    if ! grep -q '^old ' answers; then
        fail "$1" "OLD gave no answers: $(cat old.errors)"
    elif grep -q '^differs' found; then
        fail "$1" "$(cat found)"
    else
        pass "$1"
        sed 's/^/# /' found
    fi
}

# ask old|new [WRAPPER]... -- [OPTION]...
ask() {
    side=$1
    shift
    for word; do
        shift
        if [ "$word" = -- ]; then set -- "$@" "$work/bin/$side" --format="$format"; else set -- "$@" "$word"; fi
    done
    as_user "$@" "$dir" >"$side.reply" 2>"$side.errors"
    take_reply "$side"
}

is_wanted() {
    # shellcheck disable=SC2254
    case $1 in $only) return 0 ;; esac
    return 1
}

# trial NAME [WRAPPER]... -- [OPTION]...: in $dir of $place, which is made for the first trial that is wanted.
trial() {
    title=$place/$1
    shift
    is_wanted "$title" || return 0
    if [ -z "$dir" ]; then
        dir=mnt
        eval "$making"
    fi
    : >answers
    for _ in $(seq "$tries"); do
        ask old "$@"
        ask new "$@"
        differences | grep -q '^differs' || break
    done
    judge "$title"
    neighbours_are_alive || fail "$title" "a neighbour has stopped"
}

# at PLACE COMMANDS: the trials that follow are in ./mnt as COMMANDS leave it, unless those set $dir.
at() {
    clear_lab
    place=$1 making=$2 dir=
}

compare_stacks() {
    format=configure
    # shellcheck disable=SC2016
    BUILD=$work/guests PROBE=$work/static-new OTHER_PROBE=$work/static-old RUN='for program in other-probe probe; do
        echo "== $program"
        $program --format=configure --no-timing --max-time=120s $(cat /run/options) . || :
    done' sh "$SRC/tests/stacks/run.sh" shell >guests.log 2>&1 || fail "the guests" "$(grep -v '^ok\|^# [a-z]* ' guests.log)"
    for output in guests/stacks/*/*.output; do
        [ -f "$output" ] || { fail "the guests" "no stack was probed: $(cat guests.log)" && return; }
        sed '/^== probe$/,$d' "$output" | tee old.errors >old.reply
        sed '1,/^== probe$/d' "$output" >new.reply
        : >answers
        take_reply old
        take_reply new
        output=${output#guests/stacks/}
        judge "${output%.output}"
    done
}

take_program old "${OLD-}"
take_program new "${NEW:-$walprobe}"
format=configure
if writes_json old && writes_json new; then format=json; fi
mkdir -p "$results" guests && : >"$results/answers" && : >"$results/differences"
lab_cases
clear_lab
[ -z "${STACKS-}" ] || compare_stacks
[ $tap_count -gt 0 ] || bail_out "ONLY names no case"
echo "# $tap_failed of $tap_count cases differ; see $results/differences"
finish
