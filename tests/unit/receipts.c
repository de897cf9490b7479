/* The reader of power-cut receipts, on input that is damaged at random. */
#include "unit.h"
#include "../../src/cut/cut.h"

enum { STEPS = 40, TRIES = 4000 };

static const struct cut_plan plan = {.run = 7,
                                     .place = 9,
                                     .sync = WALPROBE_SYNC_FDATASYNC,
                                     .prealloc = WALPROBE_PREALLOC_WRITE_ZEROS,
                                     .write = WALPROBE_WRITE_BUFFERED,
                                     .recycling = CUT_ALWAYS,
                                     .align = 512,
                                     .segment_size = 8192,
                                     .live_segments = CUT_LEAST_LIVE_SEGMENTS,
                                     .commits = {{100, 1, 1}}};
static struct cut_receipts receipts;

static void read_text(char *text, size_t length)
{
    FILE *file = fmemopen(text, length, "r");

    assert_non_null(file);
    memset(&receipts, 0, sizeof receipts);
    assert_int_equal(cut_read_receipts(file, &receipts), 0);
    fclose(file);
}

static struct wp_text true_receipts(void)
{
    struct wp_text text = {0};
    char line[CUT_RECEIPT_MAX];

    wp_put(&text, "%s", cut_plan_receipt(line, &plan));
    for (uint64_t i = 1; i <= STEPS; i++)
        wp_put(&text, "%s",
               cut_step_receipt(line, plan.run, &(struct cut_step){1 + i / 8, i % 8, i, 3 * i}));
    return text;
}

static void damage_only_ever_takes_receipts_away(void **state)
{
    static const char likely[] = "0123456789 \n\r\0wpcut";
    uint64_t random = 1;

    (void)state;
    for (int i = 0; i < TRIES; i++) {
        struct wp_text text = true_receipts();

        for (int changes = i % 50; changes > 0; changes--) {
            char *byte = &text.data[wp_random_below(&random, (unsigned)text.length)];

            *byte = (char)(i % 2 == 0 ? likely[wp_random_below(&random, sizeof likely)]
                                      : (int)wp_random_below(&random, 256));
        }
        read_text(text.data, text.length - (i % 50 == 0 ? 0 : wp_random_below(&random, 60)));
        assert_true(i % 50 != 0 || receipts.count == STEPS + 1);
        assert_in_range(receipts.last.total, 0, STEPS);
        assert_int_equal(receipts.last.milliseconds, 3 * receipts.last.total);
        assert_true(receipts.plan.run == 0 || receipts.plan.segment_size == plan.segment_size);
        free(text.data);
    }
}

/* These have the right checksum, so only the limits on their fields stand in the way. */
static void a_sealed_receipt_past_a_limit_counts_for_nothing(void **state)
{
    static const char *const wrong[] = {"step 1 2049 3000 0",
                                        "step 0 1 1 0",
                                        "step 1 5 4 0",
                                        "step 1 1 1",
                                        "plan fdatasync none direct 0 8192 0 100 0",
                                        "plan fdatasync none direct 1 99999999 0 100 0",
                                        "plan sink none direct 1 8192 0 100 0"};
    char line[CUT_RECEIPT_MAX];

    (void)state;
    for (size_t i = 0; i < WP_COUNT(wrong); i++) {
        WP_SET(line, "wpcut1 7 %s", wrong[i]);
        WP_ADD(line, " %08x", (unsigned)cut_checksum(line, strlen(line)));
        read_text(line, strlen(line));
        assert_int_equal(receipts.run, 7);
        assert_int_equal(receipts.count, 0);
    }
    WP_SET(line, "wpcut3 7 step 1 1 1 0");
    WP_ADD(line, " %08x", (unsigned)cut_checksum(line, strlen(line)));
    read_text(line, strlen(line));
    assert_int_equal(receipts.of_other_formats, 1);
}

static void a_line_of_any_length_is_read(void **state)
{
    struct wp_text text = true_receipts();

    (void)state;
    for (char *end; (end = strchr(text.data, '\n')) != NULL;)
        *end = '|';
    read_text(text.data, text.length);
    assert_int_equal(receipts.last.total, STEPS);
    free(text.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_only_ever_takes_receipts_away),
        cmocka_unit_test(a_sealed_receipt_past_a_limit_counts_for_nothing),
        cmocka_unit_test(a_line_of_any_length_is_read),
    };

    return RUN_AS_TAP(tests);
}
