/* The words for a choice. Every ratio is taken from the report's own timings, so that it agrees
 * with the table beside it. */
#include "record.h"

/* A ratio this near to that which wins may fall on the other side in the next run. */
#define NEAR_MARGIN 0.1

struct telling {
    const struct wp_run *run;
    const struct wp_report *report;
    const struct wp_race *race;
    int choice, usual;
    char *to; /* of WP_LINE_MAX bytes */
};

#define TELL(telling, ...) wp_append((telling)->to, WP_LINE_MAX, __VA_ARGS__)

static double ratio_of(const struct telling *telling, int method, int workload, bool of_means)
{
    return wp_shown_ratio(telling->report, telling->choice, method, telling->usual, workload,
                          of_means);
}

static enum wp_standing standing_of(const struct telling *telling, int method)
{
    int index = wp_entrant_for(telling->run, telling->choice, method);

    return index > 0 ? telling->race->entrants[index].standing : WP_LOST;
}

/* "takes 0.52x the time of fdatasync on mixed, 1.00x on commit" */
static void tell_ratios(const struct telling *telling, int method, bool has_won)
{
    int deciding = telling->race->deciding;
    double ratio = ratio_of(telling, method, deciding, false);

    TELL(telling, "takes %sx the time of %s", WP_FIXED(ratio, 2),
         wp_word(telling->choice, telling->usual));
    if (deciding < WP_EXTENSION)
        TELL(telling, " on %s", wp_word(WP_WORKLOADS, deciding));
    for (int other = 1; other <= WP_TREE; other++)
        if (other != deciding && ratio_of(telling, method, other, false) > 0)
            TELL(telling, ", %sx on %s", WP_FIXED(ratio_of(telling, method, other, false), 2),
                 wp_word(WP_WORKLOADS, other));
    if (ratio > WP_CLEARLY_FASTER - NEAR_MARGIN && ratio < WP_CLEARLY_FASTER + NEAR_MARGIN)
        TELL(telling, "; that lies at the margin, so another run may differ");
    else if (ratio < WP_CLEARLY_FASTER && !has_won)
        TELL(telling, "; but that did not hold round by round on every workload");
}

/* The ratio of the medians of a set-up that departs in several ways, to the default's. */
static double combined_ratio(const struct telling *telling)
{
    double ratio = 1;

    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        double part = wp_shown_ratio(
            telling->report, choice, telling->report->choices[choice].value,
            telling->race->entrants[0].setup.methods[choice], telling->race->deciding, false);

        if (wp_first_of_race(choice) == WP_SYNC && part > 0)
            ratio *= part;
    }
    return ratio;
}

static void tell_win(const struct telling *telling, int method)
{
    const struct wp_entrant *usual = telling->race->entrants;
    const struct wp_entrant *winner = wp_winner(telling->run, telling->race);
    int deciding = telling->race->deciding;
    char name[WP_NAME_MAX];

    wp_setup_name(name, &winner->setup, &usual->setup);
    if (!wp_is_same(name, wp_word(telling->choice, method))) {
        TELL(telling, "clearly faster in combination: %s takes %sx the time", name,
             WP_FIXED(combined_ratio(telling), 2));
        TELL(telling, " of %s on %s", wp_setup_name(name, &usual->setup, &winner->setup),
             wp_word(WP_WORKLOADS, deciding));
    } else if (wp_is_clearly_faster(winner, usual, deciding)) {
        TELL(telling, "clearly faster: it ");
        tell_ratios(telling, method, true);
    } else {
        TELL(telling, "the default stalls: in the mean %s takes %sx its time", name,
             WP_FIXED(ratio_of(telling, method, deciding, true), 2));
    }
}

/* Why a method that is timed must be pinned to be chosen; NULL if it need not. */
static const char *drawback_of(const struct telling *telling, int method)
{
    if (!wp_is_risky(telling->run, telling->choice, method))
        return NULL;
    if (telling->choice == WP_TREE_SYNC)
        return "it waits for other programs' data";
    if (method == WALPROBE_PREALLOC_NONE)
        return "a power cut can lose a log that grows here";
    return method == WP_SPARSE ? "a full disk would fail a commit"
                               : "it has not passed a power-cut test";
}

static void tell_of_risky_methods(const struct telling *telling)
{
    WP_EACH_METHOD(telling->choice, method) {
        const struct wp_timing *timing =
            wp_find_timing(telling->report, telling->choice, method, telling->race->deciding);
        double ratio = ratio_of(telling, method, telling->race->deciding, false);

        /* A syncfs that did nothing is quick too. */
        if (drawback_of(telling, method) != NULL && ratio > 0 && ratio <= WP_CLEARLY_FASTER &&
            timing->flushes != 0)
            TELL(
                telling, "%s takes %sx the time, but is never chosen unasked, since %s; otherwise ",
                wp_word(telling->choice, method), WP_FIXED(ratio, 2), drawback_of(telling, method));
    }
}

