/* Which combinations of methods are worth a race of their own? Direct writes and O_DSYNC, say, can
 * together pass a drive's cache by, though neither does alone.
 *
 * The races so far have changed one choice at a time. Every other way to put their methods together
 * is entered, unless those races showed its parts to be far behind. */
#include "decide.h"

/* On an idle disk, parts that together take more than this share of the best time have never been
 * seen to win. Under load the first estimates are rougher, and WP_HOPELESS is the limit. */
#define WORTH_COMBINING 1.15

static const int combined_choices[] = {WALPROBE_CHOICE_SYNC, WALPROBE_CHOICE_WRITE,
                                       WALPROBE_CHOICE_PREALLOC};

/* METHOD's time as a share of that of the CHOSEN one, in their race; 0 if it may not be chosen. */
static double share_of_best(const struct wp_samples *samples, int choice, int method, int chosen)
{
    const struct wp_race *race = &samples->races[choice];

    if (method == chosen)
        return 1;
    if (!race->finished || !race->entered[method] || race->barred[method] ||
        wp_time_ratio(samples, choice, chosen, race->deciding) <= 0)
        return 0;
    return wp_time_ratio(samples, choice, method, race->deciding) /
           wp_time_ratio(samples, choice, chosen, race->deciding);
}

static bool was_timed(const struct wp_samples *samples, const struct wp_setup *setup, bool loaded)
{
    for (size_t i = 0; i < WP_COUNT(combined_choices); i++) {
        const struct wp_race *race = &samples->races[combined_choices[i]];
        int method = setup->methods[combined_choices[i]];

        if (race->entered[method] && (race->under_load != 0) == loaded &&
            wp_is_same_setup(&race->setups[method], setup))
            return true;
    }
    return false;
}

/* Makes SETUP the one with this NUMBER among all, and returns the product of its parts' shares. */
static double compose(const struct wp_samples *samples, int number, struct wp_setup *setup)
{
    double share = 1;

    for (size_t i = 0; i < WP_COUNT(combined_choices); i++, number /= WP_MAX_METHODS) {
        int *method = &setup->methods[combined_choices[i]];
        int chosen = *method;

        *method = 1 + number % WP_MAX_METHODS;
        share *= share_of_best(samples, combined_choices[i], *method, chosen);
    }
    return share;
}

bool wp_plan_combinations(const struct wp_record *record, const struct wp_report *report,
                          struct wp_race *race)
{
    const struct wp_settings *settings = &record->settings;
    const struct wp_setup best = wp_chosen_setup(report);
    bool loaded =
        settings->background != 0 || (settings->log != 0 && settings->effort == WP_THOROUGH);
    enum wp_race_kind kind = WP_COMMITS;
    int count = 1;

    *race = (struct wp_race){WP_COMBINED, 1, .setups[1] = best, .entered[1] = true};
    for (int number = 0; number < WP_MAX_METHODS * WP_MAX_METHODS * WP_MAX_METHODS; number++) {
        struct wp_setup setup = best;
        double share = compose(&record->samples, number, &setup);
        const struct wp_verdict *sync;

        if (share <= 0 || share > (loaded ? WP_HOPELESS : WORTH_COMBINING) ||
            wp_is_same_setup(&setup, &best) || was_timed(&record->samples, &setup, loaded))
            continue;
        sync = wp_verdict_on_setup(report, &setup);
        if (count == WP_MAX_ENTRANTS || (sync->value != 0 && sync->value != WALPROBE_VERDICT_REAL))
            continue;
        race->setups[++count] = setup;
        race->entered[count] = true;
        if (setup.methods[WALPROBE_CHOICE_PREALLOC] != best.methods[WALPROBE_CHOICE_PREALLOC])
            kind = WP_SEGMENTS;
    }
    wp_give_roles(race, kind, settings->workload, loaded);
    for (int workload = 1; workload < WP_WORKLOADS_END; workload++)
        if (race->roles[workload] == WP_SHOWN)
            race->roles[workload] = WP_NOT_RUN;
    return count > 1 && wp_does_sync(wp_verdict_on_setup(report, &best));
}
