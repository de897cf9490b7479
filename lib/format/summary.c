/* The report on one screen: are commits safe, how fast are they, what to change, and what was not
 * shown. The remarks take the lines that those leave. */
#include "engines.h"

#include <limits.h>

enum { SCREEN_LINES = 24, COMMAND_INDENT = 11, CONTINUED_INDENT = 13 };

/* Paragraphs, which are left out whole once they no longer fit. */
struct screen {
    struct wp_text text;
    int lines_left;
    unsigned left_out;
};

#define HEADED(heading) (heading), "         "
#define INDENTED "         ", "         "

/* Frees PARAGRAPH. */
static void show_if_it_fits(struct screen *screen, struct wp_text *paragraph)
{
    int lines = 0;

    for (size_t i = 0; i < paragraph->length; i++)
        lines += paragraph->data[i] == '\n';
    screen->text.failed |= paragraph->failed;
    if (lines <= screen->lines_left) {
        wp_put_bytes(&screen->text, paragraph->data, paragraph->length);
        screen->lines_left -= lines;
    } else {
        screen->left_out++;
    }
    free(paragraph->data);
}

static void say(struct screen *screen, const char *first, const char *rest, const char *format, ...)
    WP_PRINTF(4, 5);
static void say(struct screen *screen, const char *first, const char *rest, const char *format, ...)
{
    struct wp_text paragraph = {0};
    va_list arguments;
    char *words;

    va_start(arguments, format);
    words = wp_printable_line(format, arguments);
    va_end(arguments);
    wp_put_wrapped(&paragraph, first, rest, "%s", words != NULL ? words : "");
    paragraph.failed |= words == NULL;
    show_if_it_fits(screen, &paragraph);
    free(words);
}

/* Its lines are continued with a backslash, so that it can be pasted. */
static void say_command(struct screen *screen, const char *options, const char *directory)
{
    struct wp_text paragraph = {0};
    char words[WP_LINE_MAX];
    size_t column = COMMAND_INDENT + strlen("walprobe");

    WP_SET(words, "%s %s", options, directory);
    wp_put(&paragraph, "%*swalprobe", COMMAND_INDENT, "");
    for (const char *word = words; *word != '\0';) {
        size_t length = 1 + strcspn(word + 1, " "); /* with the space before it */

        if (column + length + (word[length] != '\0' ? strlen(" \\") : 0) > WP_COLUMNS) {
            column = CONTINUED_INDENT - 1;
            wp_put(&paragraph, " \\\n%*s", (int)column, "");
        }
        wp_put_bytes(&paragraph, word, length);
        column += length;
        word += length;
    }
    wp_put(&paragraph, "\n");
    show_if_it_fits(screen, &paragraph);
}

static void leave_a_line(struct screen *screen)
{
    wp_put(&screen->text, "\n");
    screen->lines_left--;
}

/* The directory as a word that any shell takes as it is, or else a placeholder. */
static const char *directory_to_paste(const struct wp_system *system)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-#";
    size_t length = strspn(system->directory, plain);

    if (system->directory[0] != '/' || system->directory[length] != '\0' ||
        length > WP_COLUMNS - CONTINUED_INDENT)
        return "DIR";
    return system->directory;
}

static void say_safety(struct screen *screen, const struct wp_report *report,
                       const struct wp_style *style)
{
    static const char *const colours[] = {
        [WP_FINE] = WP_GREEN, [WP_CANNOT_TELL] = WP_YELLOW, [WP_FAILED] = WP_RED};
    const struct wp_verdict *sync = wp_judged_verdict(report);
    char line[WP_LINE_MAX];
    const char *colour = colours[wp_judge_safety(report, line)];

    if (strlen(line) <= WP_COLUMNS) {
        wp_put_painted(&screen->text, style, colour, line, 0);
        leave_a_line(screen);
    } else {
        say(screen, "", "", "%s", line);
    }
    if (style->outcome != NULL)
        say(screen, "", "  ", "%s.", style->outcome);
    leave_a_line(screen);
    if (!wp_does_sync(sync))
        say(screen, HEADED("Cause:   "), "%s%s.",
            sync == &report->verdicts[WP_DIRECTORY_SYNC] ? "fsync of a directory: " : "",
            sync->reason);
    if (report->cure[0] != '\0')
        say(screen, HEADED("Cure:    "), "%s", report->cure);
    else if (sync->value == WALPROBE_VERDICT_FAKE)
        say(screen, HEADED("Cure:    "), "Put the log on other storage.");
}

