/* The choices in an engine's own settings, what they should gain, and the cure for a fake sync. It
 * needs only the report, so a stored one gets today's advice, for any release of the engine. */
#include "engines.h"

static enum wp_family family_of_report(const struct wp_report *report)
{
    const char *kernel = report->system.identity.kernel;

    if (wp_starts_with(kernel, "Darwin"))
        return WP_FOR_MACOS;
    return kernel[0] == '\0' || wp_starts_with(kernel, "Linux") ? WP_FOR_LINUX : WP_FOR_BSD;
}

const char *wp_release_name(char *to, unsigned release)
{
    wp_format(to, WP_NAME_MAX, "%u", release / WP_RELEASE(1, 0, 0));
    if (release % WP_RELEASE(1, 0, 0) != 0)
        wp_append(to, WP_NAME_MAX, ".%u", release / WP_RELEASE(0, 1, 0) % 1000);
    if (release % WP_RELEASE(0, 1, 0) != 0)
        wp_append(to, WP_NAME_MAX, ".%u", release % 1000);
    return to;
}

static bool has_setting_in(const struct wp_setting *row, unsigned release)
{
    const unsigned major = WP_RELEASE(1, 0, 0);

    for (size_t i = 0; i < WP_COUNT(row->backports); i++)
        if (release / major == row->backports[i] / major && release >= row->backports[i])
            return true;
    return release >= row->since && (row->until == 0 || release < row->until);
}

/* As for PostgreSQL "16", where a setting came with 16.12. */
static bool needs_minor_release(const struct wp_setting *row, unsigned release)
{
    const unsigned major = WP_RELEASE(1, 0, 0);

    return row->backports[0] != 0 && release % major == 0 && !has_setting_in(row, release) &&
           has_setting_in(row, release + major - 1);
}

static bool is_called_for(const struct wp_report *report, const struct wp_setting *row)
{
    unsigned release = report->settings.engine_version;

    if (strcmp(row->log, wp_engine_of(report)->log) != 0 ||
        report->choices[row->choice].value != row->method)
        return false;
    /* A default that was not put to the test must not undo what somebody set on purpose. */
    if (row->is_default && row->choice != WALPROBE_CHOICE_SYNC &&
        (!wp_is_shown(report, row->choice) || report->settings.log == 0 ||
         report->choices[row->choice].origin == WALPROBE_ORIGIN_DEFAULT))
        return false;
    /* Nor is there anything to set where the engine falls back on another way of writing itself. */
    if (row->choice == WALPROBE_CHOICE_WRITE &&
        report->choices[row->choice].origin == WALPROBE_ORIGIN_DEFAULT)
        return false;
    if (row->only_on != 0 && (row->only_on & family_of_report(report)) == 0)
        return false;
    if (release == 0)
        return row->until == 0 || row->until > wp_engine_of(report)->oldest;
    return has_setting_in(row, release) || needs_minor_release(row, release);
}

static void hold_for_release(const struct wp_report *report, struct wp_advice *advice)
{
    const struct wp_engine *engine = wp_engine_of(report);
    const struct wp_setting *row = advice->setting;
    char release[WP_NAME_MAX];

    if (row->for_developers)
        WP_SET(advice->held_back, "only on a test server, from release %s: it is for developers",
               wp_release_name(release, row->since));
    else if (needs_minor_release(row, report->settings.engine_version) ||
             (report->settings.engine_version == 0 && row->since > engine->oldest))
        WP_SET(advice->held_back, "only from release %s", wp_release_name(release, row->since));
    else if (report->settings.engine_version == 0 && row->until != 0)
        WP_SET(advice->held_back, "only before release %s", wp_release_name(release, row->until));
    for (size_t i = 0; i < WP_COUNT(row->backports); i++)
        if (advice->held_back[0] != '\0' && row->backports[i] != 0)
            WP_ADD(advice->held_back, " or %s", wp_release_name(release, row->backports[i]));
}

