# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# RocksDB through its C API, with a sync for every write. By default it reserves space and keeps the
# file's size, so the log grows; "unreserved" is allow_fallocate=false.
rocksdb_prefix=${ROCKSDB_PREFIX:-/usr}
[ -f "$rocksdb_prefix/include/rocksdb/c.h" ] || skip_all "needs RocksDB under ROCKSDB_PREFIX"
release=$(awk '/^#define ROCKSDB_(MAJOR|MINOR|PATCH) / { print $3 }' "$rocksdb_prefix/include/rocksdb/version.h" | paste -s -d .)
echo "# RocksDB $release"

make_template() {
    [ -x "$templates/rocksdb" ] || cc -O2 -pthread -I"$rocksdb_prefix/include" -o "$templates/rocksdb" \
        "$SRC/tests/bench/engines/rocksdb.c" -L"$rocksdb_prefix/lib" -Wl,-rpath,"$rocksdb_prefix/lib" -lrocksdb || exit
}

settings=$(printf '%s+none+- %s+none+-+unreserved %s+recycle+- ' fdatasync fdatasync fdatasync fsync fsync fsync)
few_settings=$(echo "$settings" | tr ' ' '\n' | grep -v unreserved)

time_commits() {
    options=
    [ "$sync" = fdatasync ] || options="use_fsync=true;"
    [ -z "$variant" ] || options="${options}allow_fallocate=false;"
    [ "$prealloc" != recycle ] || options="${options}recycle_log_file_num=4;"
    rm -rf ram/case/db mnt/wal
    rate=$("$templates/rocksdb" ram/case/db "$work/mnt/wal" "$clients" "$1" "$options") || return
    # An older release takes the option, and recycles nothing.
    if [ "$prealloc" = recycle ] && ! grep -q 'reusing log' ram/case/db/LOG; then
        echo "RocksDB recycled no log; that needs 9.3 or later"
        rate=
    fi
}

# With so small a memtable it flushes and compacts all the time. The trap lets no writer outlive the case.
keep_compacting() {
    trap 'kill $!; wait; exit 0' TERM
    while :; do
        rm -rf mnt/load ram/case/load
        "$templates/rocksdb" mnt/load "$work/ram/case/load" 1 200000 'write_buffer_size=1048576;compression=kNoCompression' unsynced &
        wait $! || exit
    done
}

start_load() {
    in_background keep_compacting >/dev/null
}
