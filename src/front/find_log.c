#include "find_log.h"
#include "find_sqlite.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Debian keeps PostgreSQL two levels down, in /var/lib/postgresql/18/main. */
enum { LEVELS_SEARCHED = 2, MOST_DIRECTORIES_SEARCHED = 1000 };

/* How an engine's directory is known. The first row that fits counts. */
static const struct layout {
    const char *log;
    const char *signs[2]; /* entries that it has; a pattern if it begins with "*" */
    const char *place;    /* of the log in it, or NULL if the log is kept elsewhere */
    bool only_if_named;   /* such files turn up in any directory */
} layouts[] = {
    {"postgresql", {"pg_wal"}, "pg_wal", false},
    {"postgresql", {"pg_xlog"}, "pg_xlog", false},
    {"postgresql", {"archive_status"}, ".", false},
    {"postgresql", {"PG_VERSION", "global"}, NULL, false},
    {"mysql", {"#innodb_redo"}, "#innodb_redo", false},
    {"mysql", {"*#ib_redo[0-9]*"}, ".", false},
    /* MySQL's auto.cnf may be left from before a move to MariaDB. */
    {"innodb", {"aria_log_control", "ib_logfile0"}, "ib_logfile0", false},
    {"innodb", {"aria_log_control", "ibdata1"}, NULL, false},
    {"mysql", {"auto.cnf", "ib_logfile0"}, "ib_logfile0", false},
    {"mysql", {"auto.cnf", "ibdata1"}, NULL, false},
    {"mysql", {"ib_logfile1"}, ".", true},
    {"innodb", {"ib_logfile0"}, "ib_logfile0", false},
    {"innodb", {"ibdata1"}, NULL, false},
    {"redis-aof", {"appendonlydir"}, "appendonlydir", false},
    {"redis-aof", {"*appendonly.aof"}, ".", false},
    {"redis-aof", {"*.aof"}, ".", true},
    {"etcd", {"member/wal"}, "member/wal", false},
    {"etcd", {"member/snap"}, NULL, false},
    {"etcd", {"wal", "snap/db"}, "wal", false},
    {"etcd", {"*-*.wal"}, ".", true},
    {"rocksdb", {"IDENTITY", "*[0-9].log"}, ".", false},
    {"rocksdb", {"IDENTITY", "CURRENT"}, NULL, false},
    {"rocksdb", {"*[0-9].log"}, ".", true},
    {"sqlite-wal", {"*-wal"}, ".", true},
};

/* Puts the path of an entry that matches in TO, of WP_PATH_MAX bytes. False if there is none. A
 * replica of MySQL names its relay log like a binary log, and that is passed over. */
static bool find_match(char *to, const char *directory, const char *pattern)
{
    DIR *stream = opendir(directory);
    const struct dirent *entry;
    bool found = false;

    if (stream == NULL)
        return false;
    while (!found && (entry = readdir(stream)) != NULL)
        found = fnmatch(pattern, entry->d_name, 0) == 0 &&
                strstr(entry->d_name, "relay-bin") == NULL &&
                wp_format(to, WP_PATH_MAX, "%s/%s", directory, entry->d_name);
    closedir(stream);
    return found;
}

/* A link counts even if it leads nowhere: a log that is gone must not be passed over. */
static bool has_sign(const char *directory, const char *sign)
{
    char path[WP_PATH_MAX];
    struct stat status;

    if (sign == NULL)
        return true;
    if (sign[0] == '*')
        return find_match(path, directory, sign);
    return WP_SET(path, "%s/%s", directory, sign) && lstat(path, &status) == 0;
}

/* Among the rows of LOG, or with 0 among those of every engine. NULL if none fits. */
static const struct layout *recognise(const char *directory, int log)
{
    for (const struct layout *row = layouts; row < layouts + WP_COUNT(layouts); row++) {
        bool is_wanted = log == 0 ? !row->only_if_named : wp_word_value(WP_LOGS, row->log) == log;

        if (is_wanted && has_sign(directory, row->signs[0]) && has_sign(directory, row->signs[1]))
            return row;
    }
    return NULL;
}

