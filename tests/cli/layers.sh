#!/bin/sh
# The shape of the tree, as doc/architecture.md draws it: data flows one way.
. "$SRC/tests/tap.sh"

folders='api run format decide measure observe method model os util'

# includes_only DIRECTORY FOLDER...: of the folders of lib/ and probes/, besides itself.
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
includes_only probes/front run format decide method model os util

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
