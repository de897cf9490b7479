/* Does what a database would through the public functions, for the lab to cut the power on.
 *
 *   ledger commit CONTROL FILE SYNC PREALLOC   creates a segment, commits to it, and cuts the power
 *   ledger lost FILE                           prints how many of those commits are missing
 *   ledger segment FILE METHOD                 of 300,000 bytes
 *   ledger recycle OLD-FILE FILE
 *   ledger crowd FILE METHOD                   four threads extend it and commit, with no lock;
 *                                              prints how many commits do not read back
 *   ledger extend FILE METHOD SYNC OPENING     to that size, and syncs
 *   ledger overwrite FILE SYNC OPENING         commits the first 8 KiB of standard input
 *   ledger tree DIR METHOD plain|noted|follow [NEW-FILE]...
 *                                              writes those 8 KiB to each, and syncs the tree
 *   ledger kill-at N DIR COMMAND...            kills it at its Nth system call after it has made a
 *                                              file in DIR; fails if it ends before that
 *   ledger at-sync N SCRIPT JOB...             does one of the above, but runs the shell script
 *                                              before fsync N, which fails if the script does
 *
 * OPENING is a row of the table below. */
#include "../../lib/util/random.h"
#include "../../lib/util/text.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RECORDS = 20, RECORD_SIZE = 8192, FILE_SIZE = 300000 };

static int must(long result, const char *what)
{
    if (result >= 0)
        return (int)result;
    fprintf(stderr, "ledger: %s: %s\n", what, strerror(result == -1 ? errno : (int)-result));
    exit(2);
}

static int method_named(int choice, const char *name)
{
    return must(walprobe_method_value(choice, name), name);
}

static void make_record(char *record, unsigned number)
{
    uint64_t random = number;

    wp_random_fill(&random, record, RECORD_SIZE);
}

static void write_record(int fd, unsigned number)
{
    char record[RECORD_SIZE];

    make_record(record, number);
    must(pwrite(fd, record, sizeof record, (off_t)number * RECORD_SIZE) == RECORD_SIZE ? 0 : -1,
         "write");
}

static unsigned count_lost(const char *path, unsigned records)
{
    int fd = open(path, O_RDONLY);
    unsigned lost = 0;

    for (unsigned number = 0; number < records; number++) {
        char expected[RECORD_SIZE];
        char found[RECORD_SIZE];

        make_record(expected, number);
        lost += fd < 0 ||
                pread(fd, found, sizeof found, (off_t)number * RECORD_SIZE) != RECORD_SIZE ||
                memcmp(found, expected, sizeof found) != 0;
    }
    if (fd >= 0)
        close(fd);
    return lost;
}

static void make_segment(const char *path, const char *method)
{
    must(walprobe_segment_create(path, FILE_SIZE, 0600,
                                 method_named(WALPROBE_CHOICE_PREALLOC, method)),
         "create");
}

static void commit_records(const char *path, const char *sync_name)
{
    int sync = method_named(WALPROBE_CHOICE_SYNC, sync_name);
    int fd = must(open(path, O_RDWR | must(walprobe_sync_open_flags(sync), "flags"), 0), "open");

    for (unsigned number = 0; number < RECORDS; number++) {
        write_record(fd, number);
        must(walprobe_sync(fd, sync), "sync");
    }
}

static int open_as(const char *path, int sync, const char *opening)
{
    static const struct {
        const char *name;
        int flags, write_method;
        bool with_method_flags;
    } openings[] = {
        {"buffered", O_RDWR, WALPROBE_WRITE_BUFFERED, true},
        {"direct", O_RDWR, WALPROBE_WRITE_DIRECT, true},
        /* which glibc's own emulation cannot extend */
        {"append", O_WRONLY | O_APPEND, WALPROBE_WRITE_BUFFERED, true},
        {"forgetful", O_RDWR, WALPROBE_WRITE_BUFFERED, false},
    };
    int method_flags = must(walprobe_sync_open_flags(sync), "flags");

    for (size_t i = 0; i < WP_COUNT(openings); i++) {
        int flags =
            openings[i].flags | must(walprobe_write_open_flags(openings[i].write_method), "flags");

        if (strcmp(openings[i].name, opening) == 0)
            return must(open(path, flags | (openings[i].with_method_flags ? method_flags : 0)),
                        path);
    }
    return must(-EINVAL, opening);
}

/* Aligned for O_DIRECT. */
static const void *read_input(void)
{
    static void *input;

    must(-posix_memalign(&input, RECORD_SIZE, RECORD_SIZE), "memory");
    must(fread(input, RECORD_SIZE, 1, stdin) == 1 ? 0 : -EIO, "standard input");
    return input;
}

static void write_input(int fd, const void *input)
{
    must(pwrite(fd, input, RECORD_SIZE, 0) == RECORD_SIZE ? 0 : -1, "write");
}

static int do_commit(char **words)
{
    int control = must(open(words[0], O_WRONLY), "control");

    make_segment(words[1], words[3]);
    commit_records(words[1], words[2]);
    must(write(control, "cut=1", strlen("cut=1")), "cut");
    return 0;
}

static int do_lost(char **words)
{
    return printf("%u\n", count_lost(words[0], RECORDS)) < 0;
}

static int do_segment(char **words)
{
    make_segment(words[0], words[1]);
    return 0;
}

static int do_recycle(char **words)
{
    return must(walprobe_segment_recycle_at(AT_FDCWD, words[0], words[1]), "recycle");
}

enum { CROWD = 4, CROWD_RECORDS = 1000, CROWD_STEP = 1024 * 1024 };
static struct {
    int fd, method;
    unsigned next;
} crowd;

