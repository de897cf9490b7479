# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# RocksDB's db_bench, with a sync for every write. By default it reserves space and keeps the file's
# size, so the log grows; "unreserved" is allow_fallocate=false.
need db_bench
echo "# $(db_bench --version)"

settings=$(printf '%s+none+- %s+none+-+unreserved %s+recycle+- ' fdatasync fdatasync fdatasync fsync fsync fsync)

# set_rocksdb_option NAME VALUE
set_rocksdb_option() {
    sed -i "s|^  $1=.*|  $1=$2|" ram/case/options
}

write_rocksdb_options() {
    [ -d ram/case/defaults ] || db_bench --benchmarks=fillseq --num=1 --db=ram/case/defaults --wal_dir="$work/mnt/wal"
    for options in ram/case/defaults/OPTIONS-*; do cp "$options" ram/case/options; done
    [ "$sync" = fdatasync ] || set_rocksdb_option use_fsync true
    [ -z "$variant" ] || set_rocksdb_option allow_fallocate false
    if [ "$prealloc" = recycle ]; then
        set_rocksdb_option recycle_log_file_num 4
        # With the default recovery mode, version 7.8 silently recycles nothing.
        set_rocksdb_option wal_recovery_mode kSkipAnyCorruptedRecords
    fi
}

# A recycling database first fills one log, and is back in it two flushes later.
time_commits() {
    write_rocksdb_options
    rm -rf ram/case/db mnt/wal
    if [ "$prealloc" = recycle ]; then before=fillseq,flush,deleteseq,flush,; else before=; fi
    rate=$(db_bench --options_file=ram/case/options --db=ram/case/db --sync=1 --num="$1" --deletes=1 \
        --benchmarks="${before}overwrite" | awk '$1 == "overwrite" { print 1e6 / $3 }')
}
