/* Which choices are left to a race, and who enters it? */
#include "run.h"

/* Where the syncs are unverified a race is run for its figures, but changes nothing. */
enum wp_reason wp_why_not_timed(const struct wp_run *run, int choice)
{
    if (wp_judge(run, wp_check_of(run, wp_baseline(run, choice))) >= WP_CALL_FAILS)
        return WP_SYNC_NOT_REAL;
    if (run->settings.no_timing)
        return WP_TIMING_NOT_ASKED;
    if (run->direct_ignored && run->settings.direct)
        return WP_DIRECT_UNUSABLE;
    return choice == WP_TREE_SYNC && run->settings.effort != WP_THOROUGH ? WP_NEEDS_THOROUGH
                                                                         : WP_NO_REASON;
}

enum wp_reason wp_why_not_raced(const struct wp_run *run, int choice)
{
    if (run->settings.preferences[choice].pinned != 0)
        return WP_AS_ASKED;
    if (wp_why_not_timed(run, choice) != WP_NO_REASON)
        return wp_why_not_timed(run, choice);
    if (choice > wp_choice_count(&run->settings))
        return WP_TIMING_NOT_ASKED;
    if (choice == WP_PREALLOC && run->settings.recycled)
        return WP_SEGMENTS_REUSED;
    if (choice == WP_WRITE && (run->direct_ignored || run->engine_buffers))
        return WP_DIRECT_UNUSABLE;
    return wp_judge_method(run, choice, wp_baseline(run, choice).methods[choice]) >= WP_CALL_FAILS
               ? WP_METHOD_NOT_REAL
               : WP_NO_REASON;
}

bool wp_is_risky(const struct wp_run *run, int choice, int method)
{
    if (run->storage.growth_is_unsafe && wp_method_is(choice, method, WP_GROWS))
        return true;
    /* On a copy-on-write filesystem zeros reserve no space, so a sparse file risks no more. */
    if (choice == WP_PREALLOC && method == WP_SPARSE)
        return !run->storage.copies_on_write;
    return wp_method_is(choice, method, WP_RISKY);
}

static void enter(struct wp_run *run, struct wp_race *race, struct wp_setup setup,
                  enum wp_standing standing)
{
    struct wp_entrant *entrant = &race->entrants[race->count++];

    entrant->setup = setup;
    entrant->standing = standing;
    entrant->segment = &race->segments[setup.methods[WP_PREALLOC]][setup.methods[WP_WRITE]];
    entrant->segment->prealloc_method =
        run->settings.recycled ? WP_RECYCLE : setup.methods[WP_PREALLOC];
    entrant->segment->direct = setup.methods[WP_WRITE] == WP_DIRECT;
}

/* For each entrant so far, enters the same with METHOD. So a set-up comes after those that depart
 * from the default in only some of its ways. Its sync is first checked with its way of writing. */
static void enter_with(struct wp_run *run, struct wp_race *race, int earlier, int choice,
                       int method)
{
    for (int index = 0; index < earlier; index++) {
        struct wp_setup setup = race->entrants[index].setup;

        setup.methods[choice] = method;
        int check = wp_check_of(run, setup);
        if (!run->evidence[check].is_finished)
            wp_check(run, check);
        if (wp_judge(run, check) < WP_CALL_FAILS)
            enter(run, race, setup,
                  wp_is_risky(run, choice, method) ? WP_LOST : race->entrants[index].standing);
    }
}

/* A challenger must keep up on a long load only if the host names the bulk workload. Where there is
 * a background, it must win beside that, and keep up without. */
static void choose_workloads(const struct wp_settings *settings, struct wp_race *race)
{
    bool default_is_flag =
        wp_method_is(WP_SYNC, race->entrants[0].setup.methods[WP_SYNC], WP_BY_FLAG);

    race->deciding = wp_usual_workload(settings);
    race->guards[WP_COMMIT] = settings->workload == WP_ANY_WORKLOAD;
    race->guards[WP_BULK] = settings->workload == WP_ANY_WORKLOAD;
    race->guards[WP_LOAD] = settings->workload == WP_BULK && !default_is_flag;
    if (settings->background != 0 || (settings->log != 0 && settings->effort == WP_THOROUGH)) {
        race->guards[race->deciding] = true;
        race->deciding = WP_LOADED;
    }
}

void wp_run_race(struct wp_run *run, int first_choice)
{
    struct wp_race *race = &run->races[first_choice];
    const struct wp_setup usual = wp_baseline(run, first_choice);

    if (wp_why_not_timed(run, first_choice) != WP_NO_REASON)
        return;
    enter(run, race, usual, WP_OPEN);
    for (int choice = WP_CHOICES; choice >= first_choice; choice--) {
        int earlier = race->count;

        if (wp_first_of_race(choice) != first_choice ||
            wp_why_not_raced(run, choice) != WP_NO_REASON)
            continue;
        WP_EACH_METHOD(choice, method)
            if (method != usual.methods[choice] && wp_method_is(choice, method, WP_EXISTS) &&
                wp_is_offered(&run->settings, choice, method) &&
                wp_is_worth_timing(wp_judge_method(run, choice, method)))
                enter_with(run, race, earlier, choice, method);
    }
    race->deciding = first_choice == WP_EXTEND ? WP_EXTENSION : WP_TREE;
    if (first_choice == WP_SYNC)
        choose_workloads(&run->settings, race);
    wp_begin(run, WP_RACE);
    wp_take_result(run, run->clock_step == 0 ? -WP_ECLOCK : 0);
    if (race->deciding == WP_LOADED)
        wp_open_background(run);
    wp_settle_race(run, race);
    race->error = run->error;
    race->is_finished = true;
    wp_tell(run, WP_RACED, race);
    wp_close(&run->background.fd);
}
