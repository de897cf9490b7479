/* Which method is chosen, from where, and why: probes/baseline.c and probes/choices.c. */
#include "made_up.h"

static int asked;
static struct wp_run *const run = &made_up.run;

static void choice(char *to)
{
    int method = 0;
    enum wp_reason reason = wp_choose(run, asked, &method);

    wp_format(to, OUTCOME_MAX, "%s/%s: %s", wp_word(asked, method),
              wp_word(WP_ORIGINS, wp_value_of(reason)), wp_short_words(reason));
}

static void whole_set_up(char *to)
{
    wp_format(to, OUTCOME_MAX, "%s %s %s", chosen(WP_SYNC), chosen(WP_PREALLOC), chosen(WP_WRITE));
}

static void for_sync(void)
{
    asked = WP_SYNC;
}

static void for_preallocation(void)
{
    asked = WP_PREALLOC;
}

static void for_extension(void)
{
    asked = WP_EXTEND;
}

static void for_trees(void)
{
    asked = WP_TREE_SYNC;
    options("effort=thorough");
}

static void for_postgresql(void)
{
    options("log=postgresql");
}

static void make_fake(const char *name)
{
    found(name, WP_LEFT_IN_CACHE);
}

static void catch_out_in_the_race(const char *name)
{
    run_races();
    make_fake(name);
}

static bool stall_fsync(const struct wp_entrant *entrant, int workload, struct sample *sample)
{
    if (has_methods(entrant, "fsync") && entrant->series[workload].count % 50 == 20)
        sample->time_us += 1600;
    return true;
}

static bool slow_every_fifth_open_sync(const struct wp_entrant *entrant, int workload,
                                       struct sample *sample)
{
    if (has_methods(entrant, "open_sync") && entrant->series[workload].count % 5 == 4)
        sample->time_us = 99;
    return true;
}

static bool slow_first_fsync(const struct wp_entrant *entrant, int workload, struct sample *sample)
{
    sample->time_us *= 40;
    if (has_methods(entrant, "fsync") && workload == WP_COMMIT &&
        entrant->series[workload].count == 0)
        sample->time_us *= 3;
    return true;
}

/* Bit N: alone, open_datasync takes half of the time in round N of every 11. */
static unsigned quick_rounds;

static bool speed_up_some_rounds(const struct wp_entrant *entrant, int workload,
                                 struct sample *sample)
{
    if (has_methods(entrant, "open_datasync buffered") &&
        (quick_rounds >> entrant->series[workload].count % 11 & 1) != 0)
        sample->time_us = 50;
    return true;
}

static void keep_up_with_the_pair_in(unsigned rounds)
{
    quick_rounds = rounds;
    made_up.change = speed_up_some_rounds;
    takes("open_datasync direct", 50);
}

