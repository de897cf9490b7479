/* The methods, and the names of all that is numbered. */
#include "settings.h"

#define WP_METHOD(choice, method, name, exists, traits)                                            \
    {WP_##choice, name, (traits) | ((exists) ? WP_EXISTS : 0)},
static const struct method_row {
    int choice;
    const char *name;
    int traits;
} method_table[] = {
#include "methods.def"
};

static const char *const word_table[][WP_WORKLOADS_END] = {
    [WP_CHECKS] = {"fdatasync", "fsync", "open_datasync", "open_sync", "fsync_writethrough",
                   "posix_fallocate", "fallocate_zeroes", "directory_sync"},
    [WP_VERDICTS] = {"real", "emulated", "fake", "unsupported", "unverified"},
    [WP_FLUSHES] = {"seen", "not_needed", "missing", "unobserved"},
    [WP_ORIGINS] = {"measured", "default", "pinned", "preset"},
    [WP_EFFORTS] = {"quick", "normal", "thorough"},
    [WP_LOGS] = {"postgresql", "innodb", "sqlite-wal", "rocksdb", "redis-aof", "etcd", "mysql"},
    /* Where each lies in a data directory. */
    [WP_LOG_PLACES] = {"pg_wal", "ib_logfile0", ".", ".", "appendonlydir", "member/wal",
                       "#innodb_redo"},
    [WP_WORKLOADS] = {"commit", "mixed", "bulk", "load", "log", "loaded", "extend", "tree",
                      "create", "sweep"},
    [WP_NAMEABLE_WORKLOADS] = {"commit", "mixed", "bulk"},
    [WP_CHOICE_NAMES] = {"sync_method", "prealloc_method", "extend_method", "tree_sync_method",
                         "write_method"}};

static struct method_row find_method(int choice, int method)
{
    for (size_t i = 0; i < WP_COUNT(method_table); i++)
        if (method_table[i].choice == choice && --method == 0)
            return method_table[i];
    return (struct method_row){choice, "", 0};
}

bool wp_method_is(int choice, int method, enum wp_trait trait)
{
    return (find_method(choice, method).traits & (int)trait) != 0;
}

const char *wp_word(int list, int value)
{
    if (value < 1 || value > WP_WORKLOADS_END || word_table[list][value - 1] == NULL)
        return find_method(list, value).name;
    return word_table[list][value - 1];
}

int wp_word_value(int list, const char *word)
{
    for (int value = 1; wp_word(list, value)[0] != '\0'; value++)
        if (wp_is_same(wp_word(list, value), word))
            return value;
    return 0;
}