/* The last file that the INDEX of a binary log lists, in TO of WP_PATH_MAX bytes. */
static void read_newest_binary_log(char *to, const char *index)
{
    FILE *file = fopen(index, "r");

    to[0] = '\0';
    if (file == NULL)
        return;
    while (fgets(to, WP_PATH_MAX, file) != NULL)
        to[strcspn(to, "\r\n")] = '\0';
    fclose(file);
}

/* MySQL commits to its binary log too. That stays in the data directory when the redo log moves,
 * unless it is moved itself. The directory "mysql" is beside it there, and is not followed. */
static void look_for_binary_log(const char *data, struct cli_found_log *found)
{
    char index[WP_PATH_MAX];
    char newest[WP_PATH_MAX];
    char place[WP_PATH_MAX];

    if (found->log != wp_word_value(WP_LOGS, "mysql"))
        return;
    if (!find_match(index, data, "*bin*.index")) {
        found->lacks_binary_log = true;
        return;
    }
    found->search.has_binary_log = true;
    read_newest_binary_log(newest, index);
    /* An entry is an absolute path, a path through a subdirectory, or a bare "./NAME". */
    if (newest[0] == '/')
        WP_SET(place, "%s", newest);
    else if (strchr(newest + strspn(newest, "./"), '/') != NULL)
        WP_SET(place, "%s/%s", data, newest);
    else
        WP_SET(place, "%s/mysql", data);
    cli_note_if_moved(place, found);
}

/* Where the log has a directory of its own, all the files in it are its. */
static const char *pattern_of_log(const struct layout *layout)
{
    for (size_t i = 0; i < WP_COUNT(layout->signs); i++)
        if (layout->signs[i] != NULL && layout->signs[i][0] == '*')
            return layout->signs[i];
    return wp_starts_with(layout->place, "ib_logfile") ? "ib_logfile*" : "*";
}

/* MariaDB takes any directory beside its files for a database, and dumps it. */
static void step_aside(struct cli_found_log *found)
{
    char aside[WP_PATH_MAX];
    struct stat log;

    if (!has_sign(found->directory, "ib_logfile0") && !has_sign(found->directory, "ibdata1"))
        return;
    if (stat(found->directory, &log) < 0)
        return;
    if (WP_SET(aside, "%s/mysql", found->directory) && cli_is_on_device(aside, log.st_dev))
        WP_SET(found->aside, "%s", aside);
}

static void follow(const char *directory, const struct layout *layout, struct cli_found_log *found)
{
    char data[WP_PATH_MAX];
    char place[WP_PATH_MAX];

    cli_resolve_to_directory(data, directory);
    *found = (struct cli_found_log){.log = wp_word_value(WP_LOGS, layout->log)};
    if (layout->place == NULL) {
        found->search.result = WP_LOG_ELSEWHERE;
        WP_SET(found->directory, "%s", data);
        step_aside(found);
        return;
    }
    found->search.result = WP_LOG_FOUND;
    WP_SET(place, "%s/%s", data, layout->place);
    cli_resolve_to_directory(found->directory, place);
    if (strcmp(found->directory, data) != 0)
        WP_SET(found->followed_from, "%s", data);
    cli_look_for_moved_file(pattern_of_log(layout), found);
    look_for_binary_log(data, found);
    step_aside(found);
}

/* The data directories under the one that was named. */
struct descent {
    int log;
    dev_t device; /* of the one that was named */
    unsigned searched, count;
    struct cli_found_log latest;
    struct wp_log_search outcome; /* if none is followed */
};

