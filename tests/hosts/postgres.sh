#!/bin/sh
# Embeds walprobe in a copy of the PostgreSQL tree $PG_SOURCE, by the commands in doc/embedding.md,
# and reads the default out of the server that it builds.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
if [ ! -f "$PG_SOURCE/src/include/access/xlogdefs.h" ]; then
    echo "PG_SOURCE='$PG_SOURCE' is not an unpacked PostgreSQL source tree" >&2
    exit 2
fi
for program in autoconf2.69 autoheader2.69 bison flex; do
    command -v $program >/dev/null || { echo "check-postgres needs $program" >&2 && exit 2; }
done
PG_SOURCE=$(cd "$PG_SOURCE" && pwd)
enter_work "$BUILD"
install_walprobe
cp -Rp "$PG_SOURCE" postgres && chmod -R u+w postgres
# shellcheck disable=SC2016
sed -n '/^## PostgreSQL/,/^## [^P]/p' "$SRC/doc/embedding.md" | sed -n '/^```sh/,/^```$/p' | grep -v '^```' >steps.sh
check "the documented steps" in_directory postgres sh -e ../steps.sh

# Only these files hold the default, so the later builds compile nothing else.
build_server() {
    (cd postgres && "$@" --without-readline --without-zlib --without-icu CFLAGS=-O0 &&
        find src/backend \( -name guc.o -o -name guc_tables.o -o -name xlog.o -o -name objfiles.txt -o -name postgres \) \
            -type f -exec rm {} + &&
        "$MAKE" -s -C src/backend generated-headers &&
        "$MAKE" -s -j"$(getconf _NPROCESSORS_ONLN)" -C src/backend) >build.log 2>&1 || tail -n 20 build.log
    sed -n 's/^checking which sync_method to use... \([a-z_]* ([a-z]*\).*/\1)/p' build.log
    postgres/src/backend/postgres --describe-config | awk -F '\t' '$1 == "wal_sync_method" { print $5 }'
}

is "on this disk" "$(build_server ./configure)" "fdatasync (measured)
fdatasync"
is "with slow fsync and fdatasync" "$(build_server preloaded PRELOAD_DELAY=30000 ./configure)" "open_datasync (measured)
open_datasync"
is "pinned" "$(build_server ./configure --with-wal-sync-method=open_sync)" "open_sync (pinned)
open_sync"
finish
