/* Tables of made-up evidence, on the modelled kernel's disks.
 *
 * Each row starts from a run on an honest machine, changes a little of the machine or of what was
 * seen, and says what must follow. A table names the function that puts that outcome into words.
 * The expected words are a shell pattern for the beginning of the outcome. */
#ifndef WP_ROWS_H
#define WP_ROWS_H

#include "../model/sim.h"

/* Writes to TO, of OUTCOME_MAX bytes. The report has just been made from the run. */
typedef void outcome_fn(char *to);
enum { OUTCOME_MAX = 2 * WP_LINE_MAX };

/* The rows that follow call PREPARE, unless it is NULL, before their own change. */
void table(void (*prepare)(void), outcome_fn *outcome);
#define ROW(name, change, expected) (begin_row(), (void)(change), end_row(name, expected))
#define AS_IT_IS 0
void begin_row(void);
void end_row(const char *name, const char *expected);
/* A test goes on past a wrong row, so that one run shows them all. */
int count_wrong_rows(void **state);
#define TABLES(test) cmocka_unit_test_teardown(test, count_wrong_rows)

/* The honest machine has ext4 on sda, which has a write cache. Each sync method made six commits,
 * in which the disk wrote and flushed; it was quiet in between. Nothing has been timed. */
extern struct wp_run *run;
extern struct wp_record *record;
extern struct wp_report *report;

/* The check that a row is about, at first fdatasync, and what was seen in it. */
extern int examined;
extern struct wp_evidence *seen;
void examine(int check);
/* Makes a CHANGE for each sync method. */
void for_all(void (*change)(int method));

/* Sets of disks, by their place in the storage. */
enum { NO_DISK = 0, FIRST = 1, SECOND = 2, BOTH = 3 };
enum { ALL = WP_MOST_CHECKED };
/* Starts SEEN afresh with that many honest rounds: two appends, a hole filled, and overwrites. */
void rounds(unsigned count);
/* These four change the last COUNT rounds of SEEN. */
void commits(unsigned count, wp_disk_set wrote, wp_disk_set flushed);
void rests(unsigned count, wp_disk_set wrote, wp_disk_set flushed);
void uncounted_commits(unsigned count);
void uncounted_rests(unsigned count);
struct wp_activity *commit_number(unsigned round);
/* Adds rounds of that KIND in which the commit beat its imitation, and in which it did not. */
void trials(enum wp_write_kind kind, unsigned won, unsigned lost);

/* The machine. */
void mount_as(const char *type);
void mount_with(const char *option);
/* Writes the attribute NAME of a DISK in sysfs. */
void set(const char *disk, const char *name, const char *text);
/* Adds a disk with a cache beside sda; or under the device ABOVE, unless that is NULL. */
void add_disk(const char *name, const char *above);
#define second_disk() add_disk("sdb", NULL)
/* Puts dm-0 first, with sda under it. */
void mapping(void);
/* Puts loop0 first, whose file is on sda with those mount OPTIONS. */
void loop_device(const char *options);
void no_cache(const char *disk);
void told_write_through(const char *disk);
void counts_no_flushes(const char *disk);
void hide_disks(void);
/* What a search would have left in the storage. */
void guess_the_disk(void);
void miss_a_disk(void);

/* The least change to the evidence that gives a sync method that verdict. */
void make_fake(int method);
void make_unverified(int method);
void make_unsupported(int method);
void make_fail(int method);
void leave_unchecked(int method);
/* Its pages leave the cache, but its flush is unobserved. */
void hide_flush(int method);

/* Enters a sync METHOD in a finished race, with commits that take TIME_US. The first is the
 * default, and a quicker one wins. */
struct wp_entrant *takes(int method, double time_us);

#endif
