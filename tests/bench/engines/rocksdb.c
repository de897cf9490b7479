/* Times synced writes to a new RocksDB database, and prints how many it made a second.
 *
 * usage: rocksdb DB_DIR LOG_DIR CLIENTS COMMITS [OPTIONS [unsynced]]
 *
 * CLIENTS threads make COMMITS writes each. OPTIONS is RocksDB's own "name=value;name=value", and
 * all else is at its default. Keys and values have the sizes that db_bench gives them. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <rocksdb/c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    KEY_BYTES = 16,
    VALUE_BYTES = 100,
    MOST_CLIENTS = 1024,
    /* All commits together must fit one log, which ends when the 64 MiB memtable is full. */
    MOST_COMMITS = 250000,
    /* A log is reused two flushes after it was begun. The third allows for the very first log,
     * which RocksDB may leave out. */
    LOGS_BEFORE_TIMING = 3
};

struct client {
    pthread_t thread;
    rocksdb_t *db;
    pthread_barrier_t *start;
    long first_key, commits;
    unsigned char sync;
};

static void stop_on(const char *error)
{
    if (error == NULL)
        return;
    fprintf(stderr, "rocksdb: %s\n", error);
    exit(1);
}

static void stop_on_number(int error)
{
    if (error != 0)
        stop_on(strerror(error));
}

static long read_count(const char *name, const char *text, long most)
{
    char *end;
    long count = strtol(text, &end, 10);

    if (*end != '\0' || count < 1 || count > most) {
        fprintf(stderr, "rocksdb: %s is '%s'; expected 1 to %ld\n", name, text, most);
        exit(2);
    }
    return count;
}

static rocksdb_t *open_database(const char *directory, const char *log_directory, const char *words)
{
    rocksdb_options_t *defaults = rocksdb_options_create();
    rocksdb_options_t *options = rocksdb_options_create();
    char *error = NULL;
    rocksdb_t *db;

    rocksdb_get_options_from_string(defaults, words, options, &error);
    stop_on(error);
    rocksdb_options_set_create_if_missing(options, 1);
    rocksdb_options_set_error_if_exists(options, 1);
    rocksdb_options_set_wal_dir(options, log_directory);
    db = rocksdb_open(options, directory, &error);
    stop_on(error);
    rocksdb_options_destroy(options);
    rocksdb_options_destroy(defaults);
    return db;
}

static void put_keys(rocksdb_t *db, long first, long count, unsigned char sync)
{
    rocksdb_writeoptions_t *options = rocksdb_writeoptions_create();
    char key[2 * KEY_BYTES];
    char value[VALUE_BYTES];
    char *error = NULL;

    rocksdb_writeoptions_set_sync(options, sync);
    memset(value, 'x', sizeof value);
    for (long number = first; number < first + count; number++) {
        snprintf(key, sizeof key, "%0*ld", KEY_BYTES, number);
        rocksdb_put(db, options, key, KEY_BYTES, value, sizeof value, &error);
        stop_on(error);
    }
    rocksdb_writeoptions_destroy(options);
}

/* Goes through some logs, each longer than the timed one, as a database in service has done. If it
 * recycles them, every timed commit then overwrites blocks that are on the disk already. */
static void reach_steady_state(rocksdb_t *db, long commits)
{
    rocksdb_flushoptions_t *options = rocksdb_flushoptions_create();
    char *error = NULL;

    for (int log = 0; log < LOGS_BEFORE_TIMING; log++) {
        put_keys(db, 0, commits, 0);
        put_keys(db, commits, 1, 1);
        rocksdb_flush(db, options, &error);
        stop_on(error);
    }
    rocksdb_flushoptions_destroy(options);
    /* The first commit to a log also syncs its directory. */
    put_keys(db, commits, 1, 1);
}

static void *run_client(void *argument)
{
    const struct client *client = argument;

    pthread_barrier_wait(client->start);
    put_keys(client->db, client->first_key, client->commits, client->sync);
    return NULL;
}

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double time_clients(rocksdb_t *db, long count, long commits, unsigned char sync)
{
    static struct client clients[MOST_CLIENTS];
    static pthread_barrier_t start;
    double began;

    stop_on_number(pthread_barrier_init(&start, NULL, (unsigned)count + 1));
    for (long i = 0; i < count; i++) {
        clients[i] = (struct client){
            .db = db, .start = &start, .first_key = i * commits, .commits = commits, .sync = sync};
        stop_on_number(pthread_create(&clients[i].thread, NULL, run_client, &clients[i]));
    }
    began = seconds_now();
    pthread_barrier_wait(&start);
    for (long i = 0; i < count; i++)
        stop_on_number(pthread_join(clients[i].thread, NULL));
    return seconds_now() - began;
}

int main(int argc, char **argv)
{
    long clients;
    long commits;
    rocksdb_t *db;

    if (argc < 5 || argc > 7) {
        fputs("usage: rocksdb DB_DIR LOG_DIR CLIENTS COMMITS [OPTIONS [unsynced]]\n", stderr);
        return 2;
    }
    clients = read_count("CLIENTS", argv[3], MOST_CLIENTS);
    commits = read_count("COMMITS", argv[4], MOST_COMMITS / clients);
    db = open_database(argv[1], argv[2], argc > 5 ? argv[5] : "");
    reach_steady_state(db, clients * commits);
    printf("%.2f\n", (double)(clients * commits) / time_clients(db, clients, commits, argc < 7));
    rocksdb_close(db);
    return 0;
}
