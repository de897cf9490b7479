/* Which choices are raced, by whom, and on which workloads. */
#include "made_up.h"

static int asked;

static void ask_for_sync(void)
{
    asked = WP_SYNC;
}

static void why_not(char *to)
{
    enum wp_reason reason = wp_why_not_raced(&made_up.run, asked);

    wp_format(to, OUTCOME_MAX, "%s", reason == WP_NO_REASON ? "raced" : wp_short_words(reason));
}

/* Each challenger by what it changes: "fdatasync against fsync, fsync+direct." One that has lost
 * from the start is in brackets. */
static void entrants(char *to)
{
    const struct wp_race *race = &made_up.run.races[wp_first_of_race(asked)];
    const int *usual = race->entrants[0].setup.methods;

    wp_format(to, OUTCOME_MAX, "%s against",
              race->count > 0 ? wp_word(asked, usual[asked]) : "none");
    for (int index = 1; index < race->count; index++) {
        const struct wp_entrant *entrant = &race->entrants[index];
        bool has_run = entrant->series[race->deciding].count > 0;
        char name[WP_NAME_MAX] = "";

        for (int choice = 1; choice <= WP_CHOICES; choice++)
            if (entrant->setup.methods[choice] != usual[choice])
                WP_ADD(name, "+%s", wp_word(choice, entrant->setup.methods[choice]));
        wp_append(to, OUTCOME_MAX, has_run ? "%s %s" : "%s (%s)", index > 1 ? "," : "", name + 1);
    }
    wp_append(to, OUTCOME_MAX, ".");
}

static void roles(char *to)
{
    const struct wp_race *race = &made_up.run.races[asked];

    wp_format(to, OUTCOME_MAX, "%s decides", wp_word(WP_WORKLOADS, race->deciding));
    for (int workload = 1; workload < WP_WORKLOADS_END; workload++)
        if (race->guards[workload])
            wp_append(to, OUTCOME_MAX, ", %s guards", wp_word(WP_WORKLOADS, workload));
    wp_append(to, OUTCOME_MAX, ".");
}

static void race_syncs(void)
{
    asked = WP_SYNC;
    options("prealloc-method=write_zeros");
}

static void race_segments(void)
{
    asked = WP_PREALLOC;
    options("sync-method=fdatasync");
}

static void race_writes(void)
{
    race_syncs();
    options("sync-methods=fdatasync,open_datasync write-methods=buffered,direct");
}

static void ask(int choice, const char *words)
{
    asked = choice;
    options(words);
}

/* clang-format off */
static void a_choice_is_raced_unless_there_is_a_reason(void **state)
{
    struct wp_run *run = &made_up.run;

    (void)state;
    table(ask_for_sync, why_not);
    ROW("an honest machine", AS_IT_IS, "raced");
    ROW("an unverified default", found("fdatasync", WP_ON_SERVER), "raced");
    ROW("one that could not be tested",
        run->evidence[WP_FDATASYNC].is_finished = false, "the sync method was not shown");
    ROW("every method is fake", run->storage.flaw = WP_IN_MEMORY, "the sync method was not shown");
    ROW("--no-timing", options("no-timing"), "not timed, as asked");
    ROW("a pin", options("sync-method=fsync"), "as asked");
    ROW("O_DIRECT is ignored", (options("direct"), run->direct_ignored = true), "O_DIRECT is");
    ROW("but was not asked for", run->direct_ignored = true, "raced");
    ROW("recycled segments", ask(WP_PREALLOC, "recycled"), "segments are reused");
    ROW("the only way to create them is fake",
        (ask(WP_PREALLOC, "prealloc-methods=posix_fallocate"),
         found("posix_fallocate", WP_WORK_NOT_DONE)), "it is not known to be real");
    ROW("the host does not speak of writes", asked = WP_WRITE, "not timed, as asked");
    ROW("it does", ask(WP_WRITE, "write-methods=buffered,direct"), "raced");
    ROW("but O_DIRECT is ignored",
        (ask(WP_WRITE, "write-methods=buffered,direct"), run->direct_ignored = true), "O_DIRECT is");
    ROW("or its engine avoids it",
        (ask(WP_WRITE, "write-methods=buffered,direct"), run->engine_buffers = true), "O_DIRECT is");
    ROW("extending", asked = WP_EXTEND, "raced");
    ROW("which rests on fsync",
        (asked = WP_EXTEND, found("fsync", WP_LEFT_IN_CACHE)), "the sync method was not shown");
    ROW("trees", asked = WP_TREE_SYNC, "timed only with --effort=thorough");
    ROW("in a thorough run", ask(WP_TREE_SYNC, "effort=thorough"), "raced");
}