/* clang-format off */
static void an_unsound_default_gives_way(void **state)
{
    (void)state;
    table(for_sync, choice);
    ROW("a pin", options("sync-method=open_sync"), "open_sync/pinned");
    ROW("a pin on a fake", (options("sync-method=open_sync"), make_fake("open_sync")), "open_sync/pinned");
    ROW("a fake default", make_fake("fdatasync"), "fsync/measured: the default is not sound");
    ROW("one that fails", found("fdatasync", WP_CALL_FAILS), "fsync/measured");
    ROW("one that is refused", found("fdatasync", WP_REFUSED), "fsync/measured");
    ROW("a stub is not the storage's doing", found("fdatasync", WP_STUB), "fdatasync/default");
    ROW("nor is a test that did not finish", found("fdatasync", WP_NOT_TESTED), "fdatasync/default");
    ROW("an unverified default stays", found("fdatasync", WP_OTHERS_FLUSH), "fdatasync/default");
    ROW("a seen flush is preferred",
        (found("fdatasync", WP_REFUSED), found("fsync", WP_OTHERS_FLUSH)), "open_datasync/measured");
    ROW("and what is real to an emulation",
        (make_fake("fdatasync"), make_fake("fsync"), found("open_datasync", WP_DSYNC_IS_SYNC)),
        "open_sync/measured");
    ROW("and that to what is unverified",
        (options("sync-methods=fdatasync,fsync,open_datasync"), make_fake("fdatasync"),
         found("fsync", WP_OTHERS_FLUSH), found("open_datasync", WP_DSYNC_IS_SYNC)),
        "open_datasync/measured");
    ROW("but a fake gives way to one that is unverified",
        (make_fake("fdatasync"), run->storage.flaw = WP_DISK_NOT_FOUND), "fsync/measured");
    ROW("as does one that is refused",
        (found("fdatasync", WP_REFUSED), run->storage.flaw = WP_DISK_NOT_FOUND), "fsync/measured");
    ROW("though not to one under suspicion",
        (make_fake("fdatasync"), run->storage.flaw = WP_ANOTHER_MISSES_SOME), "fdatasync/default");
    ROW("an emulation does not give way to one that is unverified",
        (options("sync-methods=open_datasync,fsync"), found("open_datasync", WP_DSYNC_IS_SYNC),
         found("fsync", WP_OTHERS_FLUSH)), "open_datasync/");
    ROW("even if it is not in its log's list",
        (options("log=etcd default-sync-method=open_datasync"), found("open_datasync", WP_DSYNC_IS_SYNC),
         found("fdatasync", WP_OTHERS_FLUSH)), "open_datasync/");
    ROW("the host must have the stand-in",
        (make_fake("fdatasync"), options("sync-methods=fdatasync,open_sync")), "open_sync/measured");
    ROW("the only stand-in for an emulation is caught out in the race",
        (options("sync-methods=open_datasync,fsync"), found("open_datasync", WP_DSYNC_IS_SYNC),
         catch_out_in_the_race("fsync")), "open_datasync/default");
    ROW("the stand-in can be beaten",
        (make_fake("fdatasync"), takes("open_sync", 50)), "open_sync/measured: clearly faster");
}

static void only_a_real_winner_displaces_a_sound_default(void **state)
{
    (void)state;
    table(for_sync, choice);
    ROW("a tie", AS_IT_IS, "fdatasync/measured: nothing is clearly better");
    ROW("a win", takes("fsync", 50), "fsync/measured: clearly faster");
    ROW("by 16%, and within 5% on the guards",
        (takes("fsync", 104), takes_on(WP_MIXED, "fsync", 84)), "fsync/");
    ROW("6% behind on commit", (takes("fsync", 50), takes_on(WP_COMMIT, "fsync", 106)), "fdatasync/");
    ROW("or on bulk", (takes("fsync", 50), takes_on(WP_BULK, "fsync", 106)), "fdatasync/");
    ROW("two close winners", (takes("fsync", 50), takes("open_sync", 45)), "fsync/measured");
    ROW("the second does not keep the first from its rounds",
        (options("max-time=4 sync-methods=fdatasync,fsync,open_sync prealloc-method=write_zeros"),
         takes("fsync", 50), takes("open_sync", 45), made_up.change = slow_first_fsync), "fsync/measured");
    ROW("two far apart", (takes("fsync", 50), takes("open_sync", 40)), "open_sync/measured");
    ROW("in either order", (takes("fsync", 40), takes("open_sync", 50)), "fsync/measured");
    ROW("but the second is behind in the mean",
        (takes("fsync", 50), takes("open_sync", 40), made_up.change = slow_every_fifth_open_sync), "fsync/");
    ROW("one that stalls", (takes("fsync", 50), made_up.change = stall_fsync), "fdatasync/measured");
    ROW("the winner's flush is hidden",
        (takes("fsync", 50), found("fsync", WP_OTHERS_FLUSH)), "fdatasync/default: another is faster");
    ROW("the winner turns out to be emulated",
        (takes("open_datasync", 50), run_races(), found("open_datasync", WP_DSYNC_IS_SYNC)),
        "fdatasync/default");
    ROW("or fake", (takes("fsync", 50), catch_out_in_the_race("fsync")), "fdatasync/default");
    ROW("the default is unverified",
        (takes("fsync", 50), found("fdatasync", WP_OTHERS_FLUSH)), "fdatasync/default: the sync method");
    ROW("the default is caught out in the race",
        (takes("open_sync", 50), catch_out_in_the_race("fdatasync")), "fsync/measured: the default is");
    ROW("a limit ends the race", options("max-time=1ms"), "fdatasync/default: the timing ended early");
    ROW("once all have lost", (run_races(), LOG_RACE->error = -WP_ETIMELIMIT), "fdatasync/measured");
    ROW("the race never finished",
        (takes("fsync", 50), run_races(), LOG_RACE->is_finished = false), "fdatasync/default: the timing");
    ROW("the clock stands still", run->clock_step = 0, "fdatasync/default: the timing ended early");
}

