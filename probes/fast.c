/* When is an entrant clearly faster than the default? judge_entrant has the rule. It is a sign test
 * on the ratio of their times, round by round, which assumes nothing about the noise. */
#include "run.h"

/* A challenger must be clearly faster on the deciding workload, at these odds. */
#define ODDS_TO_WIN 500.0
/* On a workload that guards it may take this share of the default's time. That only allows a win,
 * so it takes less evidence. */
#define NO_WORSE 1.05
#define ODDS_TO_KEEP_UP 30.0
/* Dropping a challenger only keeps the default, so it takes least. On a quiet disk one round will
 * do, if it has this many times the default's flushes and time. */
#define ODDS_TO_LOSE 8.0
#define HOPELESS 1.5
/* A round that takes this many times as long as the rival's is a stall. */
#define STALL 2.0
/* A leader is watched for stalls. 100 commits show any that comes that often, and 700 seldom miss
 * one that hits 1 in 100 at random. Fewer must do where they are large, or the default is slow. */
enum { COMMITS_TO_WIN = 100, COMMITS_TO_BE_SURE = 700, BYTES_TO_WIN = 12 << 20 };
#define LEAD_TO_WIN_US 1.5e6
/* It must stay ahead with so many more stalls for each that was seen: a race is short. */
#define UNSEEN_STALLS 5
/* One figure for creation goes into every round, so a stall in it would count as many wins. */
enum { CREATIONS_TO_WIN = 4 };

struct times {
    double total, quickest, longest;
};

/* Two entrants on one workload. Of its ROUNDS, in how many we were clearly faster, and no worse;
 * and in how many each of us stalled. */
struct duel {
    unsigned rounds, faster, level, our_stalls, their_stalls;
    struct times ours, theirs;
    double excess; /* of all our rounds, over their longest */
};

#define differ_in_creation(one, other)                                                             \
    ((one)->setup.methods[WP_PREALLOC] != (other)->setup.methods[WP_PREALLOC])

static void add_time(struct times *times, double time)
{
    times->quickest = times->total > 0 ? WP_MIN(times->quickest, time) : time;
    times->longest = WP_MAX(times->longest, time);
    times->total += time;
}

double wp_creation_share(const struct wp_entrant *entrant, int workload)
{
    const struct wp_segment *segment = entrant->segment;
    struct times creations = {0};

    for (unsigned i = 0; i < segment->creations.count && segment->prealloc_method != WP_RECYCLE;
         i++)
        add_time(&creations, segment->creations.time_us[i]);
    /* Noise only ever adds time, so the quickest stands for them all. */
    return creations.quickest * entrant->series[workload].bytes / (double)WP_MAX(segment->size, 1);
}

/* Where two differ in how they create a segment, each pays for that. */
static struct duel compare(const struct wp_entrant *entrant, const struct wp_entrant *rival,
                           int workload)
{
    double our_share =
        differ_in_creation(entrant, rival) ? wp_creation_share(entrant, workload) : 0;
    double their_share =
        differ_in_creation(entrant, rival) ? wp_creation_share(rival, workload) : 0;
    struct duel duel = {.rounds =
                            WP_MIN(entrant->series[workload].count, rival->series[workload].count)};

    for (unsigned round = 0; round < duel.rounds; round++) {
        double ours = entrant->series[workload].time_us[round] + our_share;
        double theirs = rival->series[workload].time_us[round] + their_share;

        add_time(&duel.ours, ours);
        add_time(&duel.theirs, theirs);
        duel.faster += ours <= WP_CLEARLY_FASTER * theirs;
        duel.level += ours <= NO_WORSE * theirs;
        duel.our_stalls += ours > STALL * theirs;
        duel.their_stalls += theirs > STALL * ours;
    }
    for (unsigned round = 0; round < duel.rounds; round++)
        duel.excess +=
            WP_MAX(entrant->series[workload].time_us[round] + our_share - duel.theirs.longest, 0);
    return duel;
}

bool wp_is_clearly_faster(const struct wp_entrant *entrant, const struct wp_entrant *rival,
                          int workload)
{
    struct duel duel = compare(entrant, rival, workload);

    return wp_odds(duel.faster, duel.rounds - duel.faster) >= ODDS_TO_WIN &&
           duel.ours.total < duel.theirs.total;
}

