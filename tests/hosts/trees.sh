#!/bin/sh
# Embeds walprobe in copies of $LMDB_SOURCE, $LEVELDB_SOURCE, $DQLITE_SOURCE and $GDBM_SOURCE, by the
# scripts in examples/, and watches the system calls of what they build. A tree that is not named is skipped.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"

give_up() {
    echo "check-trees: $1" >&2
    exit 2
}

# tree_with DIR FILE: prints DIR from the root.
tree_with() {
    [ -z "$1" ] || [ -f "$1/$2" ] || give_up "'$1' has no $2"
    [ -z "$1" ] || (cd "$1" && pwd)
}

[ -n "$LMDB_SOURCE$LEVELDB_SOURCE$DQLITE_SOURCE$GDBM_SOURCE" ] ||
    give_up "give LMDB_SOURCE, LEVELDB_SOURCE, DQLITE_SOURCE or GDBM_SOURCE"
command -v strace >/dev/null || give_up "needs strace"
lmdb=$(tree_with "$LMDB_SOURCE" libraries/liblmdb/mdb.c) && leveldb=$(tree_with "$LEVELDB_SOURCE" util/env_posix.cc) &&
    dqlite=$(tree_with "$DQLITE_SOURCE" src/raft/uv_prepare.c) && gdbm=$(tree_with "$GDBM_SOURCE" src/fullio.c) || exit
enter_work "$BUILD"
install_walprobe
jobs=$(getconf _NPROCESSORS_ONLN)

# embed NAME
embed() {
    check "$1: the example" sh "$SRC/examples/$(echo "$1" | tr '[:upper:]' '[:lower:]').sh"
}

# Shows the output only on failure. It stays in build.log.
quietly() {
    "$@" >build.log 2>&1 || tail -n 20 build.log
}

# calls NAMES COMMAND...: those of these system calls that it makes.
calls() {
    names=$1
    shift
    quietly strace -f -o calls.log -e trace="$names" "$@"
    sed -n 's/^[0-9 ]*\([a-z]*\)(.*/\1/p' calls.log | sort -u | xargs
}

# The sync method that make or CMake last reported, if it was not pinned.
unpinned_method() {
    sed -n 's/.*walprobe: sync_method: \([a-z]*\) (\(measured\|default\).*/\1/p' "$1"
}

lmdb_syncs() {
    quietly "$MAKE" -j"$jobs" OPT=-O0 mtest "$@"
    cp build.log make.log
    rm -rf testdb && mkdir testdb && calls fsync,fdatasync ./mtest
}

prove_lmdb() {
    cd libraries/liblmdb && embed LMDB
    found=$(lmdb_syncs)
    is "LMDB: it commits with the method found on this disk" "$found" "$(unpinned_method make.log | grep . || echo none)"
    is "LMDB: the probe ran" "$(macro . O_DSYNC_VERDICT)" WALPROBE_VERDICT_REAL
    is "LMDB: pinned to fsync" "$(lmdb_syncs WAL_SYNC_METHOD=fsync)" fsync
    is "LMDB: a reproducible build" "$(lmdb_syncs SOURCE_DATE_EPOCH=1) $(macro . O_DSYNC_VERDICT)" "fdatasync WALPROBE_VERDICT_UNVERIFIED"
}

leveldb_syncs() {
    quietly cmake -B build -DCMAKE_CXX_FLAGS=-O0 -DLEVELDB_BUILD_TESTS=OFF -DLEVELDB_BUILD_BENCHMARKS=OFF "$@"
    cp build.log cmake.log
    quietly cmake --build build -j "$jobs" --target put
    rm -rf data && calls fsync,fdatasync build/put
}

# The same lines as the example's, but with the release tarball in place of the copies.
fetch_into_leveldb() {
    make_tarball
    rm -rf cmake/walprobe
    sed -i "s|^include(cmake/walprobe.*|include(FetchContent)\\nFetchContent_Declare(walprobe URL \"$tarball\")\\nFetchContent_MakeAvailable(walprobe)|" \
        CMakeLists.txt
    is "LevelDB: by FetchContent, pinned to fsync" "$(leveldb_syncs -DWAL_SYNC_METHOD=fsync -DWAL_PROBE=ON) $(macro build O_DSYNC_VERDICT)" \
        "fsync WALPROBE_VERDICT_REAL"
}

