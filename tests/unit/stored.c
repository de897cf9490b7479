/* Sweeps on the model, and seeded fuzzing of the step from JSON to a report. */
#include "model/sim.h"
#include "../../lib/util/random.h"
#include "../../src/compare/compare.h"
#include "../../src/sweep/sweep.h"
#include "../../src/stored/stored.h"

static char *written(wp_writer *write, const struct wp_report *report)
{
    const struct wp_style style = {.colour = false};
    struct wp_text out = {0};
    char *text;

    write(&out, report, &style);
    assert_int_equal(wp_text_finish(&out, &text), 0);
    return text;
}

static void assert_round_trip(const struct wp_report *report)
{
    static struct wp_report again;
    char *json = written(wp_write_json, report);
    char error[WP_LINE_MAX];
    char skipped[WP_LINE_MAX];

    if (!stored_parse(json, strlen(json), &again, error, skipped))
        fail_msg("%s", error);
    free(json);
    for (const struct wp_format *format = wp_formats(); format->name != NULL; format++) {
        char *first = written(format->write, report);
        char *second = written(format->write, &again);

        assert_string_equal(first, second);
        free(first);
        free(second);
    }
}

static void sweep_writes(struct wp_run *run, struct wp_record *record,
                         const struct wp_report *report)
{
    assert_int_equal(wp_sweep_writes_per_commit(run, record, report), 0);
}

static void sweep(struct sim *sim)
{
    sim->hooks.extra_stage = sweep_writes;
    sim->hooks.skips_races = true;
    sim_option(sim, "effort", "quick");
    sim_option(sim, "max-time", "100");
    sim_option(sim, "max-bytes", "1G");
    sim_run(sim);
    wp_note_crossovers(&sim->report);
}

static void the_crossover_is_put_in_words(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = WP_MILLISECOND;
    sim->call_delay = 10 * WP_MILLISECOND;
    sweep(sim);
    assert_string_equal(
        sim->report.notes.lines[0],
        "open_datasync wins up to 8 writes per commit; fdatasync is faster from 16 writes.");
    assert_int_equal(sim->report.timing_count, 5 * 9);
    assert_round_trip(&sim->report);
    sim->call_delay = 0;
    sweep(sim);
    assert_string_equal(sim->report.notes.lines[0],
                        "open_datasync at best ties; fdatasync is faster from 2 writes.");
}

static void a_stored_report_prints_as_the_original(void **state)
{
    struct sim *sim = *state;

    sim->noise_percent = 30;
    assert_round_trip(sim_run(sim));
    sim_option(sim, "effort", "thorough");
    sim_option(sim, "log", "postgresql");
    assert_round_trip(sim_run(sim));
    assert_true(sim->report.combined_count > 0);
    sim->calls = SIM_STUB;
    assert_round_trip(sim_run(sim));
}

/* Replaces one value, or damages a few bytes. */
static void mutate(struct wp_text *out, const char *json, uint64_t *random)
{
    static const char *const values[] = {"0",
                                         "-1",
                                         "1e300",
                                         "0.5",
                                         "1e-9",
                                         "999999999999",
                                         "null",
                                         "true",
                                         "[]",
                                         "{}",
                                         "[1]",
                                         "\"\"",
                                         "\"fake\"",
                                         "\"sweep\"",
                                         "\"unsynced\"",
                                         "\"syncfs\"",
                                         "\"tree_sync_method\"",
                                         "\"\\n%s\""};
    const char *at = json + wp_random_below(random, (unsigned)strlen(json));
    const char *colon = strstr(at, "\": ");

    if (colon != NULL && wp_random_below(random, 4) > 0)
        wp_put(out, "%.*s%s, \"was\": %s", (int)(colon + 3 - json), json,
               values[wp_random_below(random, WP_COUNT(values))], colon + 3);
    else
        wp_put(out, "%.*s%c%s", (int)(at - json), json, (char)wp_random(random),
               wp_random_below(random, 2) != 0 ? at + 1 : "");
}

static void use_everywhere(struct wp_report *original, struct wp_report *report)
{
    static struct wp_comparison comparison;
    const struct wp_batch old = {1, original};
    const struct wp_batch new = {1, report};
    const struct wp_expectations none = {.safe = false};
    struct wp_text out = {0};

    for (const struct wp_format *format = wp_formats(); format->name != NULL; format++)
        free(written(format->write, report));
    free(written(wp_write_sweep_text, report));
    free(written(wp_write_sweep_svg, report));
    free(written(wp_write_sweep_csv, report));
    wp_compare(&comparison, &old, &new, 0, &none);
    wp_write_comparison_text(&out, &comparison);
    wp_compare(&comparison, &new, &new, 0, &none);
    assert_int_not_equal(comparison.outcome, WP_FAILED);
    wp_write_comparison_json(&out, &comparison);
    free(out.data);
}

static void damaged_json_is_refused_or_usable(void **state)
{
    static struct wp_report report;
    struct sim *sim = *state;
    uint64_t random = 1;
    unsigned accepted = 0;
    unsigned trials = 0;

    for (int kind = 0; kind < 2; kind++) {
        char *json;

        if (kind == 0)
            sim_run(sim);
        else
            sweep(sim);
        json = written(wp_write_json, &sim->report);
        for (int trial = 0; trial < 2000; trial++, trials++) {
            struct wp_text text = {0};
            char error[WP_LINE_MAX];
            char skipped[WP_LINE_MAX];

            mutate(&text, json, &random);
            if (stored_parse(text.data, text.length, &report, error, skipped)) {
                use_everywhere(&sim->report, &report);
                accepted++;
            }
            free(text.data);
        }
        free(json);
    }
    assert_in_range(accepted, trials / 10, trials / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(the_crossover_is_put_in_words),
        SIM_TEST(a_stored_report_prints_as_the_original),
        SIM_TEST(damaged_json_is_refused_or_usable),
    };

    return RUN_AS_TAP(tests);
}