static void a_segment_is_created_in_no_risky_way(void **state)
{
    (void)state;
    table(for_preallocation, choice);
    ROW("a win", takes("posix_fallocate", 50), "posix_fallocate/measured");
    ROW("by one that was not seen to work",
        (takes("posix_fallocate", 50), found("posix_fallocate", WP_WORK_NOT_SEEN)), "write_zeros/default");
    ROW("that of an unverified sync method does not matter here",
        (takes("fsync", 50), found("fsync", WP_OTHERS_FLUSH)), "write_zeros/measured");
    ROW("another set-up wins by more",
        (takes("fdatasync posix_fallocate", 60), takes("fsync", 40)), "write_zeros/measured");
    ROW("sparse is never chosen",
        (options("prealloc-methods=write_zeros,sparse"), takes("sparse", 50)), "write_zeros/measured");
    ROW("nor is fallocate_zeroes",
        (found("fallocate_zeroes", WP_WORK_WAS_SEEN), takes("fallocate_zeroes", 50)), "write_zeros/measured");
    ROW("the sync method is pinned and fake",
        (options("sync-method=fdatasync"), make_fake("fdatasync")), "write_zeros/default: the sync method");
    ROW("the sync method is caught out",
        (takes("posix_fallocate", 50), catch_out_in_the_race("fdatasync")), "write_zeros/default");
    ROW("an emulated default gives way",
        (options("default-prealloc-method=posix_fallocate"), found("posix_fallocate", WP_BLOCKS_WRITTEN)),
        "write_zeros/measured");
    ROW("but not to sparse",
        (options("prealloc-methods=posix_fallocate,sparse"), found("posix_fallocate", WP_BLOCKS_WRITTEN)),
        "posix_fallocate/");
}

static void whole_set_ups_win(void **state)
{
    struct wp_evidence *direct = &run->evidence[WP_OTHER_WRITE + WP_OPEN_DATASYNC];

    (void)state;
    table(for_postgresql, whole_set_up);
    ROW("a pair that wins only together",
        takes("open_datasync direct", 50), "open_datasync write_zeros direct");
    ROW("though each is far behind alone",
        (takes("open_datasync", 300), takes("direct", 300), takes("open_datasync direct", 50)),
        "open_datasync write_zeros direct");
    ROW("its sync is fake with direct writes",
        (takes("open_datasync direct", 50), direct->fault = WP_LEFT_IN_CACHE), "fdatasync * buffered");
    ROW("or unverified",
        (takes("open_datasync direct", 50), direct->fault = WP_OTHERS_FLUSH), "fdatasync * buffered");
    ROW("a partner that adds little",
        (takes("open_datasync", 50), takes("open_datasync direct", 45)), "open_datasync * buffered");
    ROW("one that adds much",
        (takes("open_datasync", 50), takes("open_datasync direct", 40)), "open_datasync * direct");
    ROW("one that only tips the balance",
        (takes("open_datasync", 87), takes("open_datasync direct", 84)), "fdatasync * buffered");
    ROW("one that does a share of the work",
        (takes("open_datasync", 90), takes("open_datasync direct", 84)), "open_datasync * direct");
    ROW("one that is needless in 4 rounds of 11", keep_up_with_the_pair_in(0x524), "open_datasync * direct");
    ROW("or in 5", keep_up_with_the_pair_in(0x554), "fdatasync * buffered");
    ROW("an equal that is no part of the pair",
        (takes("fsync buffered", 87), takes("open_datasync direct", 84)), "open_datasync * direct");
}

