/* decide/: pure functions from a record to verdicts and choices. No system call, and no clock.
 *
 * wp_decide makes the whole report afresh: the verdicts from the evidence, then the choices from
 * the verdicts and the samples, then the remarks. When a race adds evidence against a method, the
 * next call simply comes to another verdict; nothing is ever patched. Reasons are codes, which
 * format/ puts into words. */
#ifndef WP_DECIDE_H
#define WP_DECIDE_H

#include "../model/report.h"
#include "../util/errors.h"

void wp_decide(const struct wp_record *record, struct wp_report *report);

/* Why nothing should be timed, given the REPORT so far; WP_NO_REASON if timing may go ahead. */
enum wp_why wp_why_not_time(const struct wp_record *record, const struct wp_report *report);
/* Is a method with this verdict worth timing? Where no sync can be verified, one that is not is. */
bool wp_may_time(const struct wp_report *report, const struct wp_verdict *verdict);
/* Plans the race for CHOICE. False if the choice needs none. */
bool wp_plan_race(const struct wp_record *record, const struct wp_report *report, int choice,
                  struct wp_race *race);
/* The same for the combinations that the other races have left untried. One whose sync is yet to
 * be checked with its write method is entered, so plan again after those checks. */
bool wp_plan_combinations(const struct wp_record *record, const struct wp_report *report,
                          struct wp_race *race);

/* The stopping rules; observe/workspace.h has their contracts. */
struct wp_round_plan wp_wants_round(const struct wp_record *record,
                                    const struct wp_sync_evidence *seen, int method);
unsigned wp_needs_sample(const struct wp_samples *samples, int choice, int method, int workload);
bool wp_has_winner(const struct wp_samples *samples, int choice);

/* The parts of wp_decide. wp_judge_attempt is true if the check ran to its end, and otherwise gives
 * the verdict itself. */
bool wp_judge_attempt(const struct wp_attempt *attempt, struct wp_verdict *verdict);
void wp_give(struct wp_verdict *verdict, int value, enum wp_why why);
void wp_judge_sync(const struct wp_record *record, const struct wp_sync_evidence *seen, int method,
                   struct wp_verdict *verdict);
void wp_judge_space(const struct wp_record *record, const struct wp_space_evidence *seen,
                    struct wp_verdict *verdict);
void wp_judge_directory_sync(const struct wp_record *record, const struct wp_verdict *full,
                             struct wp_verdict *verdict);
void wp_describe_system(const struct wp_record *record, struct wp_report *report);
/* The sync method that is best shown to work, or else one not known to fail; 0 if there is none. */
int wp_sound_sync_method(const struct wp_report *report);
/* The method that stays unless another clearly wins: the default, or what stands in for it. */
int wp_baseline(const struct wp_record *record, const struct wp_report *report, int choice);
/* Gives each workload its role in a RACE of that KIND, where one was NAMED or none. */
void wp_give_roles(struct wp_race *race, enum wp_race_kind kind, int named, bool loaded);
void wp_choose(const struct wp_record *record, struct wp_report *report);
/* The sync method that won its race and then lost its verdict in the next, or 0. */
int wp_discredited_winner(const struct wp_record *record, const struct wp_report *report);
void wp_add_remarks(const struct wp_record *record, struct wp_report *report);

/* What the devices' counters say of one method. */
struct wp_flush_finding {
    int value; /* a WALPROBE_FLUSH_* */
    struct wp_reason cause;
    bool blames_storage; /* it is missing, and the method is not why */
    bool now_and_then;   /* it is missing from a few commits, among others like them that had it */
    struct wp_round_plan wanted; /* for a round that could settle it */
    struct wp_round_counts counts;
};
struct wp_flush_finding wp_find_flush(const struct wp_record *record,
                                      const struct wp_sync_evidence *seen, int method);
/* The highest layer that drops the flushes of a device AMONG these that has a cache, or -1. */
int wp_find_cut(const struct wp_stack *stack, wp_device_set among);

/* Is some work that comes with our commits our own? whose_work.c says how that is shown. */
enum wp_proof { WP_SHOWN_WHEN_QUIET, WP_SHOWN_BY_TRIALS, WP_OTHERS_HIDE_IT, WP_TOO_FEW_ROUNDS };
enum { WP_LEAST_ROUNDS = 6 };
/* STRAYS is the idle periods that had such work too. TRIAL is the kind of commit whose imitation
 * lacks it, or WP_NO_WRITE. Sets *WANTED if another round could show it. */
enum wp_proof wp_prove_own_work(const struct wp_round_counts *counts, unsigned strays,
                                enum wp_write_kind trial, struct wp_round_plan *wanted);
void wp_count_trial(const struct wp_round *round, struct wp_round_counts *counts);
/* Can an imitation tell whether this filesystem's disk was flushed for us? */
bool wp_can_imitate_flush(const struct wp_evidence *evidence);

/* A challenger may take at most this share of the default's time on a workload that guards. */
#define WP_NO_WORSE 1.05
/* A method that is no better than the default wins less than once in this many races. */
#define WP_ODDS_TO_WIN 500.0
/* One that takes so many times as long is past saving by any noise or combination. */
#define WP_HOPELESS 1.5
enum wp_standing { WP_OPEN, WP_WON, WP_LOST, WP_STALLS /* it wins the rounds, but not the mean */ };

/* Could METHOD displace the default? One with a caveat runs only to be reported. */
bool wp_is_challenger(const struct wp_race *race, int method);
/* METHOD against the default, on all the workloads that count. */
enum wp_standing wp_standing(const struct wp_samples *samples, int choice, int method);
bool wp_is_clearly_faster(const struct wp_samples *samples, int choice, int method, int rival);
/* Fills RATIOS with METHOD's time divided by RIVAL's, round by round, and returns how many. */
unsigned wp_round_ratios(const struct wp_samples *samples, int choice, int method, int rival,
                         int workload, double *ratios);
/* The median over the rounds of METHOD's time divided by the default's; 0 if they never met. */
double wp_time_ratio(const struct wp_samples *samples, int choice, int method, int workload);
/* The same for their means on the deciding workload. */
double wp_mean_ratio(const struct wp_samples *samples, int choice, int method);
/* How METHOD stands by the default's stalls alone. */
enum wp_standing wp_weigh_default_stalls(const struct wp_samples *samples, int choice, int method);
/* How a method stands that has won its rounds. Adds to *NEEDS what more samples would be for. */
enum wp_standing wp_weigh_stalls(const struct wp_samples *samples, int choice, int method,
                                 unsigned *needs);

#endif
