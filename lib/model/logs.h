/* The logs of real engines, each taken from a trace of that engine at its default settings. */
#ifndef WP_LOGS_H
#define WP_LOGS_H

/* clang-format off */
/* X(name, the engine,
 *   the words that the name stands for,
 *   the lists of methods that replace those on macOS,
 *   the lists that replace them on the BSDs, and on any other system that is not Linux)
 *
 * The default comes first in each list. It is the engine's own, with one exception: on macOS only
 * fsync_writethrough flushes the drive, so there it comes first for every engine, and fsync follows
 * for a filesystem that refuses it. doc/logs.md says what each engine does on each system.
 * The build systems' tables are made from these rows. */
#define WP_LOG_ROWS(X) \
    X("postgresql", "PostgreSQL", \
      "commits=440:9,7k:1 align=8k recycled segment-size=16M write-methods=buffered,direct " \
      "sync-methods=fdatasync,fsync,open_datasync,open_sync prealloc-methods=write_zeros,sparse", \
      "sync-methods=fsync_writethrough,fsync,fdatasync,open_datasync,open_sync", \
      "") \
    X("innodb", "MariaDB's InnoDB", \
      "commits=350 align=4k recycled segment-size=96M write-methods=direct,buffered " \
      "sync-methods=fdatasync,open_datasync prealloc-methods=posix_fallocate", \
      "write-methods=buffered prealloc-methods=write_zeros " \
      "sync-methods=fsync_writethrough,fsync,open_datasync", \
      "write-methods=buffered prealloc-methods=posix_fallocate,write_zeros") \
    X("sqlite-wal", "SQLite", \
      "commits=4120x2:97,12360x6:3 align=1 recycled segment-size=4M sync-methods=fdatasync " \
      "prealloc-methods=none", \
      "sync-methods=fsync_writethrough,fsync", \
      "") \
    X("rocksdb", "RocksDB", \
      "commits=138 align=1 segment-size=64M sync-methods=fdatasync,fsync " \
      "prealloc-methods=none,recycle", \
      "sync-methods=fsync_writethrough,fsync", \
      "sync-methods=fsync") \
    X("redis-aof", "Redis", \
      "commits=45 align=1 segment-size=64M sync-methods=fdatasync prealloc-methods=none", \
      "sync-methods=fsync_writethrough,fsync", \
      "sync-methods=fsync") \
    X("etcd", "etcd", \
      "commits=2300 align=1 segment-size=61M sync-methods=fdatasync " \
      "prealloc-methods=posix_fallocate", \
      "sync-methods=fsync_writethrough,fsync prealloc-methods=sparse", \
      "sync-methods=fsync prealloc-methods=sparse")
/* clang-format on */

struct wp_log {
    const char *name, *engine, *words, *macos_words, *bsd_words;
};

/* Numbered from 1. */
const struct wp_log *wp_log(int log);

#endif
