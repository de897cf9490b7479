#!/bin/sh
# The shape of the tree, as doc/developers.md draws it: data flows one way.
. "$SRC/tests/tap.sh"

folders='api run format decide measure observe method model os util'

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
    decide | format) includes_only "lib/$folder" model util ;;
    *) includes_only "lib/$folder" "$@" ;;
    esac
    check "lib/$folder opens with an account of itself" grep -q "^/\* $folder/: " "$SRC/lib/$folder"/*.[ch]
done
includes_only src/front run format decide method model os util
is "the command's folders reach the library only through reports.h, probing.h and front/cli.h" \
    "$(grep -l '^#include ".*lib/' "$SRC"/src/*/*.[ch])" ""

# no_circle NAME EDGES: each line of EDGES is "USER USED".
no_circle() {
    if [ -z "$2" ]; then
        fail "$1" "found nothing to check"
    else
        is "$1" "$(echo "$2" | sort -u | tsort 2>&1 >/dev/null)" ""
    fi
}

sources=$(cd "$SRC" && find lib src -name '*.[ch]' | sed 's|//|/|')
# shellcheck disable=SC2086
includes=$(cd "$SRC" && awk -F '"' '/^#include "/ {
    path = FILENAME
    sub(/[^\/]*$/, $2, path)
    while (sub(/[a-z_]+\/\.\.\//, "", path))
        ;
    print FILENAME, path
}' $sources)
no_circle "no files include each other, taking a header and its C file as one" "$(echo "$includes" | sed 's/\.[ch]//g')"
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

is "the model, deciding and formatting cannot reach a system call" \
    "$(grep -lE 'os->|os/os\.h|<(fcntl|unistd|time|sys/.*)\.h>' "$SRC"/lib/model/*.[ch] "$SRC"/lib/decide/*.[ch] \
        "$SRC"/lib/format/*.[ch])" ""
is "observing and measuring know no verdict and no report" \
    "$(grep -lE 'WALPROBE_(VERDICT|FLUSH|ORIGIN)_|report\.h' "$SRC"/lib/observe/*.[ch] "$SRC"/lib/measure/*.[ch])" ""
is "only os/ and util/ ask which system this is" \
    "$(grep -lE '^#\s*(if|ifdef|elif)\b' "$SRC"/lib/*/*.[ch] | grep -v '/lib/\(os\|util\)/')" ""
is "each call in the system-call table has a contract" \
    "$(awk '/^    X\(/ && last !~ /\*\/ \\$/; { last = $0 }' "$SRC/lib/os/os.h")" ""
finish
