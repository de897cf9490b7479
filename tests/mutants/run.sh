#!/bin/sh
# Breaks the library in each way that a table lists, and fails unless a unit test notices.
#
#     make check-mutants [ONLY=lib/decide/flush.c]
#
# The tree is left alone. A broken copy of one file is compiled and linked ahead of the library,
# so that it takes the place of the original. ONLY keeps the files whose path begins with it.
set -u
table=${1:-$SRC/tests/mutants/breaks.table}
work=$(mktemp -d "$BUILD/mutants.XXXXXX") || exit 1
trap 'cd "$BUILD" && rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
cd "$work" || exit 1
tried=0 caught=0

give_up() {
    echo "$0: $1" >&2
    cat log >&2
    exit 1
}

# passes TEST [OBJECT]: links and runs a unit test, which is one file or a folder of them.
# shellcheck disable=SC2086
passes() {
    if [ -d "$SRC/tests/unit/$1" ]; then objects='/*.o'; else objects=.o; fi
    $LINK -o program ${2:-} "$BUILD/tests/unit/$1"$objects "$BUILD/tests/.libs/libsim.a" \
        "$BUILD/.libs/libinternal.a" $LIBS >log 2>&1 || give_up "cannot link the test $1"
    CMOCKA_TEST_ABORT=1 timeout 120 ./program </dev/null >log 2>&1
} 2>>log

# replace FILE OLD NEW: prints the changed file. Fails unless OLD is in it exactly once.
replace() {
    OLD=$2 NEW=$3 awk '
        BEGIN { old = ENVIRON["OLD"] }
        (at = index($0, old)) > 0 {
            rest = substr($0, at + length(old))
            found += 1 + (index(rest, old) > 0)
            $0 = substr($0, 1, at - 1) ENVIRON["NEW"] rest
        }
        { print }
        END { exit found != 1 }' "$1"
}

# A broken header is read first, so that its include guard keeps the original out.
# shellcheck disable=SC2086
compile() {
    case $file in
    *.h) set -- -include broken.h "$SRC/$user" ;;
    *) set -- broken.c ;;
    esac
    $COMPILE -O0 -g0 -w -I"$SRC/${file%/*}" -c -o broken.o "$@" >log 2>&1
}

# Prints what became of the break on one line of the table.
try_break() {
    replace "$SRC/$file" "${1%% ==> *}" "${1#* ==> }" >"broken.${file##*.}" ||
        { echo "NO SINGLE MATCH" && return; }
    compile || { echo "DOES NOT COMPILE" && return; }
    for test in $tests; do
        passes "$test" broken.o || { echo "caught by $test" && return; }
    done
    echo SURVIVES
}

for test in $(grep "^@ ${ONLY:-}" "$table" | sed 's/.*: //' | tr ' ' '\n' | sort -u); do
    passes "$test" || give_up "the test $test fails with nothing broken"
done

while IFS= read -r line; do
    case $line in
    '' | '#'*) ;;
    '@ '*)
        heading=${line%%: *} tests=${line#*: }
        file=${heading#@ } user=${heading##* }
        file=${file%% *}
        ;;
    *)
        case $file in "${ONLY:-}"*) ;; *) continue ;; esac
        result=$(try_break "$line") || exit 1
        tried=$((tried + 1))
        case $result in caught*) caught=$((caught + 1)) ;; esac
        printf '%s: %s: %s\n' "$result" "$file" "$line"
        ;;
    esac
done <"$table"
echo "$caught of $tried breaks were caught"
[ "$tried" -gt 0 ] && [ "$caught" -eq "$tried" ]
