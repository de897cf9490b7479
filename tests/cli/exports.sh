#!/bin/sh
# What the library exports, imports and documents.
. "$SRC/tests/tap.sh"
library=$BUILD/.libs/libwalprobe.so
need nm
[ -f "$library" ] || skip_all "needs the shared library, as ELF"

declared=$(grep -v '^typedef' "$SRC/include/walprobe.h" | grep -o 'walprobe_[a-z_]*(.[^)]\|walprobe_[a-z_]*(void' | sed 's/(.*//' | sort -u)
is "the version script lists what the header declares" \
    "$(grep -o 'walprobe_[a-z_]*' "$SRC/lib/api/walprobe.map" | sort)" "$declared"
is "the library exports just that, versioned" \
    "$(nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' | sed 's/@@WALPROBE_[0-9.]*$/@/' | sort)" \
    "$(echo "$declared" | sed 's/$/@/' | sort)"
is "it does not print, fork, exit, use threads or handle signals" \
    "$(nm -D --undefined-only "$library" | grep -E ' (_*v?f?printf(_chk)?|f?puts|perror|v?fork|_?exit|abort|signal|sigaction|pthread_.*)(@|$)')" ""
is "walprobe(3) describes each function" \
    "$(for name in $declared; do grep -q "$name" "$SRC/doc/walprobe.3" || echo "$name"; done)" ""
if [ -x "$walprobe" ]; then
    is "walprobe(1) describes each option" "$("$walprobe" --help | grep -o -- '--[a-z-]*' | sort -u |
        while read -r name; do sed 's/\\-/-/g' "$SRC/doc/walprobe.1" | grep -q -- "$name" || echo "$name"; done)" ""
fi
finish
