#include "find_sqlite.h"

#include <dirent.h>
#include <sys/stat.h>

enum { MOST_FILES_READ = 1000 };

enum sqlite_kind { SQLITE_NO_DATABASE, SQLITE_WITH_ROLLBACK, SQLITE_WITH_LOG };

struct sqlite_header {
    char magic[16], page_size[2];
    char write_version; /* 1 with a rollback journal, and 2 with a log */
};

/* Only a regular file is opened, since a pipe would wait for a writer. */
static enum sqlite_kind read_sqlite_kind(const char *path)
{
    struct sqlite_header header = {"", "", 0};
    struct stat status;
    FILE *file;
    size_t length;

    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return SQLITE_NO_DATABASE;
    file = fopen(path, "rb");
    if (file == NULL)
        return SQLITE_NO_DATABASE;
    length = fread(&header, 1, sizeof header, file);
    fclose(file);
    if (length < sizeof header.magic ||
        memcmp(header.magic, "SQLite format 3", sizeof header.magic) != 0)
        return SQLITE_NO_DATABASE;
    return header.write_version == 1 ? SQLITE_WITH_ROLLBACK : SQLITE_WITH_LOG;
}

bool cli_is_sqlite_database(const char *file)
{
    return read_sqlite_kind(file) != SQLITE_NO_DATABASE;
}

static void take_sqlite_directory(const char *path, struct cli_found_log *found)
{
    found->search.result = WP_LOG_FOUND;
    found->log = wp_word_value(WP_LOGS, "sqlite-wal");
    cli_resolve_to_directory(found->directory, path);
    cli_look_for_moved_file("*-wal", found);
}

void cli_find_sqlite_log(const char *file, struct cli_found_log *found)
{
    take_sqlite_directory(file, found);
    found->search.has_rollback_journal = read_sqlite_kind(file) == SQLITE_WITH_ROLLBACK;
}

bool cli_find_sqlite_logs(const char *directory, struct cli_found_log *found)
{
    DIR *stream = opendir(directory);
    const struct dirent *entry;
    unsigned databases = 0;
    bool has_log = false;

    if (stream == NULL)
        return false;
    for (int files = 0; files < MOST_FILES_READ && (entry = readdir(stream)) != NULL; files++) {
        char path[WP_PATH_MAX];
        enum sqlite_kind kind;

        WP_SET(path, "%s/%s", directory, entry->d_name);
        kind = read_sqlite_kind(path);
        if (kind == SQLITE_NO_DATABASE)
            continue;
        if (databases == 0)
            take_sqlite_directory(directory, found);
        databases++;
        has_log |= kind == SQLITE_WITH_LOG;
        cli_note_if_moved(path, found);
    }
    closedir(stream);
    /* Beside a database with a log, one without is often its backup. */
    found->search.has_rollback_journal = databases > 0 && !has_log;
    return databases > 0;
}