static void only_what_may_be_sound_enters(void **state)
{
    (void)state;
    table(race_syncs, entrants);
    ROW("all are real", AS_IT_IS, "fdatasync against fsync, open_datasync, open_sync.");
    ROW("one is fake", found("fsync", WP_LEFT_IN_CACHE), "fdatasync against open_datasync, open_sync.");
    ROW("one fails", found("fsync", WP_CALL_FAILS), "fdatasync against open_datasync, open_sync.");
    ROW("one is emulated",
        found("open_datasync", WP_DSYNC_IS_SYNC), "fdatasync against fsync, open_sync.");
    ROW("one is unverified", found("fsync", WP_OTHERS_FLUSH), "fdatasync against fsync, ");
    ROW("the host has only two",
        options("sync-methods=fdatasync,open_sync"), "fdatasync against open_sync.");
    ROW("a fake default gives way",
        found("fdatasync", WP_LEFT_IN_CACHE), "fsync against open_datasync, open_sync.");
    ROW("--no-timing", options("no-timing"), "none against.");

    table(race_segments, entrants);
    ROW("only what needs no offer", AS_IT_IS, "write_zeros against posix_fallocate.");
    ROW("an emulation does not", found("posix_fallocate", WP_BLOCKS_WRITTEN), "write_zeros against.");
    ROW("a risky method is there for its figures",
        found("fallocate_zeroes", WP_WORK_WAS_SEEN), "*posix_fallocate, (fallocate_zeroes).");
    ROW("as is sparse", options("prealloc-methods=write_zeros,sparse"), "* against (sparse).");
    ROW("unless zeros reserve nothing",
        (options("prealloc-methods=write_zeros,sparse"), made_up.run.storage.copies_on_write = true),
        "* against sparse.");
    ROW("extending has a race of its own", asked = WP_EXTEND, "posix_fallocate against write_zeros.");
    ROW("as have trees",
        ask(WP_TREE_SYNC, "effort=thorough"), "hinted against fsync_each, deferred, (syncfs).");
}

static void whole_set_ups_enter(void **state)
{
    struct wp_evidence *direct = &made_up.run.evidence[WP_OTHER_WRITE];

    (void)state;
    table(race_writes, entrants);
    ROW("the simpler first",
        AS_IT_IS, "fdatasync against direct, open_datasync, open_datasync+direct.");
    ROW("a sync that is fake with direct writes",
        direct[WP_OPEN_DATASYNC].fault = WP_LEFT_IN_CACHE, "fdatasync against direct, open_datasync.");
    ROW("one that cannot be checked with them",
        direct[WP_OPEN_DATASYNC].is_finished = false, "fdatasync against direct, open_datasync.");
    table(ask_for_sync, entrants);
    ROW("a risky method stays so in a pair",
        options("sync-methods=fdatasync,fsync prealloc-methods=write_zeros,sparse"),
        "fdatasync against (sparse), fsync, (fsync+sparse).");
}

static void one_workload_decides_and_others_guard(void **state)
{
    (void)state;
    table(ask_for_sync, roles);
    ROW("no workload is named", AS_IT_IS, "mixed decides, commit guards, bulk guards.");
    ROW("commit is", options("workload=commit"), "commit decides.");
    ROW("bulk is", options("workload=bulk"), "bulk decides, load guards.");
    ROW("and the default is an open flag",
        options("workload=bulk default-sync-method=open_datasync"), "bulk decides.");
    ROW("a log", options("log=etcd"), "log decides.");
    ROW("in a thorough run", options("log=etcd effort=thorough"), "loaded decides, log guards.");
    ROW("a thorough run without one", options("effort=thorough"), "mixed decides, ");
    ROW("a background", options("background=1M"),
        "loaded decides, commit guards, mixed guards, bulk guards.");
    ROW("extending", asked = WP_EXTEND, "extend decides.");
    ROW("trees", ask(WP_TREE_SYNC, "effort=thorough"), "tree decides.");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES_TEST(a_choice_is_raced_unless_there_is_a_reason),
        TABLES_TEST(only_what_may_be_sound_enters),
        TABLES_TEST(whole_set_ups_enter),
        TABLES_TEST(one_workload_decides_and_others_guard),
    };

    return RUN_AS_TAP(tests);
}
