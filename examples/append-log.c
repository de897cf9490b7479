/* An append-only log on walprobe. To build it with no configure script:
 *
 *   walprobe --format=header --output=walprobe_config.h
 *   cc -o append-log append-log.c $(pkg-config --cflags --libs walprobe)
 *
 *   append-log init DIR         probes DIR, as an initdb would, and creates the log in it
 *   append-log add DIR TEXT     commits one record
 *   append-log list DIR
 *
 * The header gives the defaults. The server is often not the build machine, so init probes again,
 * and stores the sync method in the first record. One writer at a time. */
#define _POSIX_C_SOURCE 200809L

#include "walprobe_config.h"
#include <walprobe.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG_NAME "log"
/* A record is one sector, which a disk writes whole or not at all. An unused one is all zeros. */
enum { RECORD_SIZE = 512, LOG_SIZE = 1024 * 1024 };

static void die(const char *what, const char *why)
{
    fprintf(stderr, "append-log: %s: %s\n", what, why);
    exit(1);
}

/* For walprobe's functions, which return a negative errno value. */
static int must(int result, const char *what)
{
    if (result < 0)
        die(what, strerror(-result));
    return result;
}

static int open_log(int flags)
{
    int fd = open(LOG_NAME, flags);

    return must(fd < 0 ? -errno : fd, LOG_NAME);
}

static int read_record(int fd, off_t number, char *record)
{
    ssize_t count = pread(fd, record, RECORD_SIZE, number * RECORD_SIZE);

    must(count < 0 ? -errno : 0, "read");
    record[RECORD_SIZE - 1] = '\0';
    return count == RECORD_SIZE && record[0] != '\0';
}

static void commit(int sync_method, off_t number, const char *text)
{
    int fd = open_log(O_WRONLY | must(walprobe_sync_open_flags(sync_method), "sync method"));
    char record[RECORD_SIZE] = "";
    ssize_t count;

    if (text[0] == '\0' || snprintf(record, sizeof record, "%s", text) >= RECORD_SIZE)
        die("add", "a record takes from 1 to 511 bytes");
    if (number * RECORD_SIZE >= LOG_SIZE)
        die("add", "the log is full");
    count = pwrite(fd, record, sizeof record, number * RECORD_SIZE);
    must(count < 0 ? -errno : count < RECORD_SIZE ? -ENOSPC : 0, "write");
    /* No second try: after a failed sync, only reading the log back tells what is in it. */
    must(walprobe_sync(fd, sync_method), "sync");
    close(fd);
}

static void init(void)
{
    const char *warning;
    walprobe *probe;
    int sync_method;
    int used;

    must(walprobe_new(&probe), "probe");
    must(walprobe_set_option(probe, "default-sync-method", WALPROBE_DEFAULT_SYNC_METHOD_NAME),
         "option");
    must(walprobe_set_option(probe, "default-prealloc-method",
                             WALPROBE_DEFAULT_PREALLOC_METHOD_NAME),
         "option");
    must(walprobe_set_option(probe, "block-size", "512"), "option");
    must(walprobe_set_option(probe, "segment-size", "1M"), "option");
    must(walprobe_set_option(probe, "workload", "commit"), "option");
    if (walprobe_run(probe, ".") < 0)
        die("probe", walprobe_get_error(probe));
    for (unsigned i = 0; (warning = walprobe_get_warning(probe, i)) != NULL; i++)
        fprintf(stderr, "append-log: warning: %s\n", warning);

    sync_method = walprobe_get_choice(probe, WALPROBE_CHOICE_SYNC, NULL, NULL);
    used = walprobe_segment_create(
        LOG_NAME, LOG_SIZE, 0600, walprobe_get_choice(probe, WALPROBE_CHOICE_PREALLOC, NULL, NULL));
    walprobe_free(probe);
    must(used, LOG_NAME);
    commit(sync_method, 0, walprobe_method_name(WALPROBE_CHOICE_SYNC, sync_method));
    printf("made the log with %s; it commits with %s\n",
           walprobe_method_name(WALPROBE_CHOICE_PREALLOC, used),
           walprobe_method_name(WALPROBE_CHOICE_SYNC, sync_method));
}

/* Adds TEXT, or lists the records if that is NULL. */
static void add_or_list(const char *text)
{
    int fd = open_log(O_RDONLY);
    char record[RECORD_SIZE] = "";
    off_t number = 1;
    int sync_method;

    read_record(fd, 0, record);
    sync_method =
        must(walprobe_method_value(WALPROBE_CHOICE_SYNC, record), "the log's first record");
    for (; read_record(fd, number, record); number++)
        if (text == NULL)
            puts(record);
    close(fd);
    if (text != NULL)
        commit(sync_method, number, text);
}

int main(int argc, char **argv)
{
    if (argc >= 3 && chdir(argv[2]) < 0)
        die(argv[2], strerror(errno));
    if (argc == 3 && strcmp(argv[1], "init") == 0)
        init();
    else if ((argc == 3 && strcmp(argv[1], "list") == 0) ||
             (argc == 4 && strcmp(argv[1], "add") == 0))
        add_or_list(argv[3]);
    else
        die("usage", "append-log init DIR | add DIR TEXT | list DIR");
    return 0;
}
