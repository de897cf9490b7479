/* What the probe tells the build systems' script. A change of meaning needs a new protocol number.
 *
 *   answer NAME VALUE ORIGIN [DETAIL]    NAME is a cache variable without walprobe_cv_
 *   departs NAME FILESYSTEM              measuring led this choice away from its default
 *   warning TEXT
 *   log TEXT
 *   end */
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

/* Puts REASON into words, in TO of WP_LINE_MAX bytes. ERROR is 0 if the run never got that far. */
static void describe(char *to, const struct wp_run *run, enum wp_reason reason, int error)
{
    wp_format(to, WP_LINE_MAX, "%s", wp_short_words(reason));
    if (to[strlen(to) - 1] == ' ')
        wp_append(to, WP_LINE_MAX, "%s", wp_error_text(error != 0 ? error : run->obstacle));
}

int wp_featured_method(int choice)
{
    static const int methods[WP_CHOICES + 1] = {
        [WP_SYNC] = WP_OPEN_DATASYNC, [WP_PREALLOC] = WP_RESERVE};

    return methods[choice];
}

bool wp_has_won(const struct wp_run *run, int choice)
{
    int method = 0;

    return wp_choose(run, choice, &method) == WP_CLEARLY_BEST &&
           method == wp_featured_method(choice) &&
           wp_baseline(run, choice).methods[choice] ==
               run->settings.preferences[choice].default_method;
}

/* The default sync method unless it works; a method that is pinned and fake; a call that fails. */
static bool needs_warning(const struct wp_run *run, int check)
{
    int usual = run->settings.preferences[WP_SYNC].default_method;
    enum wp_reason reason = wp_judge(run, check);

    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const char *pinned = wp_word(choice, run->settings.preferences[choice].pinned);

        if (wp_is_fake(reason) && wp_is_same(pinned, wp_word(WP_CHECKS, check)))
            return true;
    }
    if (check == usual || wp_judge(run, usual) >= WP_CALL_FAILS)
        return check == usual && !wp_works(reason);
    return reason == WP_CALL_FAILS || (reason == WP_REFUSED && check == WP_DIRECTORY_SYNC);
}

void wp_print_warnings(const struct wp_run *run, const char *prefix)
{
    const struct wp_mount *mount = &run->storage.mount;
    char words[WP_LINE_MAX];
    int sync = 0;

    wp_choose(run, WP_SYNC, &sync);
    for (int check = 1; check < WP_CHECKS_END; check++) {
        describe(words, run, wp_judge(run, check), run->evidence[check].error);
        if (needs_warning(run, check))
            wp_print_line(
                stdout,
                "%s %s is %s here (%s): %s. The sync method is %s. The walprobe command says more.",
                prefix, wp_word(WP_CHECKS, check),
                wp_word(WP_VERDICTS, wp_value_of(wp_judge(run, check))), mount->type, words,
                wp_word(WP_SYNC, sync));
    }
    if (run->obstacle < 0 && wp_works(wp_judge(run, sync)))
        printf("%s the run did not finish: %s.\n", prefix, wp_error_text(run->obstacle));
    if (wp_is_among("soft", mount->options) || wp_is_among("softerr", mount->options))
        printf("%s the filesystem is mounted soft, so a write can be lost. Mount it hard.\n",
               prefix);
}

static void print_verdict(const struct wp_run *run, int check)
{
    const struct wp_evidence *seen = &run->evidence[check];
    enum wp_reason reason = wp_judge(run, check);
    char words[WP_LINE_MAX];

    describe(words, run, reason, seen->error);
    printf("answer verdict_%s %s ", wp_word(WP_CHECKS, check),
           wp_word(WP_VERDICTS, wp_value_of(reason)));
    if (wp_value_of(reason) == WP_UNVERIFIED)
        printf("default %s\n", words);
    else if (reason >= WP_FLUSHED && reason <= WP_BY_FUA)
        printf("measured flush %s\n", reason == WP_FLUSHED ? "seen" : "not_needed");
    else
        printf("measured\n");
    printf("log %s: %s\n", wp_word(WP_CHECKS, check), words);
    if (check <= WP_SYNC_METHODS && seen->commits > 0)
        printf("log   %u commits; pages dirtied anew after %u; a disk wrote in %u, and was left "
               "unflushed in %u; it flushed in %u of %u rests\n",
               seen->commits, seen->by_charge.won, seen->wrote, seen->exposed, seen->rests_flushed,
               seen->rests);
}

static void print_choice(const struct wp_run *run, int choice)
{
    const char *name = wp_word(WP_CHOICE_NAMES, choice);
    int method = 0;
    enum wp_reason reason = wp_choose(run, choice, &method);
    int origin = wp_value_of(reason);
    char words[WP_LINE_MAX] = "";

    if (origin == WP_DEFAULT)
        describe(words, run, reason, run->races[wp_first_of_race(choice)].error);
    printf("answer %s %s %s %s\n", name, wp_word(choice, method), wp_word(WP_ORIGINS, origin),
           words);
    if (reason == WP_CLEARLY_BEST || reason == WP_DEFAULT_GAVE_WAY)
        wp_print_line(stdout, "departs %s %s", name, run->storage.outer.type);
    if (wp_featured_method(choice) != 0)
        printf("answer fast_%s %s %s\n", wp_word(choice, wp_featured_method(choice)),
               wp_has_won(run, choice) ? "yes" : "no",
               origin == WP_MEASURED ? "measured" : "default");
}

/* Its times on the deciding workload. */
static void print_entrant(const struct wp_entrant *entrant, int workload)
{
    const struct wp_series *series = &entrant->series[workload];

    printf("log %s,", wp_word(WP_WORKLOADS, workload));
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        if (entrant->setup.methods[choice] != 0)
            printf(" %s", wp_word(choice, entrant->setup.methods[choice]));
    printf(", in microseconds:");
    for (unsigned round = 0; round < WP_MIN(series->count, 12); round++)
        printf(" %.0f", series->time_us[round]);
    printf(" (%u rounds)\n", series->count);
}

void wp_print_reply(const struct wp_run *run)
{
    wp_print_line(stdout, "log probed %s: %s, mounted %s", run->directory, run->storage.mount.type,
                  run->storage.mount.options);
    wp_print_warnings(run, "warning");
    for (int check = 1; check < WP_CHECKS_END; check++)
        print_verdict(run, check);
    for (int choice = 1; choice <= wp_choice_count(&run->settings); choice++)
        print_choice(run, choice);
    for (const struct wp_race *race = run->races; race < run->races + WP_COUNT(run->races); race++)
        for (int index = 0; index < race->count; index++)
            print_entrant(&race->entrants[index], race->deciding);
    printf("end\n");
}
