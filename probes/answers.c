/* The answers, as text for a build. With --format=configure they are lines of words for the build
 * systems' script, and a change of meaning needs a new WALPROBE_PROTOCOL:
 *
 *   answer NAME VALUE ORIGIN [DETAIL]    NAME is a cache variable without walprobe_cv_
 *   departs NAME STORAGE                 measuring led this choice away from its default
 *   warning TEXT, log TEXT, and end
 *
 * With --format=site they are a CONFIG_SITE file, which replays them in any build. */
#include "answers.h"

void wp_print_line(FILE *out, const char *format, ...)
{
    char line[WP_PATH_MAX + WP_LINE_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (const char *next = line; *next != '\0'; next++)
        fputc((unsigned char)*next < ' ' ? '?' : *next, out);
    fputc('\n', out);
}

/* Puts REASON into words, in TO of WP_LINE_MAX bytes. */
static const char *describe(char *to, const struct wp_run *run, enum wp_reason reason, int error)
{
    const char *words = wp_short_words(reason);
    bool has_error = words[strlen(words) - 1] == ' ';

    wp_format(to, WP_LINE_MAX, "%s%s", words,
              has_error ? wp_error_text(error != 0 ? error : run->obstacle) : "");
    return to;
}
#define DESCRIBE_CHECK(run, check)                                                                 \
    describe((char[WP_LINE_MAX]){0}, run, wp_judge(run, check), (run)->evidence[check].error)

static void print_answer(bool as_site, const char *kind, const char *name, const char *value,
                         int origin, const char *detail)
{
    if (as_site)
        printf(": ${walprobe_cv_%s%s=%s}\n", kind, name, value);
    else
        printf("answer %s%s %s %s %s\n", kind, name, value, wp_word(WP_ORIGINS, origin), detail);
}

static void print_verdict(const struct wp_run *run, bool as_site, int check)
{
    const struct wp_evidence *seen = &run->evidence[check];
    enum wp_reason reason = wp_judge(run, check);
    bool is_open = wp_value_of(reason) == WP_UNVERIFIED;
    const char *words = DESCRIBE_CHECK(run, check);
    const char *detail = is_open ? words : "";

    if (reason >= WP_FLUSHED && reason <= WP_BY_FUA)
        detail = reason == WP_FLUSHED ? "flush seen" : "flush not_needed";
    print_answer(as_site, "verdict_", wp_word(WP_CHECKS, check),
                 wp_word(WP_VERDICTS, wp_value_of(reason)), is_open ? WP_DEFAULT : WP_MEASURED,
                 detail);
    printf("%s %s: %s\n", as_site ? "#" : "log", wp_word(WP_CHECKS, check), words);
    if (!as_site && check <= WP_SYNC_METHODS && seen->commits > 0)
        printf("log   %u commits; pages dirtied anew after %u; a disk wrote in %u, and was left "
               "unflushed in %u; it flushed in %u of %u rests\n",
               seen->commits, seen->by_charge.won, seen->wrote, seen->exposed, seen->rests_flushed,
               seen->rests);
}

static void print_choice(const struct wp_run *run, bool as_site, int choice)
{
    /* The header also says of these whether they beat a sound default. */
    static const int featured[WP_CHOICES + 1] = {
        [WP_SYNC] = WP_OPEN_DATASYNC, [WP_PREALLOC] = WP_RESERVE};
    const struct wp_race *race = &run->races[wp_first_of_race(choice)];
    int usual = run->settings.preferences[choice].default_method;
    int method = 0;
    enum wp_reason reason = wp_choose(run, choice, &method);
    int origin = wp_value_of(reason);
    bool is_fast = reason == WP_CLEARLY_BEST && method == featured[choice] &&
                   race->entrants[0].setup.methods[choice] == usual;
    char words[WP_LINE_MAX];

    describe(words, run, reason, race->error);
    print_answer(as_site, "", wp_word(WP_CHOICE_NAMES, choice), wp_word(choice, method), origin,
                 origin == WP_DEFAULT ? words : "");
    if (featured[choice] != 0)
        print_answer(as_site, "fast_", wp_word(choice, featured[choice]), is_fast ? "yes" : "no",
                     origin == WP_MEASURED ? origin : WP_DEFAULT, "");
    if (as_site) {
        /* A build warns if its host has another default than the one that had to be beaten. */
        printf(": ${walprobe_default_%s=%s}\n", wp_word(WP_CHOICE_NAMES, choice),
               origin == WP_PINNED ? "pinned" : wp_word(choice, usual));
        return;
    }
    if (origin == WP_MEASURED && method != usual)
        wp_print_line(stdout, "departs %s %s", wp_word(WP_CHOICE_NAMES, choice),
                      run->storage.outer.type);
    for (const struct wp_entrant *entrant = race->entrants;
         race == &run->races[choice] && entrant < race->entrants + race->count; entrant++) {
        const struct wp_series *series = &entrant->series[race->deciding];

        for (unsigned round = 0; round < WP_MIN(series->count, 12); round++)
            printf("%s%.0f ", round == 0 ? "log " : "", series->time_us[round]);
        for (int each = 1; each <= WP_CHOICES && series->count > 0; each++)
            printf("%s %s%s", each == 1 ? "us with" : "",
                   wp_word(each, entrant->setup.methods[each]), each == WP_CHOICES ? "\n" : "");
    }
}

/* Warns of the default sync method unless it works, and of any that is chosen and fake, or fails.
 */
static void print_warnings(const struct wp_run *run, const char *prefix)
{
    int usual = run->settings.preferences[WP_SYNC].default_method;
    int chosen[WP_CHOICES + 1] = {0};

    for (int choice = 1; choice <= WP_CHOICES; choice++)
        wp_choose(run, choice, &chosen[choice]);
    for (int check = 1; check < WP_CHECKS_END; check++) {
        enum wp_reason reason = wp_judge(run, check);
        const char *name = wp_word(WP_CHECKS, check);
        bool is_doubted = check == usual && !wp_works(reason);
        bool fails =
            reason == WP_CALL_FAILS || (reason == WP_REFUSED && check == WP_DIRECTORY_SYNC);

        for (int choice = 1; choice <= WP_CHOICES; choice++)
            is_doubted |= wp_is_fake(reason) && wp_word_value(choice, name) == chosen[choice];
        if (is_doubted || (fails && wp_judge(run, usual) < WP_CALL_FAILS))
            wp_print_line(
                stdout,
                "%s %s is %s here (%s): %s. The sync method is %s. The walprobe command says more.",
                prefix, name, wp_word(WP_VERDICTS, wp_value_of(reason)), run->storage.outer.type,
                DESCRIBE_CHECK(run, check), wp_word(WP_SYNC, chosen[WP_SYNC]));
    }
    if (run->obstacle < 0 && wp_works(wp_judge(run, usual)))
        printf("%s the run did not finish: %s.\n", prefix, wp_error_text(run->obstacle));
    if (wp_is_among("soft", run->storage.mount.options) ||
        wp_is_among("softerr", run->storage.mount.options))
        printf("%s this filesystem is mounted soft, so a write can be lost. Mount it hard.\n",
               prefix);
}

/* configure warns if its own settings differ from these. */
static void print_site_settings(const struct wp_run *run)
{
    const struct wp_settings *settings = &run->settings;
    int write = 0;

    wp_choose(run, WP_WRITE, &write);
    printf(": ${walprobe_site_block_size=%" PRIu64 "}\n", settings->block_size);
    printf(": ${walprobe_site_segment_size=%" PRIu64 "}\n", settings->segment_size);
    printf(": ${walprobe_site_workload=%s}\n", settings->workload == WP_ANY_WORKLOAD
                                                   ? "any"
                                                   : wp_word(WP_WORKLOADS, settings->workload));
    printf(": ${walprobe_site_direct=%s}\n", write == WP_DIRECT ? "yes" : "no");
    if (settings->background == WP_AUTO_RATE)
        printf(": ${walprobe_site_background=auto}\n");
    else if (settings->background != 0)
        printf(": ${walprobe_site_background=%" PRIu64 "}\n", settings->background);
    if (settings->workload != WP_LOG && settings->log == 0)
        return;
    printf(": ${walprobe_site_log=%s}\n",
           settings->log != 0 ? wp_word(WP_LOGS, settings->log) : "none");
    for (const struct wp_commit *kind = settings->commits; kind->weight > 0; kind++)
        printf("%s%" PRIu64 "x%u:%.0f",
               kind == settings->commits ? ": ${walprobe_site_commits=" : ",", kind->bytes,
               kind->writes, kind->weight);
    printf("}\n: ${walprobe_site_align=%" PRIu64 "}\n", settings->align);
    printf(": ${walprobe_site_recycled=%s}\n", settings->recycled ? "yes" : "no");
}

bool wp_print_answers(const struct wp_run *run, bool as_site)
{
    bool is_tested = false;
    int sync = 0;

    wp_choose(run, WP_SYNC, &sync);
    for (int method = 1; method <= WP_SYNC_METHODS; method++)
        is_tested |=
            run->evidence[method].is_finished && run->evidence[method].fault != WP_NOT_TESTED;
    wp_print_line(stdout, "%s probed %s: %s, mounted %s", as_site ? "# walprobe" : "log",
                  run->directory, run->storage.mount.type, run->storage.mount.options);
    print_warnings(run, as_site ? "# Warning:" : "warning");
    if (as_site && (!is_tested || wp_is_fake(wp_judge(run, sync))))
        return false;
    for (int check = 1; check < WP_CHECKS_END; check++)
        print_verdict(run, as_site, check);
    for (int choice = 1; choice <= wp_choice_count(&run->settings); choice++)
        print_choice(run, as_site, choice);
    if (as_site)
        print_site_settings(run);
    else
        printf("end\n");
    return is_tested;
}
