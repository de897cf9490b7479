#!/bin/sh
# Breaks walprobe in each way that a table lists, and fails unless a test notices.
#
#     make check-mutants [ONLY=probes/real.c]
#
# ONLY keeps the files whose path begins with it. The tree is left alone. For a unit test, a broken
# copy of one file is linked ahead of the library, and so takes the place of the original. For a
# shell test, the file is broken in a copy of the whole tree, and make brings that up to date.
set -u
table=${1:-$SRC/tests/mutants/breaks.table}
work=$(mktemp -d "$BUILD/mutants.XXXXXX") || exit 1
trap 'cd "$BUILD" && rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
cd "$work" || exit 1
tried=0 caught=0
build_in_source=${BUILD##*/}
tree=$work/tree

give_up() {
    echo "$0: $1" >&2
    cat log >&2
    exit 1
}

list_objects() {
    # shellcheck disable=SC2016
    printf 'list:\n\t@echo $(tests_bin_%s_OBJECTS)\n' "$(echo "$1" | tr - _)" |
        (cd "$BUILD" && MAKEFLAGS='' "$MAKE" -s -f Makefile -f - list)
}

# unit_test_passes TEST [OBJECT]: links and runs the unit test that make builds as tests/bin/TEST.
# shellcheck disable=SC2086
unit_test_passes() {
    [ -s "$1.objects" ] || list_objects "$1" >"$1.objects"
    # The broken object replaces one that the test links directly, too.
    objects=$(tr ' ' '\n' <"$1.objects" | grep -vxF "${2:+${file%.c}.o}")
    (cd "$BUILD" && $LINK -o "$work/program" ${2:+"$work/$2"} $objects .libs/libcommand.a .libs/libinternal.a $LIBS -ldl) \
        >log 2>&1 || give_up "cannot link the test $1"
    CMOCKA_TEST_ABORT=1 timeout 120 ./program </dev/null >log 2>&1
} 2>>log

# The copy keeps its objects and their times, so that a break costs one compilation.
copy_tree() {
    [ ! -d "$tree" ] || return 0
    grep -x 'srcdir = \.\.' "$BUILD/Makefile" >log ||
        give_up "shell tests need a build directory as ./bootstrap makes it"
    mkdir "$tree"
    for large in 'mutants.*' 'walprobe-test.*' matrix stacks bench-results zig; do
        echo "./$build_in_source/$large"
    done >excluded
    tar -C "$SRC" --format=posix --exclude=./.git -X excluded -cf - . | tar -C "$tree" -xf - 2>log ||
        give_up "cannot copy the tree"
}

# shell_test_passes FOLDER/NAME
shell_test_passes() {
    SRC=$tree BUILD=$tree/$build_in_source timeout 900 sh "$tree/tests/$1.sh" </dev/null >log 2>&1
}

check_unbroken() {
    case $1 in
    */*)
        copy_tree
        shell_test_passes "$1" || give_up "the test $1 fails with nothing broken"
        ! grep -q '^1\.\.0' log || give_up "the test $1 cannot run here"
        ;;
    *) unit_test_passes "$1" || give_up "the test $1 fails with nothing broken" ;;
    esac
}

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

try_unit_test() {
    compile || { echo "DOES NOT COMPILE" && return; }
    unit_test_passes "$1" broken.o || echo "caught by $1"
}

try_shell_test() {
    cat "$broken" >"$tree/$file"
    if ! MAKEFLAGS='' "$MAKE" -C "$tree/$build_in_source" all >log 2>&1; then
        echo "DOES NOT COMPILE"
    elif ! shell_test_passes "$1"; then
        echo "caught by $1 ($(sed -n 's/^not ok [0-9]* - //p' log | head -n 1))"
    fi
    cat "$SRC/$file" >"$tree/$file"
}

# Prints what became of the break on one line of the table.
try_break() {
    broken=broken.${file##*.}
    replace "$SRC/$file" "${1%% ==> *}" "${1#* ==> }" >"$broken" ||
        { echo "NO SINGLE MATCH" && return; }
    for test in $tests; do
        case $test in
        */*) outcome=$(try_shell_test "$test") ;;
        *) outcome=$(try_unit_test "$test") || exit 1 ;;
        esac
        [ -z "$outcome" ] || { echo "$outcome" && return; }
    done
    echo SURVIVES
}

for test in $(grep "^@ ${ONLY:-}" "$table" | sed 's/.*: //' | tr ' ' '\n' | sort -u); do
    check_unbroken "$test"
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