static void tell_why_none_won(const struct telling *telling)
{
    const int *offered = telling->run->settings.preferences[telling->choice].offered;
    int deciding = telling->race->deciding;
    int nearest = 0;

    WP_EACH_METHOD(telling->choice, method) {
        double ratio = ratio_of(telling, method, deciding, false);
        enum wp_standing standing = standing_of(telling, method);

        if (method == telling->usual || ratio <= 0 || drawback_of(telling, method) != NULL)
            continue;
        if (standing == WP_WON &&
            wp_winner(telling->run, telling->race) == telling->race->entrants) {
            TELL(telling, "%s is faster, but it could not be confirmed that it reaches the disk",
                 wp_word(telling->choice, method));
            return;
        }
        if (standing == WP_STALLS) {
            TELL(telling, "%s is usually faster, but it stalls: in the mean it takes %sx the time",
                 wp_word(telling->choice, method),
                 WP_FIXED(ratio_of(telling, method, deciding, true), 2));
            return;
        }
        if (nearest == 0 || ratio < ratio_of(telling, nearest, deciding, false))
            nearest = method;
    }
    tell_of_risky_methods(telling);
    if (nearest != 0) {
        TELL(telling, "nothing is clearly better: the nearest, %s, ",
             wp_word(telling->choice, nearest));
        tell_ratios(telling, nearest, false);
    } else if (offered[0] != 0 && offered[1] == 0) {
        TELL(telling, "no other method was offered");
    } else {
        TELL(telling, "no other method %s",
             telling->race->error < 0 ? "could be timed" : "is real and may be chosen");
    }
}

static void tell_why_default_gave_way(const struct telling *telling)
{
    int method = telling->run->settings.preferences[telling->choice].default_method;
    const struct wp_verdict *verdict = wp_verdict_on(telling->report, telling->choice, method);

    if (telling->choice == WP_TREE_SYNC)
        TELL(telling,
             "an fsync through a second descriptor does not sync what the first one wrote");
    else if (verdict->fails)
        TELL(telling, "%s fails", wp_word(telling->choice, method));
    else if (wp_is_unsound(verdict))
        TELL(telling, "%s is %s", wp_word(telling->choice, method),
             wp_word(WP_VERDICTS, verdict->value));
    else
        TELL(telling, "posix_fallocate would switch compression off");
}

/* False if the sync is sound with the other way of writing too, or was not tried with it. */
static bool tell_of_other_write(const struct telling *telling, const struct wp_record *record)
{
    int check = WP_OTHER_WRITE + telling->report->choices[WP_SYNC].value;
    struct wp_verdict other;

    if (telling->choice != WP_WRITE || !telling->run->evidence[check].is_finished ||
        wp_judge(telling->run, check) < WP_CALL_FAILS)
        return false;
    wp_explain_verdict(telling->run, record, check, &other);
    TELL(telling, "with the other method, the sync is %s: %s", wp_word(WP_VERDICTS, other.value),
         other.reason);
    return true;
}

static void tell_why_timing_ended(const struct telling *telling, const struct wp_record *record)
{
    int error = telling->race->is_finished ? telling->race->error : telling->run->obstacle;

    if (record->hooks.skips_races && error == 0)
        TELL(telling, "%s",
             record->extra_error < 0 ? wp_error_text(record->extra_error)
                                     : "a sweep chooses nothing");
    else
        TELL(telling, "the timing ended early: %s", wp_error_text(error));
}

void wp_explain_choice(const struct wp_run *run, const struct wp_record *record, int choice,
                       struct wp_report *report)
{
    const struct wp_race *race = &run->races[wp_first_of_race(choice)];
    const struct telling telling = {run,
                                    report,
                                    race,
                                    choice,
                                    race->entrants[0].setup.methods[choice],
                                    report->choices[choice].reason};
    int method = 0;
    enum wp_reason reason = wp_choose(run, choice, &method);
    bool was_raced = race->is_finished && wp_why_not_raced(run, choice) == WP_NO_REASON;

    if (reason == WP_CLEARLY_BEST) {
        tell_win(&telling, method);
    } else if (reason == WP_DEFAULT_GAVE_WAY) {
        tell_why_default_gave_way(&telling);
    } else if (reason == WP_TIMING_ENDED) {
        tell_why_timing_ended(&telling, record);
    } else if (reason == WP_NOTHING_BETTER || reason == WP_FASTER_UNCONFIRMED) {
        if (!tell_of_other_write(&telling, record))
            tell_why_none_won(&telling);
    } else if (reason == WP_SYNC_NOT_REAL && was_raced) {
        TELL(&telling, "the syncs are unverified, so timing changes nothing; ");
        tell_why_none_won(&telling);
    } else if (reason == WP_DIRECT_UNUSABLE) {
        TELL(&telling, "%s",
             run->direct_ignored
                 ? "not timed, since O_DIRECT is refused or ignored here"
                 : "this engine writes buffered where it cannot find the disk's block size");
    } else {
        TELL(&telling, "%s", wp_short_words(reason));
    }
}
