/* Does what a database would, cuts the lab disk's power once it is acknowledged, and afterwards
 * counts what was lost.
 *
 *   ledger commit CONTROL FILE SYNC PREALLOC   creates a segment and commits records to it
 *   ledger lost FILE                           prints how many of those records are missing
 */
#include "../../lib/method/method.h"
#include "../../lib/random.h"

#include <stdio.h>
#include <unistd.h>

enum { RECORDS = 20, RECORD_SIZE = 8192, SEGMENT_SIZE = 1024 * 1024 };

static int must(long result, const char *what)
{
    if (result >= 0)
        return (int)result;
    fprintf(stderr, "ledger: %s: %s\n", what, strerror(result == -1 ? errno : (int)-result));
    exit(1);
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

static void commit_records(char **arguments)
{
    struct wp_os os;
    int sync = wp_method_named(WALPROBE_CHOICE_SYNC, arguments[1]);
    int fd;

    wp_os_native(&os);
    must(wp_segment_create(&os, must(open(".", O_RDONLY), "open"), arguments[0], SEGMENT_SIZE, 0600,
                           wp_method_named(WALPROBE_CHOICE_PREALLOC, arguments[2])),
         "create");
    fd = must(open(arguments[0], O_RDWR | must(wp_sync_open_flags(&os, sync), "flags"), 0), "open");
    for (unsigned number = 0; number < RECORDS; number++) {
        write_record(fd, number);
        must(wp_sync(&os, fd, sync), "sync");
    }
}

static unsigned count_lost(const char *path, unsigned first, unsigned count)
{
    int fd = open(path, O_RDONLY);
    unsigned lost = 0;

    for (unsigned number = first; number < first + count; number++) {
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

int main(int argc, char **argv)
{
    int control;

    if (argc == 3 && strcmp(argv[1], "lost") == 0)
        return printf("%u\n", count_lost(argv[2], 0, RECORDS)) < 0;
    if (argc != 6 || strcmp(argv[1], "commit") != 0)
        return must(-EINVAL, "usage");
    control = must(open(argv[2], O_WRONLY), "control");
    commit_records(argv + 3);
    must(write(control, "cut=1", strlen("cut=1")), "cut");
    return 0;
}
