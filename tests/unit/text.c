/* Reading option values, and writing text that stays text. */
#include "unit.h"
#include "../../lib/util/quantity.h"
#include "../../lib/util/random.h"
#include "../../src/front/cli.h"

static void sizes_and_times_take_the_usual_suffixes(void **state)
{
    static const struct {
        enum wp_quantity quantity;
        const char *text;
        uint64_t value;
    } cases[] = {
        {WP_BYTES, "512", 512},        {WP_BYTES, "8k", 8192},
        {WP_BYTES, "8kB", 8192},       {WP_BYTES, "8 KiB", 8192},
        {WP_BYTES, "16MiB", 16777216}, {WP_BYTES, "1.5G", 1610612736},
        {WP_TIME, "10", 10000000000},  {WP_TIME, "500ms", 500000000},
        {WP_TIME, ".5", 500000000},    {WP_TIME, "2min", 120000000000},
    };
    static const char *const wrong[] = {"",
                                        "k",
                                        "-1",
                                        "+1",
                                        "1e3",
                                        "0x10",
                                        "1,5",
                                        "8kk",
                                        "8 ",
                                        " 8",
                                        "1.",
                                        "0.3",
                                        "99999999999999999999",
                                        "9999999999G",
                                        "nan"};
    uint64_t value;

    (void)state;
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        assert_true(wp_parse(cases[i].text, cases[i].quantity, &value));
        assert_int_equal(value, cases[i].value);
    }
    for (size_t i = 0; i < WP_COUNT(wrong); i++)
        if (wp_parse_size(wrong[i], &value))
            fail_msg("'%s' was taken for a size", wrong[i]);
}

static void any_option_value_is_taken_whole_or_refused_by_name(void **state)
{
    static const char *const pieces[] = {"0",      "1",   "512",  "9999999999", ".",  ",",
                                         "k",      "MiB", "ms",   " ",          "-",  "fsync",
                                         "sparse", "yes", "bulk", "\xff",       "%s", "%n"};
    const struct cli_probing_option *option;
    uint64_t random = 1;

    (void)state;
    for (size_t i = 0; (option = &cli_probing_options()[i])->name != NULL; i++) {
        for (int trial = 0; trial < 3000; trial++) {
            struct wp_settings settings;
            char value[WP_NAME_MAX] = "";
            char error[WP_LINE_MAX];

            for (unsigned count = wp_random_below(&random, 5); count > 0; count--)
                WP_ADD(value, "%s", pieces[wp_random_below(&random, WP_COUNT(pieces))]);
            settings = WP_USUAL_SETTINGS;
            if (wp_settings_set(&settings, option->name, value, error) < 0) {
                assert_contains(error, option->name);
                assert_int_equal(settings.block_size, 8192);
            }
            assert_in_range(settings.block_size, 512, WP_GIB);
            assert_in_range(settings.segment_size, 512, WP_GIB);
            assert_in_range(settings.max_time, 0, 86400 * WP_SECOND);
            assert_in_range(settings.workload, 0, WP_LOG);
        }
    }
}

static void assert_text(struct wp_text *text, const char *expected)
{
    char *whole;

    assert_int_equal(wp_text_finish(text, &whole), 0);
    assert_string_equal(whole, expected);
    free(whole);
}

static void foreign_text_is_escaped(void **state)
{
    const char *foreign = "a\n\"\\\033\xc3\xa9\xff\xc0\x80\xed\xa0\x80\xc2\x9b";
    struct wp_text text = {0};

    (void)state;
    wp_put_printable(&text, foreign);
    assert_text(&text, "a\\x0a\"\\\\x1b\xc3\xa9\\xff\\xc0\\x80\\xed\\xa0\\x80\\xc2\\x9b");
    wp_put_json_string(&text, "a\n\"\\\xc3\xa9\xff\xc2\x9b");
    assert_text(&text, "\"a\\u000a\\\"\\\\\xc3\xa9\xef\xbf\xbd\\u009b\"");
    WP_PUT_COMMENT(&text, "%077d\xc3\xa9 one\ntwo", 0);
    assert_text(&text,
                "# 00000000000000000000000000000000000000000000000000000000000000000000000000000\n"
                "# \xc3\xa9 one\\x0atwo\n");
}

static void numbers_are_rounded(void **state)
{
    (void)state;
    assert_string_equal(WP_FIXED(0.996, 2), "1.00");
    assert_string_equal(WP_FIXED(-12.04, 1), "-12.0");
    assert_string_equal(WP_DURATION(8240), "8.2 ms");
    assert_string_equal(WP_SIZE(1536), "1.5 KiB");
}

static void an_error_has_its_name_or_else_its_number(void **state)
{
    (void)state;
    assert_string_equal(wp_error_text(-EIO), strerror(EIO));
    assert_string_equal(wp_error_text(-WP_ETIMELIMIT), "the time limit was reached");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_and_times_take_the_usual_suffixes),
        cmocka_unit_test(any_option_value_is_taken_whole_or_refused_by_name),
        cmocka_unit_test(foreign_text_is_escaped),
        cmocka_unit_test(numbers_are_rounded),
        cmocka_unit_test(an_error_has_its_name_or_else_its_number),
    };

    return RUN_AS_TAP(tests);
}
