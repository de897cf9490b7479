/* What stays unless another set-up clearly wins: a pin, the default, or what stands in for that. */
#include "run.h"

enum wp_reason wp_judge_method(const struct wp_run *run, int choice, int method)
{
    int check = wp_word_value(WP_CHECKS, wp_word(choice, method));

    /* Hinted and deferred syncing open each file of a tree a second time, to sync it. */
    if (choice == WP_TREE_SYNC && run->evidence[WP_SECOND_DESCRIPTOR].is_finished)
        check = method == WP_FSYNC_EACH ? WP_FULL_SYNC : WP_SECOND_DESCRIPTOR;
    /* Reserved space is never compressed. */
    if (choice == WP_EXTEND && check == WP_POSIX_FALLOCATE && run->storage.compresses)
        return WP_WORK_NOT_DONE;
    return check != 0 ? wp_judge(run, check) : WP_WORK_WAS_SEEN;
}

/* How well a method could stand in for another. */
enum trust { NO_TRUST, NOT_KNOWN_TO_FAIL, WORKS, IS_REAL };

static enum trust trust_in(enum wp_reason reason)
{
    if (wp_works(reason))
        return wp_value_of(reason) == WP_REAL ? IS_REAL : WORKS;
    return reason < WP_ANOTHER_MISSES_SOME ? NOT_KNOWN_TO_FAIL : NO_TRUST;
}

int wp_soundest_method(const struct wp_run *run, int choice)
{
    enum trust most_trust = NO_TRUST;
    int soundest = 0;

    WP_EACH_METHOD(choice, method) {
        enum trust trust = trust_in(wp_judge_method(run, choice, method));

        if (trust > most_trust && wp_is_offered(&run->settings, choice, method) &&
            !wp_method_is(choice, method, WP_RISKY)) {
            most_trust = trust;
            soundest = method;
        }
    }
    return soundest;
}

/* A default that is emulated, fake or unsupported, or that fails, gives way to a method that
 * deserves more trust. But a stub is the doing of a sandbox and not of the storage, so it moves no
 * default. */
static int baseline_method(const struct wp_run *run, int choice)
{
    const struct wp_preference *preference = &run->settings.preferences[choice];
    enum wp_reason reason = wp_judge_method(run, choice, preference->default_method);

    if (preference->pinned != 0)
        return preference->pinned;
    if (wp_is_worth_timing(reason) || reason == WP_NOT_TESTED || reason == WP_STUB)
        return preference->default_method;
    int soundest = wp_soundest_method(run, choice);
    if (soundest == 0 || trust_in(wp_judge_method(run, choice, soundest)) <= trust_in(reason))
        return preference->default_method;
    return soundest;
}

struct wp_setup wp_baseline(const struct wp_run *run, int choice)
{
    /* Files other than the log are synced fully. */
    struct wp_setup setup = {
        {[WP_SYNC] = WP_FULL_SYNC, [WP_WRITE] = baseline_method(run, WP_WRITE)}};

    for (int each = 1; each <= WP_CHOICES; each++)
        if (wp_first_of_race(each) == wp_first_of_race(choice))
            setup.methods[each] = baseline_method(run, each);
    return setup;
}

int wp_check_of(const struct wp_run *run, struct wp_setup setup)
{
    return wp_sync_check(run, setup.methods[WP_SYNC], setup.methods[WP_WRITE] == WP_DIRECT);
}
