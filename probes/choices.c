/* When does a default change? In three cases only: a packager pins another method; the default is
 * unsound here, and gives way (baseline_method, and for O_DIRECT fit_writes_to_disk); or a set-up
 * that is real wins its race (judge_entrant). Noise or a limit leaves the default, with a reason.
 */
#include "run.h"

/* Is all real in which SETUP departs from the USUAL one, and its sync with its way of writing? */
static bool is_eligible(const struct wp_run *run, struct wp_setup setup, struct wp_setup usual)
{
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        if (setup.methods[choice] != usual.methods[choice] &&
            wp_value_of(wp_judge_method(run, choice, setup.methods[choice])) != WP_REAL)
            return false;
    return wp_works(wp_judge(run, wp_check_of(run, setup)));
}

const struct wp_entrant *wp_winner(const struct wp_run *run, const struct wp_race *race)
{
    const struct wp_entrant *usual = race->entrants;
    const struct wp_entrant *winner = usual;

    for (const struct wp_entrant *entrant = usual + 1; entrant < usual + race->count; entrant++)
        if (entrant->standing == WP_WON && is_eligible(run, entrant->setup, usual->setup) &&
            (winner == usual || wp_is_clearly_faster(entrant, winner, race->deciding)))
            winner = entrant;
    return winner;
}

/* Moves *METHOD, which is the baseline's, to the winner's. */
static enum wp_reason read_race(const struct wp_run *run, int choice, int *method)
{
    const struct wp_race *race = &run->races[wp_first_of_race(choice)];
    const struct wp_setup usual = wp_baseline(run, choice);
    const struct wp_entrant *winner = wp_winner(run, race);

    if (!race->is_finished)
        return WP_TIMING_ENDED;
    /* The race itself may have shown that its default is not real. */
    if (memcmp(&usual, &race->entrants[0].setup, sizeof usual) != 0 ||
        !wp_works(wp_judge(run, wp_check_of(run, usual))))
        return WP_SYNC_NOT_REAL;
    *method = winner->setup.methods[choice];
    if (*method != usual.methods[choice])
        return WP_CLEARLY_BEST;
    for (int index = 1; index < race->count && winner == race->entrants; index++) {
        const struct wp_entrant *entrant = &race->entrants[index];

        if (entrant->setup.methods[choice] != *method && entrant->standing <= WP_WON)
            return entrant->standing == WP_OPEN ? WP_TIMING_ENDED : WP_FASTER_UNCONFIRMED;
    }
    return WP_NOTHING_BETTER;
}

enum wp_reason wp_choose(const struct wp_run *run, int choice, int *method)
{
    enum wp_reason reason = wp_why_not_raced(run, choice);

    *method = wp_baseline(run, choice).methods[choice];
    if (reason == WP_NO_REASON)
        reason = read_race(run, choice, method);
    if (*method == run->settings.preferences[choice].default_method || reason == WP_AS_ASKED ||
        reason == WP_CLEARLY_BEST)
        return reason;
    return WP_DEFAULT_GAVE_WAY;
}