static void extending_is_measured_only_by_a_timing_or_a_verdict(void **state)
{
    (void)state;
    table(for_extension, choice);
    ROW("a tie", AS_IT_IS, "posix_fallocate/measured: nothing is clearly better");
    ROW("zeros win", takes("write_zeros", 84), "write_zeros/measured: clearly faster");
    ROW("that it is real is not enough", options("no-timing"), "posix_fallocate/default");
    ROW("nor is a timing cut short", options("max-bytes=1M max-time=1ms"), "posix_fallocate/");
    ROW("the host's default stays",
        (options("default-extend-method=write_zeros"), takes("posix_fallocate", 86)), "write_zeros/measured");
    ROW("unless the other clearly wins",
        (options("default-extend-method=write_zeros"), takes("posix_fallocate", 84)), "posix_fallocate/measured");
    ROW("untimed", options("default-extend-method=write_zeros no-timing"), "write_zeros/default");
    ROW("the host has only zeros",
        (options("extend-methods=write_zeros"), takes("posix_fallocate", 10)), "write_zeros/");
    ROW("a pin", (options("extend-method=write_zeros"), takes("posix_fallocate", 10)), "write_zeros/pinned");
    ROW("emulated", found("posix_fallocate", WP_BLOCKS_WRITTEN), "write_zeros/measured: the default is");
    ROW("fake", found("posix_fallocate", WP_WORK_NOT_DONE), "write_zeros/measured: the default is");
    ROW("unsupported", found("posix_fallocate", WP_REFUSED), "write_zeros/measured: the default is");
    ROW("on a server",
        (found("posix_fallocate", WP_ON_SERVER), run->storage.flaw = WP_ON_SERVER), "posix_fallocate/default");
    ROW("compression", run->storage.compresses = true, "write_zeros/measured: the default is");
    ROW("which leaves the log alone",
        (run->storage.compresses = true, asked = WP_PREALLOC, takes("posix_fallocate", 50)), "posix_fallocate/");
}

static void trees_rest_on_a_second_descriptor(void **state)
{
    struct wp_evidence *second = &run->evidence[WP_SECOND_DESCRIPTOR];

    (void)state;
    table(for_trees, choice);
    ROW("a win", takes("deferred", 50), "deferred/measured");
    ROW("at normal effort", options("effort=normal"), "hinted/default: timed only with");
    ROW("syncfs is never chosen", takes("syncfs", 10), "hinted/measured");
    ROW("a second descriptor syncs nothing",
        (second->fault = WP_STAYS_IN_PAGE_CACHE, takes("deferred", 10)), "fsync_each/measured");
    ROW("nor does the first",
        (second->fault = WP_STAYS_IN_PAGE_CACHE, make_fake("fsync")), "hinted/default: the sync method");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES_TEST(an_unsound_default_gives_way),
        TABLES_TEST(only_a_real_winner_displaces_a_sound_default),
        TABLES_TEST(a_segment_is_created_in_no_risky_way),
        TABLES_TEST(whole_set_ups_win),
        TABLES_TEST(extending_is_measured_only_by_a_timing_or_a_verdict),
        TABLES_TEST(trees_rest_on_a_second_descriptor),
    };

    return RUN_AS_TAP(tests);
}