prove_leveldb() {
    embed LevelDB
    cat >put.cc <<'END'
#include <leveldb/db.h>
int main()
{
    leveldb::Options creating;
    leveldb::WriteOptions durably;
    leveldb::DB *store;
    creating.create_if_missing = durably.sync = true;
    return !leveldb::DB::Open(creating, "data", &store).ok() || !store->Put(durably, "a", "b").ok();
}
END
    printf '%s\n' 'add_executable(put put.cc)' 'target_link_libraries(put leveldb)' >>CMakeLists.txt
    found=$(leveldb_syncs)
    is "LevelDB: it commits with the method found on this disk" "$found" "$(unpinned_method cmake.log | grep . || echo none)"
    is "LevelDB: the probe ran" "$(macro build O_DSYNC_VERDICT)" WALPROBE_VERDICT_REAL
    is "LevelDB: pinned to fsync" "$(leveldb_syncs -DWAL_SYNC_METHOD=fsync)" fsync
    is "LevelDB: with the probe off" "$(leveldb_syncs -DWAL_SYNC_METHOD= -DWAL_PROBE=OFF) $(macro build O_DSYNC_VERDICT)" \
        "fdatasync WALPROBE_VERDICT_UNVERIFIED"
    fetch_into_leveldb
}

# gdbm_fallocates [VARIABLE=VALUE]...: the call, if it makes it, and what it then reads back.
gdbm_fallocates() {
    quietly env "$@" ./configure CFLAGS=-O0 --disable-shared --disable-nls --without-readline
    cp build.log configure.log
    quietly "$MAKE" -j"$jobs" -C src
    quietly "$MAKE" -j"$jobs" -C tools
    echo "$(calls fallocate tools/gdbmtool -n test.db store key kept):$(tools/gdbmtool test.db fetch key)"
}

prove_gdbm() {
    embed GDBM
    size=$({ cat m4/walprobe-command.m4 src/walprobe_config.h.default
        for file in configure.ac src/Makefile.am src/fullio.c; do diff "$gdbm/$file" $file | grep '^>'; done; } | wc -l)
    check "GDBM: the patch has $size lines, fewer than 150" test "$size" -lt 150
    is "GDBM: a reproducible build writes zeros" "$(gdbm_fallocates SOURCE_DATE_EPOCH=1)" :kept
    is "GDBM: a pin changes its calls" "$(gdbm_fallocates SOURCE_DATE_EPOCH=1 WALPROBE_FLAGS=--extend-method=posix_fallocate)" fallocate:kept
    found=$(gdbm_fallocates)
    has "GDBM: the command ran" "$(cat configure.log)" "walprobe_config.h... measured"
    is "GDBM: it extends by the method found on this disk" "$found" "$(macro src DEFAULT_EXTEND_METHOD_NAME | grep -o fallocate):kept"
}

# dqlite_results [CONFIGURE-ARGUMENT]: the outcome of each of its tests of the log.
dqlite_results() {
    quietly ./configure CFLAGS=-O0 --disable-shared "$@"
    quietly "$MAKE" -j"$jobs" raft-uv-integration-test
    ./raft-uv-integration-test --seed 1 --color never append load truncate recover bootstrap 2>/dev/null |
        sed -n 's/\[ *\([A-Z][A-Z]*\) *\].*/ \1/p' | tr -s ' '
}

# Whether a segment is fallocated. The server's own check of the filesystem uses files of other names.
dqlite_fallocates() {
    quietly strace -f -y -o calls.log -e trace=fallocate ./raft-uv-integration-test append/first
    grep -q '/open-[0-9]' calls.log && echo yes || echo no
}

prove_dqlite() {
    quietly autoreconf -i
    unpatched=$(dqlite_results)
    echo "# dqlite, unpatched: $(echo "$unpatched" | sed 's/.* //' | sort | uniq -c | xargs)"
    has "dqlite: its tests run unpatched" "$unpatched" "append/first OK"
    embed dqlite
    is "dqlite: the same results, measured" "$(dqlite_results)" "$unpatched"
    echo "# dqlite, measured: $(macro . DEFAULT_PREALLOC_METHOD_NAME)"
    is "dqlite: the probe ran" "$(macro . POSIX_FALLOCATE_VERDICT)" WALPROBE_VERDICT_REAL
    is "dqlite: the same results with write_zeros" "$(dqlite_results --with-wal-prealloc-method=write_zeros)" "$unpatched"
    is "dqlite: and no segment is fallocated" "$(dqlite_fallocates)" no
    is "dqlite: the same results with the probe off" "$(dqlite_results --disable-wal-probe)" "$unpatched"
    is "dqlite: and segments are fallocated" "$(dqlite_fallocates)" yes
}

# prove NAME SOURCE
prove() {
    if [ -z "$2" ]; then
        skip "$1" "no source was given"
    else
        cp -Rp "$2" "$work/$1" && chmod -R u+w "$work/$1" && cd "$work/$1" || exit
        "prove_$1"
    fi
}

prove lmdb "$lmdb"
prove leveldb "$leveldb"
prove dqlite "$dqlite"
prove gdbm "$gdbm"
finish