static void count_data_directory(struct descent *descent, const char *directory,
                                 const struct layout *layout)
{
    struct cli_found_log found;

    follow(directory, layout, &found);
    /* A link to a data directory does not make it two. */
    if (strcmp(found.directory, descent->latest.directory) != 0)
        descent->count++;
    descent->latest = found;
    if (descent->outcome.result == WP_LOG_ELSEWHERE)
        return;
    if (found.search.result == WP_LOG_ELSEWHERE) {
        descent->outcome = found.search;
    } else if (cli_is_on_device(found.directory, descent->device)) {
        descent->outcome.result = WP_LOG_FOUND;
    } else {
        descent->outcome.result = WP_LOG_ELSEWHERE;
        WP_SET(descent->outcome.elsewhere, "%s", found.directory);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void descend(struct descent *descent, const char *directory, int levels)
{
    DIR *stream = opendir(directory);
    const struct dirent *entry;

    if (stream == NULL)
        return;
    while (descent->searched < MOST_DIRECTORIES_SEARCHED && (entry = readdir(stream)) != NULL) {
        const struct layout *layout;
        char path[WP_PATH_MAX];
        struct stat status;

        if (entry->d_name[0] == '.' || entry->d_type == DT_REG)
            continue;
        if (!WP_SET(path, "%s/%s", directory, entry->d_name))
            continue;
        if (stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
            continue;
        descent->searched++;
        layout = recognise(path, descent->log);
        if (layout != NULL && !layout->only_if_named)
            count_data_directory(descent, path, layout);
        else if (levels > 1)
            descend(descent, path, levels - 1);
    }
    closedir(stream);
}

/* We write under a directory that the user did not name only if it is the one of the named engine.
 */
static void search_below(const char *directory, dev_t device, int log, struct cli_found_log *found)
{
    struct descent descent = {.log = log, .device = device, .outcome.result = WP_NO_LOG};

    descend(&descent, directory, LEVELS_SEARCHED);
    if (log != 0 && descent.count == 1)
        *found = descent.latest;
    else
        found->search = descent.outcome;
}

/* A file stands for its directory, if it is SQLite's or lies among an engine's. */
static void search_beside(const char *file, int log, struct cli_found_log *found)
{
    int sqlite = wp_word_value(WP_LOGS, "sqlite-wal");
    const struct layout *layout;
    char directory[WP_PATH_MAX];

    if (log == sqlite || (log == 0 && cli_is_sqlite_database(file))) {
        cli_find_sqlite_log(file, found);
        return;
    }
    cli_resolve_to_directory(directory, file);
    layout = recognise(directory, log);
    if (layout != NULL)
        follow(directory, layout, found);
    else
        found->is_unknown_file = true;
}

static void search(const char *path, int log, struct cli_found_log *found)
{
    const struct layout *layout;
    struct stat status;

    if (stat(path, &status) < 0)
        return;
    if (S_ISREG(status.st_mode))
        search_beside(path, log, found);
    if (!S_ISDIR(status.st_mode) || access(path, R_OK | X_OK) < 0)
        return;
    if (log == wp_word_value(WP_LOGS, "sqlite-wal") && cli_find_sqlite_logs(path, found))
        return;
    layout = recognise(path, log);
    /* MySQL's files fit MariaDB's rows too, so the first of all the rows has its say. */
    if (layout == NULL || !layout->only_if_named)
        layout = recognise(path, 0);
    if (layout != NULL)
        follow(path, layout, found);
    else
        search_below(path, status.st_dev, log, found);
}

static bool receive(int fd, int64_t time_limit, struct cli_found_log *found)
{
    struct pollfd watch = {fd, POLLIN, 0};
    char *bytes = (char *)found;

    for (size_t got = 0; got < sizeof *found;) {
        ssize_t count;

        if (poll(&watch, 1, (int)(time_limit / WP_MILLISECOND)) == 0)
            return false;
        count = read(fd, bytes + got, sizeof *found - got);
        if (count <= 0) {
            memset(found, 0, sizeof *found);
            break;
        }
        got += (size_t)count;
    }
    return true;
}

/* The search runs in a child, since a look at a network mount can hang for good. */
bool cli_find_log(const char *path, int named_log, int64_t time_limit, struct cli_found_log *found)
{
    bool answered = true;
    int ends[2];
    pid_t child;

    memset(found, 0, sizeof *found);
    if (pipe(ends) < 0)
        return true;
    child = fork();
    if (child == 0) {
        /* A reader of our output waits until every copy of its pipe is closed. */
        for (int fd = 0; fd <= STDERR_FILENO; fd++)
            if (fd != ends[1])
                close(fd);
        search(path, named_log, found);
        _exit(write(ends[1], found, sizeof *found) < 0);
    }
    close(ends[1]);
    if (child > 0)
        answered = receive(ends[0], time_limit, found);
    close(ends[0]);
    if (!answered)
        kill(child, SIGKILL);
    else if (child > 0)
        waitpid(child, NULL, 0);
    return answered;
}
