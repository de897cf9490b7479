#!/bin/sh
# Embeds walprobe in a copy of the PostgreSQL tree $PG_SOURCE, by the scripts in examples/,
# and reads the defaults out of the servers that it builds.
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

example() {
    in_directory postgres sh "$SRC/examples/$1.sh"
}

# build_SYSTEM OPTIONS [WRAPPER]...: configures with those options, spelt as Meson's, and builds only the server.
build_autoconf() {
    options=$(echo "$1" | sed 's/wal-probe=disabled/--disable-wal-probe/; s/[a-z-]*-method=/--with-&/g')
    shift
    # Only these files hold the defaults, so the later builds compile nothing else.
    # shellcheck disable=SC2086
    "$@" ./configure $options --without-readline --without-zlib --without-icu CFLAGS=-O0 &&
        find src/backend \( -name guc.o -o -name guc_tables.o -o -name xlog.o -o -name fd.o -o -name objfiles.txt -o -name postgres \) \
            -type f -exec rm {} + &&
        "$MAKE" -s -C src/backend generated-headers &&
        "$MAKE" -s -j"$jobs" -C src/backend && cp src/backend/postgres ../server/bin
}

build_meson() {
    options=$(echo "wal-probe=auto wal-sync-method= wal-prealloc-method= file-extend-method= $1" | sed 's/[a-z-]*=/-Dwalprobe:&/g')
    shift
    [ ! -d build ] || options="$options --reconfigure"
    # shellcheck disable=SC2086
    "$@" meson setup build --buildtype=plain --auto-features=disabled --libdir=lib $options || return
    # As above: ninja compares times, so the header is made to look old.
    if [ -f build/src/backend/postgres ]; then
        touch -r COPYRIGHT build/src/include/pg_config.h
        find build/src/backend \( -name '*_guc_tables.c.o' -o -name '*_xlog.c.o' -o -name '*_fd.c.o' \) -exec rm {} +
    fi
    ninja -j"$jobs" -C build src/backend/postgres && cp build/src/backend/postgres ../server/bin
}

# gives NAME WANTED OPTIONS [WRAPPER]...: the origin of the sync method, and the server's defaults.
gives() {
    name=$1 wanted=$2
    shift 2
    rm -f server/bin/postgres
    in_directory postgres "build_$system" "$@" >build.log 2>&1 || {
        fail "$system: $name" "$(cat build.log)"
        return
    }
    got=$(sed -nE 's/.*(Message: sync_method:|which sync_method to use...) [a-z_]* \(([a-z]*).*/\2/p' build.log)
    # --describe-config shows every boolean as false, so -C is asked instead.
    got="$got $(server/bin/postgres -C wal_init_zero -D server)"
    got="$got $(server/bin/postgres --describe-config | sort -r |
        awk -F '\t' '$1 == "wal_sync_method" || $1 == "file_extend_method" { print $5 }' | paste -s -d ' ' -)"
    grep -q file_extend_method postgres/src/include/storage/fd.h || wanted=${wanted% *}
    is "$system: $name" "$got$(grep 'WARNING: \(walprobe\|unrecognized\)' build.log)" "$wanted"
}

jobs=$(getconf _NPROCESSORS_ONLN)
# As much of an installation as the server needs to read its settings.
mkdir -p server/bin server/lib/postgresql server/share && touch server/postgresql.conf server/postgresql.auto.conf
cp -R postgres/src/timezone/tznames server/share/timezonesets
extend=file-extend-method=write_zeros
grep -q file_extend_method postgres/src/include/storage/fd.h || extend=
walprobe --log=postgresql --no-timing --write-method=buffered --sync-method=fsync --prealloc-method=sparse \
    --extend-method=write_zeros --format=site >server.site

check "the documented edits of the sources" example postgresql
check "and of configure" example postgresql-autoconf
systems=autoconf
# Meson comes first, since it refuses a tree that was configured in place.
if [ -f postgres/meson.build ] && can Meson meson ninja; then
    check "and of meson.build" example postgresql-meson
    systems='meson autoconf'
fi
for system in $systems; do
    gives "disabled, it has the unpatched defaults" "default on fdatasync posix_fallocate" wal-probe=disabled
    gives "with slow fsync and fdatasync" "measured on open_datasync posix_fallocate" wal-prealloc-method=write_zeros \
        preloaded PRELOAD_DELAY=30000
    gives "pinned" "pinned off open_sync write_zeros" "wal-sync-method=open_sync wal-prealloc-method=sparse $extend"
    gives "from a site file" "preset off fsync write_zeros" '' env CONFIG_SITE="$work/server.site"
done
finish