/* 17 are the fewest in which a challenger can win though a stall cost it one. */
static unsigned most_rounds(int effort, int workload)
{
    static const unsigned usual[] = {
        [WP_COMMIT] = 128, [WP_MIXED] = 48,  [WP_BULK] = 24,      [WP_LOAD] = 17,
        [WP_LOG] = 128,    [WP_LOADED] = 64, [WP_EXTENSION] = 24, [WP_TREE] = 12};

    if (effort == WP_QUICK)
        return WP_MAX(usual[workload] / 2, 17);
    return effort == WP_THOROUGH ? 2 * usual[workload] : usual[workload];
}

static enum wp_standing standing_on(const struct wp_run *run, const struct wp_race *race,
                                    const struct wp_entrant *entrant, int workload)
{
    const struct duel duel = compare(entrant, race->entrants, workload);
    double usual_flushes = race->entrants[0].series[workload].flushes;
    bool decides = workload == race->deciding;
    unsigned won = decides ? duel.faster : duel.level;
    /* Throughput follows the mean. So one that only keeps up can win, if the default stalls. */
    bool default_stalls = decides && duel.their_stalls >= 2 * (duel.our_stalls + 1) &&
                          2 * duel.level >= duel.rounds &&
                          duel.ours.total <= WP_CLEARLY_FASTER * duel.theirs.total;
    /* Noise only adds time, so it takes more to drop one whose best round would have done. */
    bool could_do =
        duel.ours.quickest <= (decides ? WP_CLEARLY_FASTER : NO_WORSE) * duel.theirs.quickest;
    bool is_quiet = run->evidence[wp_check_of(run, race->entrants[0].setup)].rests_flushed == 0;
    bool flushes_more = is_quiet && usual_flushes > 0 &&
                        entrant->series[workload].flushes > HOPELESS * usual_flushes;

    if (wp_odds(won, duel.rounds - won) >= (decides ? ODDS_TO_WIN : ODDS_TO_KEEP_UP))
        return WP_WON;
    if (default_stalls && wp_odds(duel.their_stalls, duel.our_stalls) >= ODDS_TO_WIN)
        return WP_WON;
    if (flushes_more && duel.ours.quickest > HOPELESS * duel.theirs.quickest)
        return WP_LOST;
    if (duel.rounds >= most_rounds(run->settings.effort, workload))
        return wp_odds(won, duel.rounds - won) > 1 ? WP_LEADS : WP_LOST;
    if (default_stalls)
        return WP_OPEN;
    return wp_odds(duel.rounds - won, won) >= (could_do ? ODDS_TO_KEEP_UP : ODDS_TO_LOSE) ? WP_LOST
                                                                                          : WP_OPEN;
}

/* Does a set-up often keep up with ENTRANT, with only some of its departures from the default? */
static bool has_simpler_equal(const struct wp_race *race, const struct wp_entrant *entrant)
{
    for (const struct wp_entrant *other = race->entrants + 1; other < entrant; other++) {
        const struct duel duel = compare(other, entrant, race->deciding);
        bool is_simpler = true;

        for (int choice = 1; choice <= WP_CHOICES; choice++)
            is_simpler &= other->setup.methods[choice] == entrant->setup.methods[choice] ||
                          other->setup.methods[choice] == race->entrants[0].setup.methods[choice];
        if (is_simpler && 5 * duel.level > 2 * duel.rounds)
            return true;
    }
    return false;
}

/* A challenger wins only if all five of these hold. Returns the workload of which it could use
 * another round, or WP_CREATE, or 0. Unless its standing is WP_OPEN, it can do without. */
static int judge_entrant(const struct wp_run *run, const struct wp_race *race,
                         struct wp_entrant *entrant)
{
    const struct wp_series *series = &entrant->series[race->deciding];
    const struct duel duel = compare(entrant, race->entrants, race->deciding);
    double lead_us = duel.theirs.total - duel.ours.total;
    int wanted = 0;