static void say_what_was_found(struct screen *screen, const struct wp_report *report)
{
    const struct wp_log_search *search = &report->log_search;

    if (report->system.followed_from[0] != '\0')
        say(screen, INDENTED, "That is where the data directory %.100s keeps its log.",
            report->system.followed_from);
    if (search->result == WP_NO_LOG)
        say(screen, INDENTED, "No log was found here. If yours is somewhere else, probe there.");
    else if (search->result == WP_LOG_ELSEWHERE && search->elsewhere[0] != '\0')
        say(screen, INDENTED, "A log is on another filesystem. Probe that too: %.200s",
            search->elsewhere);
    else if (search->result == WP_LOG_ELSEWHERE)
        say(screen, INDENTED,
            "A database is here, but its log was not found. Probe the directory that its "
            "settings name for the log.");
    if (wp_may_lose_binary_log(report))
        say(screen, INDENTED,
            "This ext4 has %s, so a power cut can lose a file that grows, as a binary log does. "
            "Keep that on another filesystem.",
            report->system.unsafe_growth);
}

static void say_where(struct screen *screen, const struct wp_report *report)
{
    const struct wp_system *system = &report->system;
    char storage[WP_LINE_MAX];

    say(screen, HEADED("Where:   "), "%.100s%s: %s.", system->directory,
        strlen(system->directory) > 100 ? "..." : "", wp_describe_storage(storage, system));
    say_what_was_found(screen, report);
}

/* The choices that shape a commit, from the last raced to the first. */
static const int commit_choices[] = {WALPROBE_CHOICE_WRITE, WALPROBE_CHOICE_PREALLOC,
                                     WALPROBE_CHOICE_SYNC};

/* One commit at a time with all the chosen methods: from the last race that has them. */
static const struct wp_timing *chosen_commits(const struct wp_report *report)
{
    static const int workloads[] = {WP_LOADED, WP_LOG, WP_COMMIT};
    int combination = wp_chosen_combination(report);
    const struct wp_timing *found = NULL;

    for (size_t i = 0; found == NULL && i < WP_COUNT(workloads); i++) {
        found = wp_find_timing(report, WP_COMBINED, combination, workloads[i]);
        for (size_t j = 0; found == NULL && j < WP_COUNT(commit_choices); j++)
            found = wp_find_timing(report, commit_choices[j],
                                   report->choices[commit_choices[j]].value, workloads[i]);
    }
    return found;
}

/* "Using recycle: ", in TO of WP_LINE_MAX bytes; empty if commits were made the default way. */
static const char *name_departures(char *to, const struct wp_report *report, struct wp_setup chosen)
{
    struct wp_setup usual = chosen;
    char name[WP_NAME_MAX];

    for (size_t i = 0; i < WP_COUNT(commit_choices); i++)
        usual.methods[commit_choices[i]] =
            report->settings.preferences[commit_choices[i]].default_method;
    to[0] = '\0';
    if (!wp_is_same_setup(&chosen, &usual))
        wp_format(to, WP_LINE_MAX, "Using %s: ", wp_setup_name(name, &chosen, &usual));
    return to;
}

/* "118", or of few samples "105 to 121", in TO of WP_NAME_MAX bytes. */
static const char *commits_a_second(char *to, const struct wp_timing *timing)
{
    double creation_us = wp_typical_time(timing) - timing->p50_us;
    char most[WP_NUMBER_MAX];

    if (timing->samples >= WP_FEW_SAMPLES || timing->p25_us <= 0 || timing->p75_us <= 0) {
        wp_format(to, WP_NAME_MAX, "%s", WP_FIXED(1e6 / wp_typical_time(timing), 0));
        return to;
    }
    wp_format(to, WP_NAME_MAX, "%s", WP_FIXED(1e6 / (timing->p75_us + creation_us), 0));
    if (strcmp(to, wp_fixed(most, 1e6 / (timing->p25_us + creation_us), 0)) != 0)
        wp_append(to, WP_NAME_MAX, " to %s", most);
    return to;
}

