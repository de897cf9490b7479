#include "made_up.h"

#include <fnmatch.h>
#include <time.h>

struct made_up made_up;

static struct pace {
    int workload;
    const char *methods;
    double time_us;
} paces[32];
static unsigned pace_count, wrong_rows;
static bool has_raced;
static int64_t now;
static void (*prepare_row)(void);
static void (*describe_outcome)(char *to);

int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = (struct timespec){(time_t)(now / WP_SECOND), (long)(now % WP_SECOND)};
    return 0;
}

int nanosleep(const struct timespec *span, struct timespec *left)
{
    (void)left;
    now += span->tv_sec * WP_SECOND + span->tv_nsec;
    return 0;
}

void start_afresh(void)
{
    const struct wp_request request = {WP_USUAL_SETTINGS, .directory = "."};
    struct wp_run *run = &made_up.run;

    /* Most of a run's megabytes are entrants that were never used. */
    for (struct wp_race *race = run->races; race < run->races + WP_COUNT(run->races); race++) {
        memset(race->entrants, 0, (size_t)race->count * sizeof race->entrants[0]);
        memset(race->segments, 0, sizeof race->segments);
        memset(race, 0, offsetof(struct wp_race, entrants));
    }
    memset(run, 0, offsetof(struct wp_run, races));
    memset(made_up.creation_us, 0, sizeof made_up.creation_us);
    made_up.change = NULL;
    made_up.creations = 4;
    pace_count = 0;
    has_raced = false;
    wp_prepare_run(run, &request);
    run->clock_step = 1;
    run->storage.nearest = run->storage.cached = WP_DISK(0);
    for (int check = 1; check < WP_ALL_CHECKS; check++) {
        struct wp_evidence *seen = &run->evidence[check];

        seen->is_finished = seen->charge_can_tell = true;
        seen->commits = seen->counted = seen->wrote = seen->rests = WP_LEAST_CHECKED;
        seen->written = seen->not_always_unflushed = WP_DISK(0);
    }
    found("posix_fallocate", WP_WORK_WAS_SEEN);
    found("fallocate_zeroes", WP_REFUSED);
}

void options(const char *words)
{
    char error[WP_LINE_MAX];
    char word[WP_LINE_MAX];

    while (wp_next_field(&words, ' ', word, sizeof word)) {
        char *value = word;
        const char *name = strsep(&value, "=");

        assert_int_equal(wp_settings_set(&made_up.run.settings, name, value, error), 0);
    }
}

void takes_on(int workload, const char *methods, double time_us)
{
    assert_true(pace_count < WP_COUNT(paces));
    paces[pace_count++] = (struct pace){workload, methods, time_us};
}

void takes(const char *methods, double time_us)
{
    takes_on(WP_ANY_WORKLOAD, methods, time_us);
}

bool has_methods(const struct wp_entrant *entrant, const char *methods)
{
    char name[WP_NAME_MAX];

    while (wp_next_field(&methods, ' ', name, sizeof name)) {
        bool has = false;

        for (int choice = 1; choice <= WP_CHOICES; choice++)
            has |= wp_is_same(wp_word(choice, entrant->setup.methods[choice]), name);
        if (!has)
            return false;
    }
    return true;
}

void found(const char *name, enum wp_reason reason)
{
    made_up.run.evidence[wp_word_value(WP_CHECKS, name)].fault = reason;
}

static void create_segment(struct wp_segment *segment)
{
    segment->size = 256 * WP_USUAL_BLOCK;
    while (segment->creations.count < made_up.creations)
        wp_add_sample(&segment->creations, 256 * made_up.creation_us[segment->prealloc_method], -1);
}

static void take_sample(struct wp_run *run, struct wp_entrant *entrant, int workload)
{
    struct wp_series *series = &entrant->series[workload];
    struct sample sample = {100, 1, WP_USUAL_BLOCK, workload == WP_MIXED ? 3 : 1};

    for (const struct pace *pace = paces; pace < paces + pace_count; pace++)
        if ((pace->workload == workload || pace->workload == WP_ANY_WORKLOAD) &&
            has_methods(entrant, pace->methods))
            sample.time_us = pace->time_us;
    if (made_up.change != NULL && !made_up.change(entrant, workload, &sample))
        wp_take_result(run, -WP_ETIMELIMIT);
    series->longest_us = WP_MAX(series->longest_us, sample.time_us);
    series->longest_us = WP_MAX(series->longest_us, sample.time_us);
    if (!wp_goes_on(run))
        return;
    create_segment(entrant->segment);
    now += (int64_t)(sample.commits * sample.time_us * WP_MICROSECOND);
    run->bytes_written += sample.commits * (uint64_t)sample.bytes;
    wp_add_sample(series, sample.time_us, sample.flushes);
    series->bytes = sample.bytes;
    series->commits += sample.commits;
}

void wp_run_round(struct wp_run *run, struct wp_entrant **order, unsigned count, int workload)
{
    unsigned first = wp_random_below(&run->random, WP_MAX(count, 1));

    for (unsigned i = 0; i < count; i++)
        take_sample(run, order[(first + i) % count], workload);
}

void run_races(void)
{
    static const int firsts[] = {WP_SYNC, WP_EXTEND, WP_TREE_SYNC};
    struct wp_run *run = &made_up.run;
    char error[WP_LINE_MAX];

    if (has_raced)
        return;
    has_raced = true;
    assert_int_equal(wp_settings_complete(&run->settings, error), 0);
    run->request.settings = run->settings;
    for (size_t i = 0; i < WP_COUNT(firsts); i++) {
        run->deadline = now + (int64_t)run->settings.max_time;
        wp_run_race(run, firsts[i]);
    }
}

const char *chosen(int choice)
{
    int method = 0;

    run_races();
    wp_choose(&made_up.run, choice, &method);
    return wp_word(choice, method);
}

void table(void (*prepare)(void), void (*outcome)(char *to))
{
    prepare_row = prepare;
    describe_outcome = outcome;
}

void begin_row(void)
{
    start_afresh();
    if (prepare_row != NULL)
        prepare_row();
}

void end_row(const char *name, const char *expected)
{
    char outcome[OUTCOME_MAX] = "";
    char pattern[OUTCOME_MAX];

    run_races();
    describe_outcome(outcome);
    WP_SET(pattern, "%s*", expected);
    if (fnmatch(pattern, outcome, 0) != 0) {
        print_message("# %s\n#   expected: %s\n#   got:      %s\n", name, expected, outcome);
        wrong_rows++;
    }
}

int end_tables(void **state)
{
    unsigned wrong = wrong_rows;

    (void)state;
    wrong_rows = 0;
    assert_int_equal(wrong, 0);
    return 0;
}
