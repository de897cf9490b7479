#!/bin/sh
# A program that was built against release 0.1.0 runs unchanged.
. "$SRC/tests/tap.sh"
enter_work "$BUILD"
old_header=$SRC/tests/fixtures/walprobe-0.1.0.h
library=$BUILD/.libs/libwalprobe.so

mkdir data
check "a host with the old header runs" in_directory data "$tools/old-host"

printf '#include "%s"\n#undef WALPROBE_H\n#undef WALPROBE_VERSION\n#include "%s"\n' \
    walprobe-0.1.0.h walprobe.h >both.c
check "no constant or prototype has changed" cc -Werror -I"${old_header%/*}" -I"$SRC/include" -c both.c

if [ -f "$library" ] && command -v objdump >/dev/null; then
    is "the library keeps its name" "$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')" libwalprobe.so.0
    is "the old symbol version has the old functions, and no other" \
        "$(objdump -T "$library" | awk '$(NF ? NF - 1 : 0) == "WALPROBE_0.1" && $NF ~ /^walprobe_/ { print $NF }' | sort)" \
        "$(sed -n '/^typedef/d; s/^[a-z].*[ *]\(walprobe_[a-z_]*\)(.*/\1/p' "$old_header" | sort)"
else
    skip "the name and the symbol versions" "needs objdump, and the shared library as ELF"
fi
finish