static void say_speed(struct screen *screen, const struct wp_report *report,
                      const struct wp_style *style)
{
    const struct wp_timing *timing = chosen_commits(report);
    char load[WP_NAME_MAX] = "";
    char methods[WP_LINE_MAX];
    char rate[WP_NAME_MAX];

    if (style->speed != NULL) {
        name_departures(methods, report, wp_timed_setup(report, &report->latency.traffic));
        say(screen, HEADED("Speed:   "), "%s%s.", methods, style->speed);
        return;
    }
    if (timing == NULL || timing->p50_us <= 0)
        return;
    name_departures(methods, report, wp_chosen_setup(report));
    if (timing->workload == WP_LOADED)
        WP_SET(load, ", beside %s a second of other writes", WP_SIZE(report->load.bytes_per_s));
    say(screen, HEADED("Speed:   "),
        "%s%s %s commits a second from one client%s%s; each takes %s%s.", methods,
        methods[0] != '\0' ? "about" : "About", commits_a_second(rate, timing), load,
        wp_counting_caveat(report, false), WP_DURATION(wp_typical_time(timing)),
        timing->unverified ? ", with unverified syncs" : "");
}

/* With no engine named, the advice is in walprobe's own words. */
static void say_methods(struct screen *screen, const struct wp_report *report)
{
    double gain = wp_expected_gain(report);
    char changes[WP_LINE_MAX] = "";

    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const struct wp_decision *decision = &report->choices[choice];
        int usual = report->settings.preferences[choice].default_method;

        if (decision->value != usual && decision->origin == WALPROBE_ORIGIN_MEASURED)
            WP_ADD(changes, "%s %s, not %s, to %s", changes[0] != '\0' ? ";" : "Use",
                   wp_chosen_name(report, choice), wp_word(choice, usual),
                   wp_choice(choice)->purpose);
    }
    if (changes[0] == '\0')
        say(screen, HEADED("Change:  "), "Nothing. %s",
            gain > 0 ? "No method was shown to be faster here than the defaults."
                     : "No methods were timed against the defaults.");
    else
        say(screen, HEADED("Change:  "), "%s.", changes);
    if (gain > 1)
        say(screen, INDENTED, "Expect %s times as many commits a second.", WP_FIXED(gain, 1));
    say(screen, INDENTED, "Commit with %s; create log segments with %s.",
        wp_chosen_name(report, WALPROBE_CHOICE_SYNC),
        wp_chosen_name(report, WALPROBE_CHOICE_PREALLOC));
}

static void say_changes(struct screen *screen, const struct wp_report *report)
{
    const struct wp_engine *engine = wp_engine_of(report);
    struct wp_remarks advice;

    if (wp_report_status(report) != WALPROBE_RUN_OK)
        return;
    if (report->settings.log == 0) {
        say_methods(screen, report);
        return;
    }
    wp_tell_advice(report, &advice);
    for (unsigned i = 0; i < advice.count; i++)
        say(screen, HEADED(i == 0 ? "Change:  " : "         "), "%s", advice.lines[i]);
    say(screen, HEADED("Check:   "), "%s skips syncs with %s. We do not read its settings.",
        engine->name, engine->syncing_off);
}

/* Unless they are pinned, cut-write tests the defaults. */
static void pin_commit_methods(char *options, const struct wp_report *report)
{
    static const char *const names[] = {[WALPROBE_CHOICE_SYNC] = "sync",
                                        [WALPROBE_CHOICE_PREALLOC] = "prealloc",
                                        [WALPROBE_CHOICE_WRITE] = "write"};

    for (size_t i = WP_COUNT(commit_choices); i-- > 0;) {
        int choice = commit_choices[i];

        if (wp_is_shown(report, choice))
            wp_append(options, WP_LINE_MAX, " --%s-method=%s", names[choice],
                      wp_chosen_name(report, choice));
    }
    if (report->settings.direct && !wp_is_shown(report, WALPROBE_CHOICE_WRITE))
        wp_append(options, WP_LINE_MAX, " --direct");
}