static void *extend_and_commit(void *unused)
{
    unsigned number;

    while ((number = __sync_fetch_and_add(&crowd.next, 1)) < CROWD_RECORDS) {
        uint64_t end = (uint64_t)(number + 1) * RECORD_SIZE;

        must(walprobe_file_extend(crowd.fd, wp_round_up(end, CROWD_STEP), crowd.method), "extend");
        write_record(crowd.fd, number);
    }
    return unused;
}

static int do_crowd(char **words)
{
    pthread_t threads[CROWD];

    crowd.fd = must(open(words[0], O_RDWR | O_CREAT | O_EXCL, 0600), words[0]);
    crowd.method = method_named(WALPROBE_CHOICE_EXTEND, words[1]);
    for (int i = 0; i < CROWD; i++)
        must(-pthread_create(&threads[i], NULL, extend_and_commit, NULL), "thread");
    for (int i = 0; i < CROWD; i++)
        must(-pthread_join(threads[i], NULL), "thread");
    must(walprobe_sync(crowd.fd, WALPROBE_SYNC_FDATASYNC), "sync");
    return printf("%u\n", count_lost(words[0], CROWD_RECORDS)) < 0;
}

static int do_extend(char **words)
{
    int sync = method_named(WALPROBE_CHOICE_SYNC, words[2]);
    int fd = open_as(words[0], sync, words[3]);

    must(walprobe_file_extend(fd, FILE_SIZE, method_named(WALPROBE_CHOICE_EXTEND, words[1])),
         "extend");
    return must(walprobe_sync(fd, sync), "sync");
}

static int do_overwrite(char **words)
{
    int sync = method_named(WALPROBE_CHOICE_SYNC, words[1]);
    int fd = open_as(words[0], sync, words[2]);
    size_t step = (size_t)must(walprobe_write_alignment(fd), "alignment");
    const char *input = read_input();

    /* In two parts, of which the second is aligned no better than it must be. */
    must(pwrite(fd, input, step, 0) == (ssize_t)step ? 0 : -1, "write");
    must(pwrite(fd, input + step, RECORD_SIZE - step, (off_t)step) == (ssize_t)(RECORD_SIZE - step)
             ? 0
             : -1,
         "write");
    return must(walprobe_sync(fd, sync), "sync");
}

static int do_tree(char **words)
{
    int method = method_named(WALPROBE_CHOICE_TREE_SYNC, words[1]);
    unsigned flags = strcmp(words[2], "noted") == 0    ? WALPROBE_TREE_FILES_NOTED
                     : strcmp(words[2], "follow") == 0 ? WALPROBE_TREE_FOLLOW_LINKS
                                                       : 0;
    const void *input = read_input();

    for (char **path = words + 3; *path != NULL; path++) {
        int fd = must(open(*path, O_WRONLY | O_CREAT | O_EXCL, 0600), *path);

        write_input(fd, input);
        if (flags == WALPROBE_TREE_FILES_NOTED)
            must(walprobe_tree_note_file(fd, method), "note");
        must(close(fd), "close");
    }
    return must(walprobe_tree_sync(words[0], method, flags), "sync");
}

static int count_entries(const char *directory)
{
    DIR *stream = opendir(directory);
    int count = 0;

    if (stream == NULL)
        return must(-1, directory);
    while (readdir(stream) != NULL)
        count++;
    closedir(stream);
    return count;
}

/* A traced process stops before and after each system call. */
static int do_kill_at(char **words)
{
    long stops = 2 * strtol(words[0], NULL, 10) - 1;
    int entries = count_entries(words[1]);
    pid_t child = must(fork(), "fork");
    bool counting = false;
    int status = 0;

    if (child == 0) {
        must(ptrace(PTRACE_TRACEME, 0, NULL, NULL), "ptrace");
        must(execvp(words[2], words + 2), words[2]);
    }
    while (must(waitpid(child, &status, 0), "wait") > 0 && WIFSTOPPED(status)) {
        counting = counting || count_entries(words[1]) > entries;
        if (counting && stops-- == 0)
            must(kill(child, SIGKILL), "kill");
        else
            must(ptrace(PTRACE_SYSCALL, child, NULL, NULL), "step");
    }
    return !WIFSIGNALED(status);
}

static const char *script;
static long syncs_to_script;

/* That of libc, or of a preloaded library such as eatmydata. */
static int next_fsync(int fd)
{
    int (*next)(int);

    *(void **)&next = dlsym(RTLD_NEXT, "fsync");
    return next(fd);
}

/* Takes the place of libc's for the library too. */
int fsync(int fd)
{
    /* NOLINTNEXTLINE(cert-env33-c) */
    if (--syncs_to_script == 0 && system(script) != 0) {
        errno = EIO;
        return -1;
    }
    return next_fsync(fd);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int least_words;
        int (*run)(char **words);
    } jobs[] = {
        {"commit", 4, do_commit},   {"lost", 1, do_lost},           {"segment", 2, do_segment},
        {"extend", 4, do_extend},   {"overwrite", 3, do_overwrite}, {"tree", 3, do_tree},
        {"kill-at", 3, do_kill_at}, {"recycle", 2, do_recycle},     {"crowd", 2, do_crowd}};

    if (argc > 4 && strcmp(argv[1], "at-sync") == 0) {
        syncs_to_script = strtol(argv[2], NULL, 10);
        script = argv[3];
        argc -= 3;
        argv += 3;
    }
    for (size_t i = 0; i < WP_COUNT(jobs); i++)
        if (argc >= 2 + jobs[i].least_words && strcmp(argv[1], jobs[i].name) == 0)
            return jobs[i].run(argv + 2);
    return must(-EINVAL, "usage");
}
