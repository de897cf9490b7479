/* What a report says of races on made-up times: lib/report/choices.c, timings.c and figures.c. */
#include "../probes/made_up.h"
#include "../../../lib/report/record.h"
#include "../../../lib/util/stats.h"

static struct wp_run *const run = &made_up.run;
static struct wp_record record;
static struct wp_report report;
static int asked;

static void add_figures(struct wp_run *watched, enum wp_event event, void *race)
{
    if (event == WP_RACED)
        wp_complete_figures(watched, race, &record);
}

static void ask_for_sync(void)
{
    asked = WP_SYNC;
    memset(&record, 0, sizeof record);
    run->request.watcher = add_figures;
}

static void ask(int choice, const char *words)
{
    asked = choice;
    options(words);
}

static void reason(char *to)
{
    wp_make_report(run, &record, &report);
    wp_format(to, OUTCOME_MAX, "%s.", report.choices[asked].reason);
}

/* "fsync: commit 100, mixed 12; ..." */
static void samples(char *to)
{
    wp_make_report(run, &record, &report);
    for (unsigned i = 0; i < report.timing_count; i++) {
        const struct wp_timing *timing = &report.timings[i];

        if (timing->choice != asked)
            continue;
        if (to[0] == '\0' || timing->method != timing[-1].method)
            wp_append(to, OUTCOME_MAX, "%s%s:", to[0] != '\0' ? "; " : "", wp_timing_name(timing));
        wp_append(to, OUTCOME_MAX, " %s %u", wp_word(WP_WORKLOADS, timing->workload),
                  timing->samples);
    }
    wp_append(to, OUTCOME_MAX, ".");
}

static void combinations(char *to)
{
    struct wp_setup usual = LOG_RACE->entrants[0].setup;
    char name[WP_NAME_MAX];

    usual.methods[WP_EXTEND] = WALPROBE_EXTEND_POSIX_FALLOCATE;
    usual.methods[WP_TREE_SYNC] = WP_HINTED;
    wp_make_report(run, &record, &report);
    for (int number = 1; report.combinations[number].methods[WP_SYNC] != 0; number++)
        wp_append(to, OUTCOME_MAX, "(%s) ",
                  wp_setup_name(name, &report.combinations[number], &usual));
    wp_append(to, OUTCOME_MAX, "in %u timings.", report.combined_count);
}

static bool stall_fsync(const struct wp_entrant *entrant, int workload, struct sample *sample)
{
    if (has_methods(entrant, "fsync") && entrant->series[workload].count % 50 == 20)
        sample->time_us += 2000;
    return true;
}

static bool stall_default(const struct wp_entrant *entrant, int workload, struct sample *sample)
{
    if (has_methods(entrant, "fdatasync") && entrant->series[workload].count % 3 == 0)
        sample->time_us *= 10;
    return true;
}

static bool skip_flush(const struct wp_entrant *entrant, int workload, struct sample *sample)
{
    sample->flushes = workload != WP_TREE || !has_methods(entrant, "syncfs");
    return true;
}

/* Each sample is as large as in a real race, and takes as long for each block. */
static bool scale(const struct wp_entrant *entrant, int workload, struct sample *sample)
{
    double blocks = workload == WP_BULK ? 32 : workload == WP_MIXED ? 4 : 1;

    (void)entrant;
    sample->bytes *= blocks;
    sample->time_us *= blocks;
    return true;
}

#define ONLY_FSYNC "sync-methods=fdatasync,fsync prealloc-method=write_zeros"

/* clang-format off */
static void a_reason_gives_the_ratios(void **state)
{
    (void)state;
    table(ask_for_sync, reason);
    ROW("a win", (takes("fsync", 100), takes_on(WP_MIXED, "fsync", 50)),
        "clearly faster: it takes 0.50x the time of fdatasync on mixed, 1.00x on commit, 1.00x on bulk.");
    ROW("a narrow one", takes("fsync", 76), "clearly faster: *; that lies at the margin");
    ROW("less so", takes("fsync", 74), "clearly faster: *0.74x on bulk.");
    ROW("the nearest is named", takes("open_sync", 96),
        "nothing is clearly better: the nearest, open_sync, takes 0.96x*on bulk.");
    ROW("a narrow loss", takes("fsync", 94), "nothing is*; that lies at the margin");
    ROW("a loss on a guard", (takes("fsync", 50), takes_on(WP_BULK, "fsync", 200)),
        "nothing is*; but that did not hold");
    ROW("one that stalls", (takes("fsync", 50), made_up.change = stall_fsync),
        "fsync is usually faster, but it stalls: in the mean it takes 0.89x");
    ROW("the default stalls", made_up.change = stall_default,
        "the default stalls: in the mean fsync takes 0.2?x");
    ROW("a pair", (options("log=postgresql"), takes("open_datasync", 200), takes("open_datasync direct", 50)),
        "clearly faster in combination: open_datasync with direct takes 0.50x the time of fdatasync with buffered on log.");
    ROW("extending has one workload", (asked = WP_EXTEND, takes("write_zeros", 50)),
        "clearly faster: it takes 0.50x the time of posix_fallocate.");
}

