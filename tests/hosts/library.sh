#!/bin/sh
# The single file as the library, in a project that has only what walprobize --library copies.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need "$walprobe" nm
enter_work "$BUILD"
"$BUILD/walprobize" --library >/dev/null
is "a project with no build system gets two files" "$(echo *)" "walprobe-probe.c walprobe.h"

# exports COMPILER [FLAG]: its warnings, and then the names that the object defines.
exports() {
    "$@" -std=c99 -pedantic -Wall -Wextra -Wmissing-prototypes -c walprobe-probe.c 2>&1 &&
        nm -gP walprobe-probe.o | awk '$2 != "U" { sub(/^_/, ""); print $1 }' | sort
}

for compiler in gcc clang; do
    can $compiler $compiler || continue
    is "$compiler: the lean file has no warning, and so no function that configure does not use" \
        "$($compiler -std=c99 -pedantic -Wall -Wextra -c -o lean.o "$BUILD/walprobe-lean.c" 2>&1)" ""
    is "$compiler: the program has no warning, and exports no function but main" \
        "$(exports $compiler | grep -vx cli_run_command)" main
    is "$compiler: the library has no warning, and exports the public names" \
        "$(exports $compiler -DWALPROBE_LIBRARY)" "$(grep -o 'walprobe_[a-z_]*' "$SRC/lib/api/walprobe.map" | sort)"
done

[ -f walprobe-probe.o ] || cc -DWALPROBE_LIBRARY -c walprobe-probe.c
"$walprobe" --no-timing --format=header --output=walprobe_config.h
check "the example builds on it" cc -pthread -I. -o append-log "$SRC/examples/append-log.c" walprobe-probe.o
mkdir data
is "and runs" "$(./append-log init data >/dev/null && ./append-log add data one >/dev/null && ./append-log list data)" one
finish
