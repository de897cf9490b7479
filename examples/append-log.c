/* An append-only log on walprobe. To build it with no configure script:
 *
 *   walprobe --format=header --output=walprobe_config.h
 *   cc -pthread -o append-log append-log.c $(pkg-config --cflags --libs walprobe)
 *
 *   append-log init DIR          probes DIR, as an initdb would, and creates the log in it
 *   append-log add DIR TEXT...   commits each from a thread of its own, and prints it once durable
 *   append-log list DIR
 *
 * The header gives the defaults. The server is often not the build machine, so init probes again,
 * and stores the sync method in the first record. One process may write at a time. */
#define _POSIX_C_SOURCE 200809L

#include "walprobe_config.h"
#include <walprobe.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG_NAME "log"
/* A record is one sector, which a disk writes whole or not at all. An unused one is all zeros. */
enum { RECORD_SIZE = 512, LOG_SIZE = 1024 * 1024, MOST_CLIENTS = 64 };

/* The lock is held for every write and sync, and guards the members after it. */
struct log {
    int fd, sync_method;
    pthread_mutex_t lock;
    off_t written, synced; /* numbers of records */
    int error;             /* the first; after it, nothing is acknowledged */
};

struct client {
    pthread_t thread;
    struct log *log;
    const char *text;
    int result;
};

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

static int write_record(struct log *log, const char *text)
{
    char record[RECORD_SIZE] = "";
    ssize_t count;

    if (log->written * RECORD_SIZE >= LOG_SIZE)
        return -EFBIG;
    snprintf(record, sizeof record, "%s", text);
    count = pwrite(log->fd, record, sizeof record, log->written++ * RECORD_SIZE);
    return count < 0 ? -errno : count < RECORD_SIZE ? -ENOSPC : 0;
}

static int commit(struct log *log, const char *text)
{
    off_t end;
    int result;

    pthread_mutex_lock(&log->lock);
    if (log->error == 0)
        log->error = write_record(log, text);
    end = log->written;
    result = log->error;
    pthread_mutex_unlock(&log->lock);
    if (result < 0)
        return result;

    /* Other threads may have written meanwhile, and one sync serves them all. The kernel reports a
     * lost write only once, so no thread syncs after a failure. */
    pthread_mutex_lock(&log->lock);
    if (log->error == 0 && log->synced < end) {
        log->error = walprobe_sync(log->fd, log->sync_method);
        if (log->error == 0)
            log->synced = log->written;
    }
    result = log->synced >= end ? 0 : log->error;
    pthread_mutex_unlock(&log->lock);
    return result;
}

static void start_writing(struct log *log, int sync_method, off_t records)
{
    log->fd = open_log(O_WRONLY | must(walprobe_sync_open_flags(sync_method), "sync method"));
    log->sync_method = sync_method;
    log->written = records;
    log->synced = 0;
    log->error = 0;
    must(-pthread_mutex_init(&log->lock, NULL), "lock");
}

static void init(void)
{
    const char *warning;
    const char *cause;
    const char *cure;
    struct log log;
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
    if (must(walprobe_get_safety(probe, sync_method, &cause, &cure), "probe") !=
        WALPROBE_SAFETY_SAFE)
        fprintf(stderr, "append-log: a power cut may lose commits: %s. %s\n", cause, cure);
    used = walprobe_segment_create(
        LOG_NAME, LOG_SIZE, 0600, walprobe_get_choice(probe, WALPROBE_CHOICE_PREALLOC, NULL, NULL));
    walprobe_free(probe);
    must(used, LOG_NAME);
    start_writing(&log, sync_method, 0);
    must(commit(&log, walprobe_method_name(WALPROBE_CHOICE_SYNC, sync_method)), "commit");
    printf("made the log with %s; it commits with %s\n",
           walprobe_method_name(WALPROBE_CHOICE_PREALLOC, used),
           walprobe_method_name(WALPROBE_CHOICE_SYNC, sync_method));
}

/* Returns the number of records, and prints them on OUT unless that is NULL. */
static off_t read_log(int *sync_method, FILE *out)
{
    int fd = open_log(O_RDONLY);
    char record[RECORD_SIZE] = "";
    off_t number = 1;

#ifdef POSIX_FADV_DONTNEED
    /* After a failed sync, the cache may hold records that never reached the disk. */
    must(-posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED), "drop the cache");
#endif
    read_record(fd, 0, record);
    *sync_method =
        must(walprobe_method_value(WALPROBE_CHOICE_SYNC, record), "the log's first record");
    for (; read_record(fd, number, record); number++)
        if (out != NULL)
            fprintf(out, "%s\n", record);
    close(fd);
    return number;
}

static void *serve(void *data)
{
    struct client *client = data;

    client->result = commit(client->log, client->text);
    if (client->result == 0)
        printf("%s\n", client->text);
    return NULL;
}

static void add(int count, char **texts)
{
    struct client clients[MOST_CLIENTS];
    struct log log;
    int sync_method;
    off_t records = read_log(&sync_method, NULL);
    int error = 0;

    if (count > MOST_CLIENTS)
        die("add", "at most 64 records at once");
    for (int i = 0; i < count; i++)
        if (texts[i][0] == '\0' || strlen(texts[i]) >= RECORD_SIZE)
            die("add", "a record takes from 1 to 511 bytes");
    start_writing(&log, sync_method, records);
    for (int i = 0; i < count; i++) {
        clients[i] = (struct client){.log = &log, .text = texts[i]};
        must(-pthread_create(&clients[i].thread, NULL, serve, &clients[i]), "thread");
    }
    for (int i = 0; i < count; i++) {
        pthread_join(clients[i].thread, NULL);
        if (clients[i].result < 0)
            error = clients[i].result;
    }
    must(error, "commit");
}

int main(int argc, char **argv)
{
    int sync_method;

    if (argc >= 3 && chdir(argv[2]) < 0)
        die(argv[2], strerror(errno));
    if (argc == 3 && strcmp(argv[1], "init") == 0)
        init();
    else if (argc == 3 && strcmp(argv[1], "list") == 0)
        read_log(&sync_method, stdout);
    else if (argc >= 4 && strcmp(argv[1], "add") == 0)
        add(argc - 3, argv + 3);
    else
        die("usage", "append-log init DIR | add DIR TEXT... | list DIR");
    return 0;
}