static void a_reason_says_why_a_default_stays_or_goes(void **state)
{
    (void)state;
    table(ask_for_sync, reason);
    ROW("the winner's flush is hidden", (takes("fsync", 50), found("fsync", WP_OTHERS_FLUSH)),
        "fsync is faster, but it could not be confirmed");
    ROW("the default's is", (takes("fsync", 50), found("fdatasync", WP_OTHERS_FLUSH)),
        "the syncs are unverified, so timing changes nothing; *fsync");
    ROW("every method is fake", run->storage.flaw = WP_IN_MEMORY, "the sync method was not shown to be real.");
    ROW("no other is offered", options("sync-methods=fdatasync"), "no other method was offered.");
    ROW("none is real", (options(ONLY_FSYNC), found("fsync", WP_LEFT_IN_CACHE)), "no other method is real");
    ROW("a limit", options("max-time=1ms"), "the timing ended early: the time");
    ROW("a sweep", (options("max-time=1ms"), run_races(), LOG_RACE->is_finished = false,
                    record.hooks.skips_races = true), "a sweep chooses nothing.");
    ROW("a fake default", found("fdatasync", WP_LEFT_IN_CACHE), "fdatasync is fake.");
    ROW("one that fails", found("fdatasync", WP_CALL_FAILS), "fdatasync fails.");
    ROW("an emulation", (asked = WP_EXTEND, found("posix_fallocate", WP_BLOCKS_WRITTEN)),
        "posix_fallocate is emulated.");
    ROW("compression", (asked = WP_EXTEND, run->storage.compresses = true), "*switch compression off.");
    ROW("a second descriptor",
        (ask(WP_TREE_SYNC, "effort=thorough"), run->evidence[WP_SECOND_DESCRIPTOR].fault = WP_STAYS_IN_PAGE_CACHE),
        "an fsync through a second descriptor");
    ROW("direct writes spoil the sync",
        (ask(WP_WRITE, "log=postgresql"), run->evidence[WP_OTHER_WRITE + WP_FDATASYNC].fault = WP_LEFT_IN_CACHE),
        "with the other method, the sync is fake");
    ROW("they are ignored", (ask(WP_WRITE, "log=postgresql"), run->direct_ignored = true), "not timed, since O_DIRECT");
    ROW("or avoided", (ask(WP_WRITE, "log=postgresql"), run->engine_buffers = true), "this engine writes buffered");
}

static void a_risky_method_that_is_faster_is_named_with_its_risk(void **state)
{
    (void)state;
    table(ask_for_sync, reason);
    ROW("sparse", (ask(WP_PREALLOC, "prealloc-methods=write_zeros,sparse"), takes("sparse", 85)),
        "sparse takes 0.85x*a full disk would fail a commit; otherwise no other method");
    ROW("not clearly", (ask(WP_PREALLOC, "prealloc-methods=write_zeros,sparse"), takes("sparse", 86)),
        "no other method");
    ROW("fallocate_zeroes",
        (asked = WP_PREALLOC, found("fallocate_zeroes", WP_WORK_WAS_SEEN), takes("fallocate_zeroes", 50)),
        "fallocate_zeroes takes 0.50x*power-cut test; otherwise nothing*the nearest, posix_fallocate");
    ROW("syncfs", (ask(WP_TREE_SYNC, "effort=thorough"), takes("syncfs", 10)),
        "syncfs takes 0.10x*other programs' data");
    ROW("unless it made no flush",
        (ask(WP_TREE_SYNC, "effort=thorough"), takes("syncfs", 10), made_up.change = skip_flush),
        "nothing is clearly better");
}

static void slow_disk(const char *words)
{
    options(ONLY_FSYNC);
    options(words);
    takes("fdatasync", 5000);
    takes("fsync", 10000);
}