static bool has_more_to_show(const struct wp_report *report)
{
    int chosen = report->choices[WALPROBE_CHOICE_SYNC].value;

    return report->probed && report->verdicts[chosen].value != WALPROBE_VERDICT_FAKE;
}

/* " --log=NAME", in TO of WP_NAME_MAX bytes; empty if no log was named. */
static const char *log_option(char *to, const struct wp_report *report)
{
    to[0] = '\0';
    if (report->settings.log != 0)
        wp_format(to, WP_NAME_MAX, " --log=%s", wp_word(WP_LOGS, report->settings.log));
    return to;
}

static void say_proof(struct screen *screen, const struct wp_report *report)
{
    const char *end = report->system.ends_at;
    char log[WP_NAME_MAX];
    char options[WP_LINE_MAX];

    if (!has_more_to_show(report))
        return;
    say(screen, HEADED("Prove:   "), "Only a power cut shows that the %s keeps what it is given:",
        end[0] != '\0' ? end : "storage");
    WP_SET(options, " cut-write%s", log_option(log, report));
    pin_commit_methods(options, report);
    say_command(screen, options, directory_to_paste(&report->system));
}

/* The remarks have first claim on the screen. This is shown whole or not at all. */
static void suggest_clients(struct screen *screen, const struct wp_report *report)
{
    struct screen whole = {.lines_left = INT_MAX};
    char log[WP_NAME_MAX];
    char options[WP_LINE_MAX];

    if (!has_more_to_show(report) || report->timing_count == 0 || report->latency.duration_s > 0)
        return;
    say(&whole, INDENTED,
        "To see how long clients wait beside checkpoints (for about 5 s, it stalls any live server "
        "on this disk, some 0.25 s at a time):");
    WP_SET(options, "%s --clients=8 --checkpoint=auto", log_option(log, report));
    say_command(&whole, options, directory_to_paste(&report->system));
    show_if_it_fits(screen, &whole.text);
}

/* The first warning repeats the cause, where the judged sync is the default and is not real; it is
 * kept if it also names a method that works. */
static void say_remarks(struct screen *screen, const struct wp_report *report)
{
    const struct wp_verdict *sync = &report->verdicts[wp_judged_sync_method(report)];
    bool repeats = sync == wp_default_sync_verdict(report) && !wp_does_sync(sync) &&
                   report->warnings.count > 0 &&
                   strstr(report->warnings.lines[0], "works here") == NULL;

    for (unsigned i = repeats; i < report->warnings.count; i++)
        say(screen, HEADED("Warning: "), "%s", report->warnings.lines[i]);
    for (unsigned i = 0; i < report->notes.count; i++)
        say(screen, HEADED("Note:    "), "%s", report->notes.lines[i]);
}

void wp_write_summary(struct wp_text *out, const struct wp_report *report,
                      const struct wp_style *style)
{
    enum { FOOTER_LINES = 2 };
    struct screen top = {.lines_left = style->verbose ? INT_MAX : SCREEN_LINES - FOOTER_LINES};
    struct screen bottom;

    say_safety(&top, report, style);
    say_where(&top, report);
    say_speed(&top, report, style);
    say_changes(&top, report);
    bottom = (struct screen){.lines_left = top.lines_left};
    say_proof(&bottom, report);
    top.lines_left = bottom.lines_left;
    say_remarks(&top, report);
    bottom.lines_left = top.lines_left;
    suggest_clients(&bottom, report);
    wp_put_bytes(out, top.text.data, top.text.length);
    if (bottom.text.length > 0)
        wp_put_bytes(out, bottom.text.data, bottom.text.length);
    out->failed |= top.text.failed || bottom.text.failed;
    if (top.left_out + bottom.left_out > 0)
        wp_put(out, "\n%u more remark%s did not fit. --verbose has all, and the tables.\n",
               top.left_out + bottom.left_out, wp_plural(top.left_out + bottom.left_out));
    else if (!style->verbose)
        wp_put(out, "\n--verbose adds the verdicts, the timings and the devices.\n");
    free(top.text.data);
    free(bottom.text.data);
}

void wp_write_text(struct wp_text *out, const struct wp_report *report,
                   const struct wp_style *style)
{
    wp_write_summary(out, report, style);
    if (style->verbose)
        wp_write_tables(out, report, style);
}
