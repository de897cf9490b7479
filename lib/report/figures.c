/* A race takes only the samples that its choice needs. A report shows every method on every
 * workload, so once the race is settled, more rounds are run here. They change no standing. */
#include "record.h"

/* A method that has lost is left out of a workload on which one sample would take this long. */
#define LONGEST_SAMPLE_US 4e5

/* The choices of a race, in the order in which their rows build on each other. */
static const int choice_order[] = {WP_SYNC, WP_PREALLOC, WP_WRITE, WP_EXTEND, WP_TREE_SYNC};

int wp_entrant_for(const struct wp_run *run, int choice, int method)
{
    const struct wp_race *race = &run->races[wp_first_of_race(choice)];
    struct wp_setup setup = race->entrants[0].setup;

    if (wp_why_not_raced(run, choice) != WP_NO_REASON)
        return -1;
    for (size_t i = 0; i < WP_COUNT(choice_order) && choice_order[i] != choice; i++)
        if (wp_first_of_race(choice_order[i]) == wp_first_of_race(choice))
            wp_choose(run, choice_order[i], &setup.methods[choice_order[i]]);
    setup.methods[choice] = method;
    for (int index = 0; index < race->count; index++)
        if (wp_is_same_setup(&race->entrants[index].setup, &setup))
            return index;
    return -1;
}

/* By its time for each byte on the workload that decides, or else on single commits. */
static bool takes_long(const struct wp_race *race, const struct wp_entrant *entrant, int workload)
{
    const struct wp_series *known = &entrant->series[race->deciding];
    double bytes = race->entrants[0].series[workload].bytes;

    if (workload == race->deciding || known->count == 0)
        return false;
    return known->time_us[0] * bytes > LONGEST_SAMPLE_US * known->bytes;
}

/* The default goes first, so that the size of a sample is known. Each method that is shown gets one
 * sample, and more while that is cheap, to steady its figures. */
static void complete_workload(struct wp_run *run, struct wp_race *race, const bool *is_shown,
                              int workload)
{
    static const unsigned wanted_rounds[] = {
        [WP_COMMIT] = 100, [WP_MIXED] = 12,  [WP_BULK] = 5,      [WP_LOAD] = 1,
        [WP_LOG] = 100,    [WP_LOADED] = 12, [WP_EXTENSION] = 1, [WP_TREE] = 3};
    static const int64_t spare_times[] = {
        [WP_NORMAL] = 10 * WP_MILLISECOND, [WP_THOROUGH] = WP_SECOND};
    const struct wp_series *usual = &race->entrants[0].series[workload];
    bool of_one_commit = workload == WP_COMMIT || workload == WP_LOG || workload == WP_LOADED;
    unsigned wanted = wanted_rounds[workload] * (run->settings.effort == WP_THOROUGH ? 2 : 1);
    unsigned least = of_one_commit ? 2 * (unsigned)run->settings.effort + 1 : 1;
    int64_t until = wp_clock() + spare_times[run->settings.effort];
    unsigned count = 1;

    while (count > 0 && run->error == 0) {
        struct wp_entrant *order[WP_MAX_ENTRANTS];
        /* A spare round is run only if it would end in time at the default's pace. */
        double last_us = usual->count > 0 ? usual->time_us[usual->count - 1] : 0;
        bool has_time = wp_clock() + (int64_t)(race->count * last_us * WP_MICROSECOND) < until;
        unsigned enough = has_time ? wanted : 1;

        count = 0;
        for (int index = 0; index < race->count; index++) {
            struct wp_entrant *entrant = &race->entrants[index];
            unsigned its_least = entrant == wp_winner(run, race) || index == 0 ? least : 1;

            if (is_shown[index] && entrant->series[workload].count < WP_MAX(enough, its_least) &&
                (index == 0 || (usual->count > 0 && !takes_long(race, entrant, workload))))
                order[count++] = entrant;
        }
        wp_run_round(run, order, count, workload);
    }
}

/* Another program may have started to use the disk since the checks. */
static void look_for_neighbours(struct wp_run *run, const struct wp_series *latest,
                                struct wp_record *record)
{
    struct wp_activity rest;

    wp_poll(&run->storage);
    wp_pause(WP_MIN((int64_t)(2 * WP_MICROSECOND * latest->time_us[0]), 20 * WP_MILLISECOND));
    rest = wp_poll(&run->storage);
    record->race_rests += rest.is_counted;
    record->race_disturbed += rest.bytes > 0 || rest.flushes > 0;
}

void wp_complete_figures(struct wp_run *run, struct wp_race *race, struct wp_record *record)
{
    bool shows_all = race == &run->races[WP_SYNC] && run->settings.workload != WP_LOG;
    bool is_shown[WP_MAX_ENTRANTS] = {false};
    bool any_is_shown = false;

    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        for (int method = 1;
             wp_is_method(choice, method) && race == &run->races[wp_first_of_race(choice)];
             method++) {
            int index = wp_entrant_for(run, choice, method);

            if (index >= 0)
                is_shown[index] = any_is_shown = true;
        }
    }
    if (!any_is_shown)
        return;
    is_shown[0] = true;
    complete_workload(run, race, is_shown, race->deciding);
    for (int workload = 1; workload <= WP_TREE; workload++) {
        if (workload != race->deciding &&
            (race->guards[workload] || (shows_all && workload <= WP_BULK)))
            complete_workload(run, race, is_shown, workload);
        if (run->error == 0 && race->deciding < WP_LOADED &&
            race->entrants[0].series[workload].count > 0 &&
            (workload == race->deciding || record->race_disturbed > 0 || record->race_rests == 0))
            look_for_neighbours(run, &race->entrants[0].series[workload], record);
    }
}
