/* The choices in a named engine's own settings, and what they should gain. */
#include "decide.h"

enum { MOST_CAUTIONS = 2 };

/* How an engine is told to use a method. No row may ask for a setting that weakens recovery. */
struct engine_setting {
    const char *log, *method;
    const char *words; /* NULL if the engine cannot use the method, though it is our default */
    unsigned only_on;  /* the families of system that have the setting; 0 for all */
    bool must_be_set;  /* the engine may start with another method, though this is our default */
    const char *cautions[MOST_CAUTIONS]; /* said to whoever changes to it */
};

/* The first row that fits holds. */
static const struct engine_setting engine_settings[] = {
    {.log = "postgresql",
     .method = "fdatasync",
     .words = "wal_sync_method = fdatasync",
     .only_on = WP_ON_LINUX},
    /* On NetBSD and illumos it starts with open_datasync. */
    {.log = "postgresql",
     .method = "fdatasync",
     .words = "wal_sync_method = fdatasync",
     .must_be_set = true},
    {.log = "postgresql", .method = "fsync", .words = "wal_sync_method = fsync"},
    {.log = "postgresql", .method = "open_datasync", .words = "wal_sync_method = open_datasync"},
    {.log = "postgresql", .method = "open_sync", .words = "wal_sync_method = open_sync"},
    {.log = "postgresql",
     .method = "fsync_writethrough",
     .words = "wal_sync_method = fsync_writethrough",
     .must_be_set = true,
     .cautions = {"PostgreSQL's own default on macOS leaves commits in the drive's cache."}},
    {.log = "postgresql", .method = "write_zeros", .words = "wal_init_zero = on"},
    {.log = "postgresql",
     .method = "sparse",
     .words = "wal_init_zero = off",
     .cautions = {"A new segment then reserves no space, so a full disk stops the server in the "
                  "middle of a commit."}},
    {.log = "postgresql", .method = "buffered", .words = "debug_io_direct = ''"},
    {.log = "postgresql",
     .method = "direct",
     .words = "debug_io_direct = 'wal' on a test server only, and restart it",
     .cautions = {"PostgreSQL 16 and later have that setting, for developers and not for "
                  "production. Older releases do not start with it."}},

    {.log = "innodb", .method = "fdatasync", .words = "innodb_flush_method = O_DIRECT"},
    {.log = "innodb",
     .method = "open_datasync",
     .words = "innodb_flush_method = O_DSYNC, and restart MariaDB",
     .cautions = {"From MariaDB 11.0, set innodb_log_file_write_through = ON instead: there "
                  "O_DSYNC covers the data files too."}},
    {.log = "innodb",
     .method = "fsync_writethrough",
     .cautions = {"MariaDB's InnoDB has no setting for fsync_writethrough. On macOS its commits "
                  "stay in the drive's cache, and a power cut can lose them."}},
    {.log = "innodb",
     .method = "direct",
     .words = "innodb_log_file_buffering = OFF",
     .only_on = WP_ON_LINUX},
    {.log = "innodb",
     .method = "buffered",
     .words = "innodb_log_file_buffering = ON, and restart MariaDB",
     .only_on = WP_ON_LINUX},

    {.log = "sqlite-wal",
     .method = "fsync_writethrough",
     .words = "PRAGMA fullfsync = ON",
     .must_be_set = true,
     .cautions = {"SQLite's own default on macOS leaves commits in the drive's cache."}},

    {.log = "rocksdb", .method = "fdatasync", .words = "use_fsync = false", .only_on = WP_ON_LINUX},
    {.log = "rocksdb", .method = "fsync", .words = "use_fsync = true", .only_on = WP_ON_LINUX},
    {.log = "rocksdb", .method = "none", .words = "recycle_log_file_num = 0"},
    {.log = "rocksdb",
     .method = "recycle",
     .words = "recycle_log_file_num = 4, but only in RocksDB 9.3 or later",
     .cautions = {"Never change wal_recovery_mode to get recycling. Older releases need "
                  "kSkipAnyCorruptedRecords for it, which silently drops keys from the middle of a "
                  "damaged log.",
                  "With recycling, a write with disableWAL fails, and up to 4 old logs keep their "
                  "space. WAL_ttl_seconds, WAL_size_limit_MB or a stricter recovery mode turns "
                  "recycling off."}},
};

static const struct engine_setting *find_setting(const struct wp_log *log, enum wp_family family,
                                                 const char *method)
{
    for (size_t i = 0; i < WP_COUNT(engine_settings); i++) {
        const struct engine_setting *row = &engine_settings[i];

        if (strcmp(row->log, log->name) != 0 || strcmp(row->method, method) != 0)
            continue;
        if (row->only_on == 0 || (row->only_on & family) != 0)
            return row;
    }
    return NULL;
}

static void advise_change(struct wp_remarks *advice, const char *verb,
                          const struct engine_setting *setting)
{
    wp_remark(advice, "%s %s.", verb, setting->words);
    for (size_t i = 0; i < MOST_CAUTIONS && setting->cautions[i] != NULL; i++)
        wp_remark(advice, "%s", setting->cautions[i]);
}

static void advise_on_choice(struct wp_report *report, const struct wp_log *log,
                             enum wp_family family, int choice)
{
    const struct wp_preference *preference = &report->settings.preferences[choice];
    int method = report->choices[choice].value;
    const char *name = wp_chosen_name(report, choice);
    const struct engine_setting *setting = find_setting(log, family, name);
    bool stays = method == preference->engine_default;
    bool given = method == preference->pinned || method == preference->default_method;

    if (setting == NULL) {
        if (!stays)
            wp_remark(&report->advice, "%s has no setting for %s.", log->engine, name);
        return;
    }
    if (setting->words == NULL)
        wp_remark(&report->advice, "%s", setting->cautions[0]);
    else if (stays && !setting->must_be_set)
        wp_remark(&report->advice, "Keep %s.", setting->words);
    else if (given && !stays)
        advise_change(&report->advice, "To match this run, set", setting);
    else
        advise_change(&report->advice, "Set", setting);
}

void wp_advise(const struct wp_record *record, struct wp_report *report)
{
    const struct wp_log *log = wp_log(record->settings.log);
    enum wp_family family = wp_family_of(&record->platform);
    double share = 1; /* of the time that a commit takes with the engine's defaults */
    bool timed = false;

    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const struct wp_decision *decision = &report->choices[choice];
        const struct wp_race *race = &record->samples.races[choice];

        if (record->settings.preferences[choice].engine_default != 0)
            advise_on_choice(report, log, family, choice);
        /* Only a race on the log itself tells what the engine would gain. */
        if (!race->finished || race->deciding != WP_LOG)
            continue;
        timed |= decision->origin == WALPROBE_ORIGIN_MEASURED;
        if (decision->value != race->default_method)
            share *= wp_mean_ratio(&record->samples, choice, decision->value);
    }
    if (report->advice.count == 0)
        wp_remark(&report->advice, "%s has no setting for these methods.", log->engine);
    if (share < 1)
        wp_remark(&report->advice,
                  "Expect %s times as many commits a second from one client, if the log is what "
                  "holds %s back.",
                  WP_FIXED(1 / share, 1), log->engine);
    else if (timed)
        wp_remark(&report->advice, "No change of method was shown to make %s faster here.",
                  log->engine);
}