/* Can the engine be told, by a line that is safe to paste, to use what the choice was timed with?
 */
static bool can_follow(const struct wp_report *report, int choice, const struct wp_advice *advice,
                       unsigned count)
{
    bool has_row = false;

    for (unsigned i = 0; i < count; i++)
        if (advice[i].setting->choice == choice)
            return advice[i].setting->is_default || advice[i].held_back[0] == '\0';
    for (const struct wp_setting *row = wp_engine_settings(); row->log != NULL; row++)
        has_row |= strcmp(row->log, wp_engine_of(report)->log) == 0 && row->choice == choice &&
                   row->method == report->choices[choice].value && !row->is_default;
    return !has_row;
}

/* A sync method that won in one setting can be far slower in another. */
static const char *why_sync_is_held(const struct wp_report *report, const struct wp_advice *advice,
                                    unsigned count)
{
    const struct wp_decision *segments = &report->choices[WALPROBE_CHOICE_PREALLOC];
    int sync = report->choices[WALPROBE_CHOICE_SYNC].value;
    int timed_in = segments->origin == WALPROBE_ORIGIN_PINNED
                       ? segments->value
                       : report->settings.preferences[WALPROBE_CHOICE_PREALLOC].default_method;

    if (report->verdicts[sync].value == WALPROBE_VERDICT_FAKE)
        return "not here, where it is fake";
    if (!wp_is_fast(report, WALPROBE_CHOICE_SYNC, wp_check_name(sync)))
        return "";
    if (!can_follow(report, WALPROBE_CHOICE_WRITE, advice, count))
        return "only together with the way of writing that it was timed with";
    if (report->settings.log == 0 && timed_in != WALPROBE_PREALLOC_WRITE_ZEROS)
        return "only after timing it in segments of zeros, which a server uses";
    return "";
}

static void hold_back(struct wp_advice *advice, const char *condition)
{
    WP_ADD(advice->held_back, "%s%s", advice->held_back[0] != '\0' ? ", and " : "", condition);
}

unsigned wp_gather_advice(const struct wp_report *report, struct wp_advice *advice)
{
    unsigned count = 0;
    const char *held;

    for (const struct wp_setting *row = wp_engine_settings(); row->log != NULL; row++) {
        if (!is_called_for(report, row))
            continue;
        advice[count] = (struct wp_advice){row, ""};
        hold_for_release(report, &advice[count++]);
    }
    held = why_sync_is_held(report, advice, count);
    for (unsigned i = 0; i < count; i++) {
        if (held[0] != '\0' && advice[i].setting->choice == WALPROBE_CHOICE_SYNC)
            hold_back(&advice[i], held);
        if (report->log_search.result == WP_LOG_ELSEWHERE)
            hold_back(&advice[i], "only if the log is on the disk that was probed");
    }
    return count;
}

/* On the load, if they met there; else on the workload that decides. */
static double share_of_time(const struct wp_report *report, int choice, int method, int rival)
{
    int named = report->settings.workload;
    double loaded = wp_shown_ratio(report, choice, method, rival, WP_LOADED, true);

    return loaded > 0
               ? loaded
               : wp_shown_ratio(report, choice, method, rival, named != 0 ? named : WP_MIXED, true);
}

double wp_expected_gain(const struct wp_report *report)
{
    struct wp_setup singly = wp_chosen_setup(report);
    int combination = wp_chosen_combination(report);
    double share = 1;
    bool timed = false;

    /* Only a race on the log itself tells what its engine would gain. */
    if (report->settings.log != 0 && report->settings.workload != WP_LOG)
        return 0;
    if (combination > 1) {
        share = share_of_time(report, WP_COMBINED, combination, 1);
        singly = report->combinations[1];
    }
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        double part = share_of_time(report, choice, singly.methods[choice],
                                    report->settings.preferences[choice].default_method);

        if (part <= 0 || report->choices[choice].origin != WALPROBE_ORIGIN_MEASURED)
            continue;
        share *= part;
        timed = true;
    }
    return timed && share > 0 ? 1 / share : 0;
}

