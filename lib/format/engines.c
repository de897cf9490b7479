/* The engines, and their settings. doc/using.md has their conditions. */
#include "engines.h"

#define R(major, minor) WP_RELEASE(major, minor, 0)
static const struct wp_engine engine_table[] = {
    {.log = "postgresql",
     .other_names = "postgres,pgsql,pg",
     .never = {{R(0, 0), R(6, 0)}, {R(9, 7), R(10, 0)}},
     .comment = "#",
     .syncing_off = "fsync=off or synchronous_commit=off",
     .oldest = R(13, 0),
     .macos_sync_method = WALPROBE_SYNC_OPEN_DATASYNC},
    {.log = "innodb",
     .other_names = "mariadb",
     .never = {{R(0, 0), R(5, 1)}, {R(5, 6), R(10, 0)}, {R(10, 12), R(11, 0)}},
     .comment = "#",
     .section = "[mariadb]",
     .syncing_off = "innodb_flush_log_at_trx_commit=0 or 2",
     .oldest = R(10, 6),
     .macos_sync_method = WALPROBE_SYNC_FSYNC},
    {.log = "mysql",
     .other_names = "mysqld",
     .never = {{R(5, 8), R(8, 0)}, {R(8, 5), R(9, 0)}, {R(10, 4), R(13, 0)}},
     .comment = "#",
     .section = "[mysqld]",
     .syncing_off = "innodb_flush_log_at_trx_commit or sync_binlog other than 1",
     .oldest = R(8, 4),
     .fsync_until = R(8, 4),
     .macos_sync_method = WALPROBE_SYNC_FSYNC,
     .second_file = {.bytes = 374, .syncs = 1, .grows = true}}, /* the binary log */
    {.log = "sqlite-wal",
     .other_names = "sqlite,sqlite3",
     .never = {{R(0, 0), R(2, 0)}, {R(4, 0), R(1000, 0)}},
     .comment = "--",
     .syncing_off = "PRAGMA synchronous=OFF or NORMAL",
     .oldest = R(3, 7),
     .macos_sync_method = WALPROBE_SYNC_FSYNC,
     .has_one_writer = true},
    {.log = "rocksdb",
     .other_names = "rocks",
     .comment = "#",
     .section = "[DBOptions]",
     .has_section_once = true,
     .syncing_off = "disableWAL, and by default unless a write asks for sync=true",
     .oldest = R(7, 0)},
    {.log = "redis-aof",
     .other_names = "redis,valkey",
     .comment = "#",
     .syncing_off = "anything but appendonly yes, appendfsync always and "
                    "no-appendfsync-on-rewrite no",
     .oldest = R(6, 0)},
    {.log = "etcd",
     .never = {{R(5, 0), R(1000, 0)}},
     .comment = "#",
     .syncing_off = "--unsafe-no-fsync",
     .oldest = R(3, 4),
     .second_file = {.bytes = 4096, .syncs = 2, .interval_ms = 100}}, /* its database */
};
#undef R

