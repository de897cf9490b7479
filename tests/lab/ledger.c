/* Does what a database would through the public functions, cuts the lab disk's power once that is
 * acknowledged, and afterwards looks at what is left.
 *
 *   ledger commit CONTROL FILE SYNC PREALLOC   creates a segment and commits records to it
 *   ledger segment|extend|flagless|tree|noted-tree CONTROL PATH METHOD
 *   ledger lost FILE                           prints how many of the commits are missing
 *   ledger whole KIND PATH                     succeeds if what KIND made is all there
 */
#include "../../lib/util/random.h"
#include "../../lib/util/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RECORDS = 20, RECORD_SIZE = 8192, SEGMENT_SIZE = 1024 * 1024, TREE_FILES = 6 };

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
    must(walprobe_segment_create(path, SEGMENT_SIZE, 0600,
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

/* Write-only and appending, which glibc's own emulation cannot extend. */
static void extend_file(const char *path, const char *method)
{
    int fd;

    must(walprobe_segment_create(path, 0, 0600, WALPROBE_PREALLOC_WRITE_ZEROS), "create");
    fd = must(open(path, O_WRONLY | O_APPEND), "open");
    write_record(fd, 0);
    must(walprobe_file_extend(fd, SEGMENT_SIZE, method_named(WALPROBE_CHOICE_EXTEND, method)),
         "extend");
    must(walprobe_sync(fd, WALPROBE_SYNC_FDATASYNC), "sync");
}

/* A host that forgets to add the method's flag to open. */
static void commit_without_flag(const char *path, const char *method)
{
    int fd;

    make_segment(path, "write_zeros");
    fd = must(open(path, O_RDWR), "open");
    write_record(fd, 0);
    must(walprobe_sync(fd, method_named(WALPROBE_CHOICE_SYNC, method)), "sync");
}

static const char *tree_file(char *to, const char *root, unsigned number)
{
    wp_format(to, WP_PATH_MAX, "%s/%s%u", root, number % 2 != 0 ? "inner/" : "", number);
    return to;
}

static void make_tree(const char *root, const char *name, bool noted)
{
    int method = method_named(WALPROBE_CHOICE_TREE_SYNC, name);
    char path[WP_PATH_MAX];

    WP_SET(path, "%s/inner", root);
    must(mkdir(root, 0700), root);
    must(mkdir(path, 0700), path);
    for (unsigned number = 0; number < TREE_FILES; number++) {
        int fd = must(open(tree_file(path, root, number), O_WRONLY | O_CREAT | O_EXCL, 0600), path);

        write_record(fd, 0);
        if (noted)
            must(walprobe_tree_note_file(fd, method), "note");
        must(close(fd), "close");
    }
    must(walprobe_tree_sync(root, method, noted ? WALPROBE_TREE_FILES_NOTED : 0), "sync");
}

static bool is_whole(const char *kind, const char *root)
{
    char path[WP_PATH_MAX];
    struct stat status;
    unsigned lost = 0;

    if (strstr(kind, "tree") == NULL)
        return stat(root, &status) == 0 && status.st_size == SEGMENT_SIZE &&
               count_lost(root, strcmp(kind, "segment") != 0) == 0;
    for (unsigned number = 0; number < TREE_FILES; number++)
        lost += count_lost(tree_file(path, root, number), 1);
    return lost == 0;
}

int main(int argc, char **argv)
{
    int control;

    if (argc == 3 && strcmp(argv[1], "lost") == 0)
        return printf("%u\n", count_lost(argv[2], RECORDS)) < 0;
    if (argc == 4 && strcmp(argv[1], "whole") == 0)
        return !is_whole(argv[2], argv[3]);
    if (argc < 5 || argc != (strcmp(argv[1], "commit") == 0 ? 6 : 5))
        return must(-EINVAL, "usage");
    control = must(open(argv[2], O_WRONLY), "control");
    if (strstr(argv[1], "tree") != NULL)
        make_tree(argv[3], argv[4], strcmp(argv[1], "noted-tree") == 0);
    else if (strcmp(argv[1], "extend") == 0)
        extend_file(argv[3], argv[4]);
    else if (strcmp(argv[1], "flagless") == 0)
        commit_without_flag(argv[3], argv[4]);
    else
        make_segment(argv[3], argv[argc - 1]);
    if (argc == 6)
        commit_records(argv[3], argv[4]);
    must(write(control, "cut=1", strlen("cut=1")), "cut");
    return 0;
}