/* The choices that depart from the engine's default, though no setting follows them. */
static void tell_what_is_lacking(const struct wp_report *report, const struct wp_advice *advice,
                                 unsigned count, struct wp_remarks *sentences)
{
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const struct wp_preference *preference = &report->settings.preferences[choice];
        bool has_setting = false;

        for (unsigned i = 0; i < count; i++)
            has_setting |= advice[i].setting->choice == choice;
        if (!has_setting && wp_is_shown(report, choice) &&
            report->choices[choice].value != preference->default_method)
            wp_remark(sentences, "%s%s has no safe setting for %s.",
                      report->settings.engine_version != 0 ? "This release of " : "",
                      wp_engine_of(report)->name, wp_chosen_name(report, choice));
    }
}

void wp_tell_advice(const struct wp_report *report, struct wp_remarks *sentences)
{
    const char *engine = wp_engine_of(report)->name;
    struct wp_advice advice[WP_MOST_ADVICE];
    unsigned count = wp_gather_advice(report, advice);
    double gain = wp_expected_gain(report);
    unsigned changes = 0;

    sentences->count = 0;
    for (const struct wp_advice *item = advice; item < advice + count; item++) {
        const struct wp_setting *row = item->setting;

        if (row->is_default || row->line == NULL)
            continue;
        wp_remark(sentences, "Set %s%s%s", row->line, item->held_back[0] != '\0' ? ", but " : "",
                  item->held_back);
        changes++;
    }
    tell_what_is_lacking(report, advice, count, sentences);
    if (gain > 1 && changes > 0 && wp_engine_of(report)->second_file.syncs == 0)
        wp_remark(sentences,
                  "Expect %s times as many commits a second%s, if the log is what holds %s back.",
                  WP_FIXED(gain, 1),
                  report->load.bytes_per_s > 0 ? " under such a load" : " from one client", engine);
    for (const struct wp_advice *item = advice; item < advice + count; item++)
        for (size_t i = 0; i < WP_MOST_CAUTIONS && item->setting->cautions[i] != NULL; i++)
            wp_remark(sentences, "%s", item->setting->cautions[i]);
    if (sentences->count > 0)
        return;
    if (gain > 0)
        wp_remark(sentences, "No method was shown to be faster here than the defaults of %s.",
                  engine);
    else
        wp_remark(sentences, "No methods were timed against the defaults of %s.", engine);
}

/* NULL unless the directory itself kept every test from running. */
static const char *cure_for_directory(const struct wp_report *report)
{
    const char *reason = wp_default_sync_verdict(report)->reason;

    if (report->probed)
        return NULL;
    if (strstr(reason, wp_error_text(-EACCES)) != NULL)
        return "Run it as a user who may write there, such as the database's own: sudo -u USER "
               "walprobe DIR";
    if (strstr(reason, wp_error_text(-EROFS)) != NULL)
        return "Name a directory that can be written, on the disk of the log.";
    return NULL;
}

void wp_advise(struct wp_report *report)
{
    const struct wp_verdict *sync = wp_judged_verdict(report);
    int substitute = wp_safe_substitute(report);

    if (cure_for_directory(report) != NULL)
        WP_SET(report->cure, "%s", cure_for_directory(report));
    else if (substitute != 0)
        WP_SET(report->cure, "Commit with %s, which is real here.", wp_check_name(substitute));
    else if (sync->value == WALPROBE_VERDICT_FAKE && sync->cure != NULL)
        WP_SET(report->cure, "%s", sync->cure);
    if (report->settings.log != 0 && wp_report_status(report) == WALPROBE_RUN_OK)
        wp_tell_advice(report, &report->advice);
}
