#include "rows.h"

#include <fnmatch.h>

struct wp_record record;
struct wp_report report;
struct wp_evidence *const evidence = &record.evidence;
struct wp_device *const devices = record.evidence.stack.devices;
int examined;
struct wp_sync_evidence *seen;

static void (*prepare_row)(void);
static outcome_fn *describe_outcome;
static struct wp_race *latest_race;
static unsigned wrong_rows;

void examine(int method)
{
    examined = method;
    seen = &evidence->sync[method];
}

void rounds(unsigned count)
{
    unsigned controls = count - 2;

    *seen = (struct wp_sync_evidence){.attempt.finished = true,
                                      .rounds = count,
                                      .control_rounds = controls,
                                      .charging = true,
                                      .charge = {controls, controls, controls},
                                      .cache = {count, count, controls}};
    for (unsigned i = 0; i < count; i++) {
        seen->round[i].kind = i < 2 ? WP_APPEND : i == 2 ? WP_FILL_HOLE : WP_OVERWRITE;
        seen->round[i].grown_data = i <= 2 ? 8 * WP_KIB : 0;
    }
    commits(ALL, FIRST, FIRST);
    idles(ALL, NO_DISK, NO_DISK);
}

static void set_last(unsigned count, bool idle, struct wp_activity activity)
{
    for (unsigned i = seen->rounds - WP_MIN(count, seen->rounds); i < seen->rounds; i++)
        *(idle ? &seen->round[i].idle : &seen->round[i].commit) = activity;
}

void commits(unsigned count, wp_device_set wrote, wp_device_set flushed)
{
    set_last(count, false, (struct wp_activity){true, wrote, flushed, .bytes = 16 * WP_KIB});
}

void idles(unsigned count, wp_device_set wrote, wp_device_set flushed)
{
    set_last(count, true, (struct wp_activity){true, wrote, flushed, .bytes = 0});
}

void uncounted_commits(unsigned count)
{
    set_last(count, false, (struct wp_activity){.counted = false});
}

void uncounted_idles(unsigned count)
{
    set_last(count, true, (struct wp_activity){.counted = false});
}

void trials(enum wp_write_kind kind, unsigned won, unsigned lost)
{
    const struct wp_activity work = {true, FIRST, FIRST, 16 * WP_KIB, .flushes = 1, .waits = 1};

    for (unsigned i = 0; i < won + lost; i++) {
        struct wp_round *round = &seen->round[seen->rounds++];

        *round = (struct wp_round){kind, .imitated = true, .commit = work, .imitation = work};
        round->commit.waits += i < won;
    }
    seen->cache.rounds = seen->cache.cleaned = seen->rounds;
}

static void add_disk(const char *name, int above, enum wp_cache cache)
{
    struct wp_device *disk = &devices[evidence->stack.count++];

    *disk =
        (struct wp_device){.above = above, .cache = cache, .watched = true, .counts_flushes = true};
    WP_SET(disk->name, "%s", name);
}

void second_disk(enum wp_cache cache)
{
    add_disk("sdb", -1, cache);
}

void mapping(void)
{
    int method = examined;

    devices[0] = (struct wp_device){.name = "dm-0", .above = -1, .cache = WP_CACHE_VOLATILE};
    add_disk("sda", 0, WP_CACHE_VOLATILE);
    for (int other = WP_FDATASYNC; other <= WP_OPEN_SYNC; other++) {
        examine(other);
        commits(ALL, BOTH, SECOND);
    }
    examine(method);
}

void make_fake(int method)
{
    evidence->sync[method].data_lost = true;
}

void make_unverified(int method)
{
    evidence->sync[method].charge = evidence->sync[method].cache = (struct wp_page_signal){0, 0, 0};
}

void make_unsupported(int method)
{
    evidence->sync[method].attempt = (struct wp_attempt){true, -ENOSYS, true};
}

void hide_flush(int method)
{
    evidence->sync[method].round[0].idle.counted = false;
}

struct wp_race *run_race(int choice)
{
    latest_race = &record.samples.races[choice];
    wp_decide(&record, &report);
    assert_true(wp_plan_race(&record, &report, choice, latest_race));
    latest_race->finished = true;
    return latest_race;
}

struct wp_series *samples(int method, int workload, unsigned count, double time_us)
{
    struct wp_series *series =
        wp_series_for(&record.samples, latest_race->choice, method, workload, 0);

    series->commits += 10 * count;
    while (count-- > 0)
        wp_add_sample(series, time_us, 1);
    return series;
}

void takes(int method, double time_us)
{
    for (int workload = 1; workload < WP_WORKLOADS_END; workload++)
        if (latest_race->roles[workload] != WP_NOT_RUN)
            samples(method, workload, 17, time_us);
}

void table(void (*prepare)(void), outcome_fn *outcome)
{
    prepare_row = prepare;
    describe_outcome = outcome;
}

void begin_row(void)
{
    const struct wp_space_signals hole = {.size = WP_MIB, .has_map = true, .reads_as_zeros = true};
    struct wp_space_evidence *space = &evidence->posix_fallocate;
    char error[WP_LINE_MAX];

    memset(&record, 0, sizeof record);
    record.platform = (struct wp_platform){.flags = {0, 1, 3, 4}};
    for (int feature = 0; feature < WP_FEATURES; feature++)
        record.platform.has[feature] = feature != WP_HAS_FULL_FSYNC;
    wp_settings_init(&record.settings);
    assert_int_equal(wp_settings_complete(&record.settings, &record.platform, error), 0);
    WP_SET(record.left_because, "not reached");
    WP_SET(evidence->mount.type, "ext4");
    evidence->clock_step = 1;
    add_disk("sda", -1, WP_CACHE_VOLATILE);

    *space = (struct wp_space_evidence){
        {.finished = true}, WP_MIB, .by_libc = true, .control = hole, .got = hole};
    space->got.allocated = space->got.mapped = WP_MIB;
    evidence->fallocate_zeroes.attempt = (struct wp_attempt){true, -EOPNOTSUPP, true};
    seen = &evidence->directory;
    *seen = (struct wp_sync_evidence){.attempt.finished = true, .rounds = 2};
    commits(ALL, FIRST, FIRST);
    for (int method = WP_OPEN_SYNC; method >= WP_FDATASYNC; method--) {
        examine(method);
        rounds(6);
    }
    if (prepare_row != NULL)
        prepare_row();
}

void end_row(const char *name, const char *expected)
{
    char outcome[OUTCOME_MAX] = "";
    char pattern[WP_LINE_MAX];

    wp_decide(&record, &report);
    wp_explain(&record, &report);
    describe_outcome(outcome);
    assert_true(WP_SET(pattern, "%s*", expected));
    if (fnmatch(pattern, outcome, 0) != 0) {
        print_error("%s\n  expected: %s\n  got:      %s\n", name, expected, outcome);
        wrong_rows++;
    }
}

/* A test goes on past a wrong row, so that one run shows them all. */
static int count_wrong_rows(void **state)
{
    unsigned wrong = wrong_rows;

    (void)state;
    wrong_rows = 0;
    assert_int_equal(wrong, 0);
    return 0;
}

int main(void)
{
#define TABLES(test) cmocka_unit_test_teardown(test, count_wrong_rows)
    const struct CMUnitTest tests[] = {
        TABLES(test_flush),   TABLES(test_sync_verdict), TABLES(test_space_verdict),
        TABLES(test_system),  TABLES(test_entries),      TABLES(test_race),
        TABLES(test_choices), TABLES(test_remarks),      TABLES(test_summary),
        TABLES(test_expect),
    };

    return RUN_AS_TAP(tests);
}