static const struct wp_setting setting_table[] = {
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FDATASYNC,
     .line = "wal_sync_method = fdatasync",
     .only_on = WP_FOR_LINUX,
     .is_default = true},
    /* On NetBSD and illumos it starts with open_datasync. */
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FDATASYNC,
     .line = "wal_sync_method = fdatasync",
     .only_on = WP_FOR_MACOS | WP_FOR_BSD},
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FSYNC,
     .line = "wal_sync_method = fsync"},
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_OPEN_DATASYNC,
     .line = "wal_sync_method = open_datasync"},
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_OPEN_SYNC,
     .line = "wal_sync_method = open_sync"},
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FSYNC_WRITETHROUGH,
     .line = "wal_sync_method = fsync_writethrough",
     .cautions = {"PostgreSQL's own default on macOS leaves commits in the drive's cache."}},
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_PREALLOC,
     .method = WALPROBE_PREALLOC_WRITE_ZEROS,
     .line = "wal_init_zero = on",
     .since = WP_RELEASE(12, 0, 0),
     .is_default = true},
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_PREALLOC,
     .method = WALPROBE_PREALLOC_SPARSE,
     .line = "wal_init_zero = off",
     .since = WP_RELEASE(12, 0, 0),
     .cautions = {"A new segment then reserves no space, so a full disk stops the server in the "
                  "middle of a commit."}},
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_EXTEND,
     .method = WALPROBE_EXTEND_POSIX_FALLOCATE,
     .line = "file_extend_method = posix_fallocate",
     .since = WP_RELEASE(18, 2, 0),
     .backports = {WP_RELEASE(17, 8, 0), WP_RELEASE(16, 12, 0)},
     .is_default = true},
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_EXTEND,
     .method = WALPROBE_EXTEND_WRITE_ZEROS,
     .line = "file_extend_method = write_zeros",
     .since = WP_RELEASE(18, 2, 0),
     .backports = {WP_RELEASE(17, 8, 0), WP_RELEASE(16, 12, 0)}},
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_TREE_SYNC,
     .method = WALPROBE_TREE_SYNC_SYNCFS,
     .line = "recovery_init_sync_method = syncfs",
     .since = WP_RELEASE(14, 0, 0),
     .only_on = WP_FOR_LINUX,
     .cautions = {"Before Linux 5.8, syncfs does not report a failed write."}},
    {.log = "postgresql",
     .choice = WALPROBE_CHOICE_WRITE,
     .method = WALPROBE_WRITE_DIRECT,
     .line = "debug_io_direct = 'wal'",
     .since = WP_RELEASE(16, 0, 0),
     .for_developers = true},

    {.log = "innodb",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FDATASYNC,
     .line = "innodb_flush_method = O_DIRECT",
     .until = WP_RELEASE(11, 0, 0),
     .is_default = true},
    {.log = "innodb",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FDATASYNC,
     .line = "innodb_log_file_write_through = OFF",
     .since = WP_RELEASE(11, 0, 0),
     .is_default = true},
    {.log = "innodb",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_OPEN_DATASYNC,
     .line = "innodb_flush_method = O_DSYNC",
     .until = WP_RELEASE(11, 0, 0),
     .cautions = {"That needs a restart."}},
    {.log = "innodb",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_OPEN_DATASYNC,
     .line = "innodb_log_file_write_through = ON",
     .since = WP_RELEASE(11, 0, 0)},
    {.log = "innodb",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FSYNC_WRITETHROUGH,
     .cautions = {"MariaDB's InnoDB has no setting for fsync_writethrough. On macOS its commits "
                  "stay in the drive's cache, and a power cut can lose them."}},
    {.log = "innodb",
     .choice = WALPROBE_CHOICE_WRITE,
     .method = WALPROBE_WRITE_DIRECT,
     .line = "innodb_log_file_buffering = OFF",
     .since = WP_RELEASE(10, 9, 2),
     .only_on = WP_FOR_LINUX,
     .is_default = true},
    {.log = "innodb",
     .choice = WALPROBE_CHOICE_WRITE,
     .method = WALPROBE_WRITE_BUFFERED,
     .line = "innodb_log_file_buffering = ON",
     .since = WP_RELEASE(10, 9, 2),
     .only_on = WP_FOR_LINUX},

    {.log = "mysql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FDATASYNC,
     .line = "innodb_use_fdatasync = ON",
     .since = WP_RELEASE(8, 4, 0),
     .is_default = true},
    {.log = "mysql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FDATASYNC,
     .line = "innodb_use_fdatasync = ON",
     .since = WP_RELEASE(8, 0, 26),
     .until = WP_RELEASE(8, 4, 0)},
    {.log = "mysql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FSYNC,
     .line = "innodb_use_fdatasync = OFF",
     .since = WP_RELEASE(8, 4, 0)},
    {.log = "mysql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_OPEN_SYNC,
     .line = "innodb_flush_method = O_DSYNC",
     .cautions = {"That needs a restart, and takes O_DIRECT off the data files."}},
    {.log = "mysql",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FSYNC_WRITETHROUGH,
     .cautions = {"MySQL has no setting for fsync_writethrough. On macOS, expect that a power cut "
                  "can lose its commits."}},

    {.log = "sqlite-wal",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FSYNC_WRITETHROUGH,
     .line = "PRAGMA fullfsync = ON;",
     .cautions = {"SQLite's own default on macOS leaves commits in the drive's cache.",
                  "Apple's own build of SQLite is reported to do so even with that setting. Use "
                  "another build, or test it with a power cut."}},

    {.log = "rocksdb",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FDATASYNC,
     .line = "use_fsync=false",
     .only_on = WP_FOR_LINUX,
     .is_default = true},
    {.log = "rocksdb",
     .choice = WALPROBE_CHOICE_SYNC,
     .method = WALPROBE_SYNC_FSYNC,
     .line = "use_fsync=true",
     .only_on = WP_FOR_LINUX},
    {.log = "rocksdb",
     .choice = WALPROBE_CHOICE_PREALLOC,
     .method = WALPROBE_PREALLOC_NONE,
     .line = "recycle_log_file_num=0",
     .is_default = true},
    {.log = "rocksdb",
     .choice = WALPROBE_CHOICE_PREALLOC,
     .method = WALPROBE_PREALLOC_RECYCLE,
     .line = "recycle_log_file_num=4",
     .since = WP_RELEASE(9, 3, 0),
     .cautions = {"Never change wal_recovery_mode to get recycling: kSkipAnyCorruptedRecords "
                  "silently drops keys from a damaged log.",
                  "With recycling, a write with disableWAL fails, and 4 old logs keep their space. "
                  "A TTL or size limit on the log turns it off, as do the recovery modes "
                  "kTolerateCorruptedTailRecords and kAbsoluteConsistency."}},
    {.log = NULL},
};

const struct wp_engine *wp_engine_at(size_t index)
{
    return index < WP_COUNT(engine_table) ? &engine_table[index] : NULL;
}

const struct wp_engine *wp_engine_of_log(int log)
{
    for (size_t i = 0; i < WP_COUNT(engine_table); i++)
        if (strcmp(engine_table[i].log, wp_word(WP_LOGS, log)) == 0)
            return &engine_table[i];
    return NULL;
}

const struct wp_engine *wp_engine_of(const struct wp_report *report)
{
    const struct wp_engine *engine = wp_engine_of_log(report->settings.log);

    return engine != NULL ? engine : &engine_table[0];
}

const char *wp_engine_name(const struct wp_engine *engine)
{
    return wp_log_engine(wp_word_value(WP_LOGS, engine->log));
}

const struct wp_setting *wp_engine_settings(void)
{
    return setting_table;
}
