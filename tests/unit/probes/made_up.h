/* Races on made-up evidence and times, with no kernel, real or modelled. made_up.c takes the place
 * of probes/samples.c and of the clock; all else is the core's own.
 *
 * Each row of a table starts from an honest machine, changes a little of it, and says what must
 * then come out. The expected words are a shell pattern for the beginning of the outcome. */
#ifndef WP_MADE_UP_H
#define WP_MADE_UP_H

#include "../unit.h"
#include "../../../probes/run.h"

struct sample {
    double time_us, flushes, bytes; /* for each commit */
    unsigned commits;
};

/* Every sync method and posix_fallocate are real. Every commit takes 100 us, with one flush. */
extern struct made_up {
    struct wp_run run;
    /* Unless it is NULL, it may change each sample. It returns false if the time is up. */
    bool (*change)(const struct wp_entrant *entrant, int workload, struct sample *sample);
    double creation_us[WP_MAX_METHODS + 1]; /* of a segment, for each commit of 8 KiB */
    unsigned creations;                     /* no more can be made; at first there are 4 */
} made_up;
#define LOG_RACE (&made_up.run.races[WP_SYNC])

void start_afresh(void);
/* Takes options without their dashes, with blanks between them. */
void options(const char *words);
/* Sets the time of each set-up that has all these METHODS, with blanks between them. A later call
 * overrides an earlier. */
void takes(const char *methods, double time_us);
void takes_on(int workload, const char *methods, double time_us);
bool has_methods(const struct wp_entrant *entrant, const char *methods);
/* Gives the check of that NAME this reason for its verdict. */
void found(const char *name, enum wp_reason reason);
/* Runs the races, unless they have been run. */
void run_races(void);
const char *chosen(int choice);

enum { OUTCOME_MAX = 2 * WP_LINE_MAX };
/* The rows that follow call PREPARE, unless it is NULL, before their own change. After the races,
 * OUTCOME writes to an empty text of OUTCOME_MAX bytes. */
void table(void (*prepare)(void), void (*outcome)(char *to));
#define ROW(name, change, expected) (begin_row(), (void)(change), end_row(name, expected))
#define AS_IT_IS 0
void begin_row(void);
void end_row(const char *name, const char *expected);
/* Fails if a row has. */
int end_tables(void **state);
#define TABLES_TEST(test) cmocka_unit_test_teardown(test, end_tables)

#endif
