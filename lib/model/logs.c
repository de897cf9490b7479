/* Each row is taken from a trace of that engine at its default settings.
 *
 * The default comes first in each list of methods. It is the engine's own, with one exception: on
 * macOS only fsync_writethrough flushes the drive, so there it comes first for every engine, and
 * fsync follows for a filesystem that refuses it. doc/using.md says what each engine does where. */
#include "logs.h"

static const struct wp_log log_table[] = {
    {.name = "postgresql",
     .engine = "PostgreSQL",
     .words =
         "commits=440:9,7k:1 align=8k recycled segment-size=16M write-methods=buffered,direct "
         "sync-methods=fdatasync,fsync,open_datasync,open_sync prealloc-methods=write_zeros,sparse",
     .macos_words = "sync-methods=fsync_writethrough,fsync,fdatasync,open_datasync,open_sync",
     .place = "pg_wal"},
    {.name = "innodb",
     .engine = "MariaDB's InnoDB",
     .words = "commits=350 align=4k recycled segment-size=96M write-methods=direct,buffered "
              "sync-methods=fdatasync,open_datasync prealloc-methods=posix_fallocate",
     .macos_words = "write-methods=buffered prealloc-methods=write_zeros "
                    "sync-methods=fsync_writethrough,fsync,open_datasync",
     .bsd_words = "write-methods=buffered prealloc-methods=posix_fallocate,write_zeros",
     .place = "ib_logfile0",
     .follows_disk = true},
    {.name = "sqlite-wal",
     .engine = "SQLite",
     .words = "commits=4120x2:97,12360x6:3 align=1 recycled segment-size=4M sync-methods=fdatasync "
              "prealloc-methods=none",
     .macos_words = "sync-methods=fsync_writethrough,fsync"},
    {.name = "rocksdb",
     .engine = "RocksDB",
     .words = "commits=138 align=1 segment-size=64M sync-methods=fdatasync,fsync "
              "prealloc-methods=none,recycle",
     .macos_words = "sync-methods=fsync_writethrough,fsync",
     .bsd_words = "sync-methods=fsync"},
    {.name = "redis-aof",
     .engine = "Redis",
     .words = "commits=45 align=1 segment-size=64M sync-methods=fdatasync prealloc-methods=none",
     .macos_words = "sync-methods=fsync_writethrough,fsync",
     .bsd_words = "sync-methods=fsync",
     .place = "appendonlydir"},
    {.name = "etcd",
     .engine = "etcd",
     .words = "commits=2300 align=1 segment-size=61M sync-methods=fdatasync "
              "prealloc-methods=posix_fallocate",
     .macos_words = "sync-methods=fsync_writethrough,fsync prealloc-methods=sparse",
     .bsd_words = "sync-methods=fsync prealloc-methods=sparse",
     .place = "member/wal"},
};

const struct wp_log *wp_log(int log)
{
    return log >= 1 && log <= (int)WP_COUNT(log_table) ? &log_table[log - 1] : NULL;
}
