#!/bin/sh
# The shape of the tree, as doc/developers.md draws it: data flows one way.
. "$SRC/tests/tap.sh"

folders='api report format method model util'

# includes_only DIRECTORY FOLDER...: of the folders of lib/ and src/, besides itself.
includes_only() {
    directory=$1
    shift
    included=$(sed -n 's|^#include "\.\./\(.*/\)\{0,1\}\([a-z]*\)/[a-z_]*\.[ch]"|\2|p' "$SRC/$directory"/*.[ch]) ||
        included=unreadable
    is "$directory includes only: $*" "$(echo "$included" | grep -Evx "|include|$(echo "$*" | tr ' ' '|')")" ""
}

is "lib/ holds those folders, and no loose file" "$(cd "$SRC/lib" && echo *)" \
    "$(echo "$folders" | tr ' ' '\n' | sort | paste -s -d ' ' -)"

# shellcheck disable=SC2086
set -- $folders
for folder; do
    shift
    case $folder in
    format) includes_only "lib/$folder" model util ;;
    *) includes_only "lib/$folder" "$@" probes ;;
    esac
    check "lib/$folder opens with an account of itself" grep -q "^/\* $folder/: " "$SRC/lib/$folder"/*.[ch]
done
includes_only src/front report format method model util
is "the command's folders reach the library only through reports.h, probing.h and front/" \
    "$(grep -lE '^#include ".*(lib|probes)/' "$SRC"/src/*/*.[ch] | grep -v /src/front/)" ""
is "the core includes nothing from outside itself" \
    "$(grep -l '^#include "\.\./' "$SRC"/probes/*.[ch] | grep -v /walprobe-probe.c)" ""

# no_circle NAME EDGES: each line of EDGES is "USER USED".
no_circle() {
    if [ -z "$2" ]; then
        fail "$1" "found nothing to check"
    else
        is "$1" "$(echo "$2" | sort -u | tsort 2>&1 >/dev/null)" ""
    fi
}

sources=$(cd "$SRC" && find probes lib src -name '*.[ch]' ! -name 'walprobe-*' ! -name parts.c | sed 's|//|/|')
# shellcheck disable=SC2086
includes=$(cd "$SRC" && awk -F '"' '/^#include "/ {
    path = FILENAME
    sub(/[^\/]*$/, $2, path)
    while (sub(/[a-z_]+\/\.\.\//, "", path))
        ;
    print FILENAME, path
}' $sources)
# The core's headers are each shared by several files, whose order the calls below give.
no_circle "no files include each other, taking a header and its C file as one" \
    "$(echo "$includes" | sed 's/\.[ch]//g' | grep -v '^probes/')"
no_circle "nor do any folders" "$(echo "$includes" | grep -v '^src/main\.c' | sed 's|/[^/ ]*\.[ch]||g')"

# A folder's shared header would hide a circle of calls, so those are read from the objects.
objects=$(for file in $sources; do
    case $file in *.h) continue ;; esac
    for object in "${file%.c}.o" "${file%/*}/.libs/$(basename "$file" .c).o"; do
        [ ! -f "$BUILD/$object" ] || { echo "$object" && break; }
    done
done)
# shellcheck disable=SC2086
no_circle "no files call each other" "$(cd "$BUILD" && nm -A -P -g $objects 2>/dev/null | awk '
    $3 == "U" { user[NR] = $1; wanted[NR] = $2; next }
    { home[$2] = $1 }
    END { for (i in user) if (wanted[i] in home) print user[i], home[wanted[i]] }')"

is "the model and the formats include no system header" \
    "$(grep -lE '<(fcntl|unistd|time|sys/.*)\.h>' "$SRC"/lib/model/*.[ch] "$SRC"/lib/format/*.[ch])" ""
is "the rules on what is real and what is chosen make no call that could add to the evidence" \
    "$(cd "$SRC/probes" && grep -lE 'WP_DO|wp_poll|wp_clock' real.c baseline.c choices.c)" ""

# These may only fall.
check "the C file that a host carries has at most 4,400 lines" test "$(wc -l <"$BUILD/walprobe-lean.c")" -le 4400
check "and with the macros, 5,400" test "$(cat "$BUILD/walprobe-lean.c" "$BUILD/walprobe.m4" | wc -l)" -le 5400
finish
