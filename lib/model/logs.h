/* The logs of real engines, each taken from a trace of that engine at its default settings. */
#ifndef WP_LOGS_H
#define WP_LOGS_H

/* clang-format off */
/* X(name, the engine, the words that the name stands for, its settings)
 *
 * The engine's own default comes first in each list of methods. Its settings are "METHOD:TEXT;" for
 * every method that it can be told to use. The build systems' tables are made from these rows. */
#define WP_LOG_ROWS(X) \
    X("postgresql", "PostgreSQL", \
      "commits=440:9,7k:1 align=8k recycled segment-size=16M write-methods=buffered,direct " \
      "sync-methods=fdatasync,fsync,open_datasync,open_sync,fsync_writethrough " \
      "prealloc-methods=write_zeros,sparse", \
      "fdatasync:wal_sync_method = fdatasync;fsync:wal_sync_method = fsync;" \
      "open_datasync:wal_sync_method = open_datasync;open_sync:wal_sync_method = open_sync;" \
      "fsync_writethrough:wal_sync_method = fsync_writethrough;" \
      "write_zeros:wal_init_zero = on;sparse:wal_init_zero = off;buffered:debug_io_direct = '';" \
      "direct:debug_io_direct = 'wal', which needs a restart and is meant for developers;") \
    X("innodb", "MariaDB's InnoDB", \
      "commits=350 align=4k recycled segment-size=96M write-methods=direct,buffered " \
      "sync-methods=fdatasync,open_datasync prealloc-methods=posix_fallocate", \
      "fdatasync:innodb_flush_method = O_DIRECT;direct:innodb_log_file_buffering = OFF;" \
      "open_datasync:innodb_flush_method = O_DSYNC, and restart MariaDB;" \
      "buffered:innodb_log_file_buffering = ON, and restart MariaDB;") \
    X("sqlite-wal", "SQLite", \
      "commits=4120x2:97,12360x6:3 align=1 recycled segment-size=4M sync-methods=fdatasync " \
      "prealloc-methods=none", "") \
    X("rocksdb", "RocksDB", \
      "commits=138 align=1 segment-size=64M sync-methods=fdatasync,fsync " \
      "prealloc-methods=none,recycle", \
      "fdatasync:use_fsync = false;fsync:use_fsync = true;none:recycle_log_file_num = 0;" \
      "recycle:recycle_log_file_num = 4, which RocksDB 7 heeds only with a laxer " \
      "wal_recovery_mode than its default;") \
    X("redis-aof", "Redis", \
      "commits=45 align=1 segment-size=64M sync-methods=fdatasync prealloc-methods=none", "") \
    X("etcd", "etcd", \
      "commits=2300 align=1 segment-size=61M sync-methods=fdatasync " \
      "prealloc-methods=posix_fallocate", "")
/* clang-format on */

struct wp_log {
    const char *name, *engine, *words, *settings;
};

/* Numbered from 1. */
const struct wp_log *wp_log(int log);

#endif