    /* 1. It is clearly faster on the deciding workload, and no worse on those that guard. */
    entrant->standing = WP_OPEN;
    for (int workload = 1; workload <= WP_TREE; workload++) {
        bool counts = workload == race->deciding || race->guards[workload];
        enum wp_standing standing = counts ? standing_on(run, race, entrant, workload) : WP_WON;

        if (standing > WP_WON)
            entrant->standing = WP_MAX(entrant->standing, standing);
        if (standing != WP_WON && (wanted == 0 || workload == race->deciding))
            wanted = workload;
    }
    if (wanted != 0)
        return wanted;
    /* 2. It needs each of its departures from the default for that. */
    if (has_simpler_equal(race, entrant)) {
        entrant->standing = WP_LOST;
        return 0;
    }
    /* 3. If it creates its segment in another way, that was timed several times. */
    if (differ_in_creation(entrant, race->entrants) &&
        entrant->segment->creations.count < CREATIONS_TO_WIN)
        return WP_CREATE;
    /* 4. It was watched long enough for a stall to show. */
    if (series->commits < COMMITS_TO_WIN && series->count * series->bytes < BYTES_TO_WIN &&
        lead_us * series->commits < LEAD_TO_WIN_US * series->count)
        return race->deciding;
    /* 5. It is ahead in the mean too, even with more stalls. What hit the default too is noise. */
    bool is_ahead = lead_us > UNSEEN_STALLS * duel.excess;
    entrant->standing = is_ahead ? WP_WON : WP_STALLS;
    return is_ahead && series->commits >= COMMITS_TO_BE_SURE ? 0 : race->deciding;
}

/* A round that ends the race is never judged, though a leader's stall may be what ended it. */
static void run_round(struct wp_run *run, struct wp_race *race, struct wp_entrant **running,
                      unsigned count, int workload)
{
    double longest_us = 0;

    for (unsigned i = 0; i < count; i++)
        longest_us = WP_MAX(longest_us, running[i]->series[workload].longest_us);
    wp_run_round(run, running, count, workload);
    for (struct wp_entrant *entrant = race->entrants; entrant < race->entrants + race->count;
         entrant++)
        if (run->error < 0 && entrant->standing == WP_WON &&
            entrant->series[workload].longest_us > STALL * longest_us)
            entrant->standing = WP_OPEN;
}

void wp_settle_race(struct wp_run *run, struct wp_race *race)
{
    /* Rounds that no standing needs take this long at most, and leave a quarter of the bytes. */
    static const int64_t spare_times[] = {
        [WP_QUICK] = WP_SECOND / 4, [WP_NORMAL] = WP_SECOND, [WP_THOROUGH] = 10 * WP_SECOND};
    const struct wp_series *usual = race->entrants[0].series;
    int64_t until = 0;

    while (run->error == 0 && usual[race->deciding].count < WP_MAX_ROUNDS) {
        /* All who have not lost run each round, so that any two can be compared. */
        struct wp_entrant *running[WP_MAX_ENTRANTS] = {race->entrants};
        unsigned count = 1;
        bool is_needed = false;
        int next = 0;

        for (struct wp_entrant *entrant = race->entrants + 1;
             entrant < race->entrants + race->count; entrant++) {
            int wanted = entrant->standing != WP_LOST ? judge_entrant(run, race, entrant) : 0;

            if (entrant->standing == WP_LOST)
                continue;
            running[count++] = entrant;
            if (wanted != 0 && !is_needed)
                next = wanted;
            is_needed |= entrant->standing == WP_OPEN;
        }
        if (is_needed)
            until = wp_clock() + spare_times[run->settings.effort];
        else if (next == 0 || wp_clock() >= until ||
                 run->bytes_written >= run->settings.max_bytes / 4 * 3)
            return;
        /* A round of single commits comes first, since it drops most challengers cheaply. */
        if (race->guards[WP_COMMIT] && usual[WP_COMMIT].count == 0)
            next = WP_COMMIT;
        if (next != WP_CREATE)
            run_round(run, race, running, count, next);
        for (unsigned i = 0; next == WP_CREATE && i < count; i++)
            while (run->error == 0 && running[i]->segment->creations.count < CREATIONS_TO_WIN)
                wp_renew_segment(run, running[i]->segment);
    }
}