static void every_method_gets_figures_and_more_where_they_are_cheap(void **state)
{
    (void)state;
    table(ask_for_sync, samples);
    ROW("a quick disk", (options(ONLY_FSYNC), takes("fdatasync", 10), takes("fsync", 10)),
        "fdatasync: commit 100 mixed 12 bulk 5; fsync: commit 100 mixed 12 bulk 5.");
    ROW("a thorough run", options(ONLY_FSYNC " effort=thorough"), "fdatasync: commit 200 mixed 24 bulk 10;");
    ROW("a quick one", options(ONLY_FSYNC " effort=quick"), "fdatasync: commit 3 mixed 4 bulk 1; fsync: commit 1 ");
    ROW("a slow disk", slow_disk("seed=1"), "fdatasync: commit 5 mixed 4 bulk 1; fsync: commit 1 mixed 4 bulk 1.");
    ROW("workloads that do not count", slow_disk("workload=commit"), "fdatasync: commit 5 mixed 1 bulk 1;");
    ROW("a winner gets as many as the default", (slow_disk("workload=mixed"), takes("fsync", 4000)), "*fsync: commit 5 ");
    ROW("but not beside a log", slow_disk("commits=1k"), "fdatasync: log 5; fsync: log 4.");
    ROW("a sample of 0.39 s", (slow_disk("seed=1"), takes("fsync", 12200), made_up.change = scale), "*mixed 4 bulk 1.");
    ROW("one of 0.41 s", (slow_disk("seed=1"), takes("fsync", 12800), made_up.change = scale), "*fsync: commit 1 mixed 4.");
    ROW("a pin", options("sync-method=fsync"), ".");
    ROW("segments", (ask(WP_PREALLOC, "log=rocksdb")), "none: log * create 4; recycle: log ??.");
}

static void set_ups_that_have_no_row_are_listed_after_the_chosen(void **state)
{
    (void)state;
    table(ask_for_sync, combinations);
    ROW("one choice", options(ONLY_FSYNC), "in 0 timings.");
    ROW("two", options("log=rocksdb"), "() (fsync with recycle) in 2 timings.");
    ROW("one wins", (options("log=rocksdb"), takes("fsync", 50)), "(fsync) (recycle) in 2 timings.");
    ROW("but the syncs are unverified",
        (options("log=rocksdb"), takes("fsync", 50), found("fdatasync", WP_OTHERS_FLUSH)), "() (fsync with");
}
/* clang-format on */

static const struct wp_timing *summary_of(unsigned count)
{
    struct wp_series *series = &LOG_RACE->entrants[0].series[WP_COMMIT];

    start_afresh();
    made_up.creation_us[WP_ZEROS] = 7;
    run_races();
    series->count = 0;
    for (unsigned i = count; i > 0; i--)
        wp_add_sample(series, i == count ? 1000 : 10 * i, i == 2 ? 1.5 : 3);
    series->longest_us = 2000;
    wp_make_report(run, &record, &report);
    return wp_find_timing(&report, WP_SYNC, WP_FDATASYNC, WP_COMMIT);
}

static void a_timing_has_quantiles_that_interpolate(void **state)
{
    const struct wp_timing *timing = summary_of(4);

    (void)state;
    assert_int_equal(10 * timing->p25_us, 175);
    assert_int_equal(timing->p50_us, 25);
    assert_int_equal(10 * timing->p75_us, 2725);
    assert_int_equal(timing->mean_us, 265);
    assert_int_equal(timing->max_us, 2000);
    assert_int_equal(10 * timing->flushes, 15);
    assert_true(timing->creation_us < 0);
    assert_int_equal(wp_find_timing(&report, WP_PREALLOC, WP_ZEROS, WP_COMMIT)->creation_us, 7);
    assert_true(summary_of(99)->p99_us < 0);
    assert_int_equal(summary_of(100)->p99_us, 990);
    assert_int_equal(wp_quantile((double[]){10, 20}, 2, 1), 20);
    assert_int_equal(wp_quantile((double[]){10}, 1, 0.99), 10);
}

static void a_timing_is_as_unverified_as_its_sync(void **state)
{
    (void)state;
    start_afresh();
    found("fsync", WP_OTHERS_FLUSH);
    run_races();
    wp_make_report(run, &record, &report);
    assert_true(wp_find_timing(&report, WP_SYNC, WP_FSYNC, WP_COMMIT)->unverified);
    assert_false(wp_find_timing(&report, WP_SYNC, WP_FDATASYNC, WP_COMMIT)->unverified);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES_TEST(a_reason_gives_the_ratios),
        TABLES_TEST(a_reason_says_why_a_default_stays_or_goes),
        TABLES_TEST(a_risky_method_that_is_faster_is_named_with_its_risk),
        TABLES_TEST(every_method_gets_figures_and_more_where_they_are_cheap),
        TABLES_TEST(set_ups_that_have_no_row_are_listed_after_the_chosen),
        cmocka_unit_test(a_timing_has_quantiles_that_interpolate),
        cmocka_unit_test(a_timing_is_as_unverified_as_its_sync),
    };

    return RUN_AS_TAP(tests);
}
