/* decide/ is tested with tables of plain values, and no kernel, real or modelled.
 *
 * Each row starts from the record of an honest machine, changes a little of it, and says what must
 * then be decided. A table names the function that puts that outcome into words. The expected words
 * are a shell pattern for the beginning of the outcome. */
#ifndef WP_ROWS_H
#define WP_ROWS_H

#include "../unit.h"
#include "../../../lib/decide/decide.h"
#include "../../../lib/decide/expect.h"
#include "../../../lib/format/formats.h"

/* Writes to TO, of OUTCOME_MAX bytes. The report has just been made from the record. */
typedef void outcome_fn(char *to);
enum { OUTCOME_MAX = 2 * WP_MAX_REMARKS * WP_LINE_MAX };

/* The rows that follow call PREPARE, unless it is NULL, before their own change. */
void table(void (*prepare)(void), outcome_fn *outcome);
#define ROW(name, change, expected) (begin_row(), (void)(change), end_row(name, expected))
#define AS_IT_IS 0
void begin_row(void);
void end_row(const char *name, const char *expected);

/* The honest machine is Linux with ext4 on sda, which has a write cache. Each sync method made six
 * commits, in which the disk wrote and flushed; it was quiet in between. Nothing has been timed. */
extern struct wp_record record;
extern struct wp_report report;
extern struct wp_evidence *const evidence;
extern struct wp_device *const devices;

/* The sync method that a row is about, at first fdatasync, and what was seen of it. */
extern int examined;
extern struct wp_sync_evidence *seen;
void examine(int method);

/* Sets of devices, by their place in the stack. */
enum { NO_DISK = 0, FIRST = 1, SECOND = 2, BOTH = 3 };
enum { ALL = WP_MAX_SYNC_ROUNDS };
/* Starts SEEN afresh with that many honest rounds. */
void rounds(unsigned count);
/* These four change the last COUNT rounds of SEEN. */
void commits(unsigned count, wp_device_set wrote, wp_device_set flushed);
void idles(unsigned count, wp_device_set wrote, wp_device_set flushed);
void uncounted_commits(unsigned count);
void uncounted_idles(unsigned count);
/* Adds rounds of that KIND in which the commit did more than its imitation, and in which it did
 * not. */
void trials(enum wp_write_kind kind, unsigned won, unsigned lost);
/* Adds sdb beside sda. */
void second_disk(enum wp_cache cache);
/* Puts dm-0 first, with sda under it. */
void mapping(void);

/* The least change to the evidence that gives a sync method that verdict. */
void make_fake(int method);
void make_unverified(int method);
void make_unsupported(int method);
/* Its pages leave the cache, but its flush is unobserved. */
void hide_flush(int method);

/* Plans the race for CHOICE from the record as it is now, and marks it finished. */
struct wp_race *run_race(int choice);
/* Adds COUNT samples to the race that was run last. */
struct wp_series *samples(int method, int workload, unsigned count, double time_us);
/* Enough samples of METHOD to settle each workload of that race. */
void takes(int method, double time_us);

void test_choices(void **state);
void test_entries(void **state);
void test_expect(void **state);
void test_flush(void **state);
void test_race(void **state);
void test_remarks(void **state);
void test_space_verdict(void **state);
void test_summary(void **state);
void test_sync_verdict(void **state);
void test_system(void **state);

#endif
