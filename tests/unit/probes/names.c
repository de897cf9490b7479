/* The core's lists of names agree with the rows that the build script reads, and with walprobe.h.
 */
#include "../unit.h"
#include "../../../lib/format/engines.h"
#include "../../../lib/model/names.h"

static int length_of(int list)
{
    int length = 0;

    while (wp_word(list, length + 1)[0] != '\0')
        length++;
    return length;
}

static void assert_name(int list, int value, const char *name)
{
    assert_string_equal(wp_word(list, value), name);
    assert_int_equal(wp_word_value(list, name), value);
}

static void each_choice_has_the_name_and_number_of_its_row(void **state)
{
    int row = 0;

    (void)state;
#define WP_CHOICE(stem, name, option, purpose)                                                     \
    assert_int_equal(++row, WP_##stem);                                                            \
    assert_int_equal(row, WALPROBE_CHOICE_##stem);                                                 \
    assert_name(WP_CHOICE_NAMES, row, name);
#include "../../../probes/choices.def"
    assert_int_equal(row, WP_CHOICES);
    assert_int_equal(row, length_of(WP_CHOICE_NAMES));
}

static void each_method_has_its_public_number(void **state)
{
    (void)state;
#define WP_METHOD(choice, method, name, exists, traits)                                            \
    assert_name(WP_##choice, WALPROBE_##choice##_##method, name);
#include "../../../probes/methods.def"
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        assert_in_range(length_of(choice), 2, WP_MAX_METHODS);
    for (int method = 1; method <= WP_SYNC_METHODS; method++)
        assert_name(WP_CHECKS, method, wp_word(WP_SYNC, method));
}

static void each_constant_has_its_name(void **state)
{
    static const struct {
        int list, value;
        const char *name;
    } rows[] = {
        {WP_SYNC, WP_FDATASYNC, "fdatasync"},
        {WP_SYNC, WP_FSYNC, "fsync"},
        {WP_SYNC, WP_OPEN_DATASYNC, "open_datasync"},
        {WP_SYNC, WP_OPEN_SYNC, "open_sync"},
        {WP_PREALLOC, WP_ZEROS, "write_zeros"},
        {WP_PREALLOC, WP_RESERVE, "posix_fallocate"},
        {WP_PREALLOC, WP_RESERVE_ZEROED, "fallocate_zeroes"},
        {WP_PREALLOC, WP_NO_PREALLOC, "none"},
        {WP_TREE_SYNC, WP_HINTED, "hinted"},
        {WP_TREE_SYNC, WP_FSYNC_EACH, "fsync_each"},
        {WP_TREE_SYNC, WP_DEFERRED, "deferred"},
        {WP_WRITE, WP_BUFFERED, "buffered"},
        {WP_CHECKS, WP_POSIX_FALLOCATE, "posix_fallocate"},
        {WP_CHECKS, WP_FALLOCATE_ZEROES, "fallocate_zeroes"},
        {WP_CHECKS, WP_DIRECTORY_SYNC, "directory_sync"},
        {WP_VERDICTS, WALPROBE_VERDICT_REAL, "real"},
        {WP_VERDICTS, WALPROBE_VERDICT_EMULATED, "emulated"},
        {WP_VERDICTS, WALPROBE_VERDICT_FAKE, "fake"},
        {WP_VERDICTS, WALPROBE_VERDICT_UNSUPPORTED, "unsupported"},
        {WP_VERDICTS, WALPROBE_VERDICT_UNVERIFIED, "unverified"},
        {WP_FLUSHES, WALPROBE_FLUSH_SEEN, "seen"},
        {WP_FLUSHES, WALPROBE_FLUSH_NOT_NEEDED, "not_needed"},
        {WP_FLUSHES, WALPROBE_FLUSH_MISSING, "missing"},
        {WP_FLUSHES, WALPROBE_FLUSH_UNOBSERVED, "unobserved"},
        {WP_ORIGINS, WALPROBE_ORIGIN_MEASURED, "measured"},
        {WP_ORIGINS, WALPROBE_ORIGIN_DEFAULT, "default"},
        {WP_ORIGINS, WALPROBE_ORIGIN_PINNED, "pinned"},
        {WP_ORIGINS, WALPROBE_ORIGIN_PRESET, "preset"},
        {WP_EFFORTS, WP_QUICK, "quick"},
        {WP_EFFORTS, WP_THOROUGH, "thorough"},
        {WP_WORKLOADS, WP_LOAD, "load"},
        {WP_WORKLOADS, WP_LOADED, "loaded"},
        {WP_WORKLOADS, WP_EXTENSION, "extend"},
        {WP_WORKLOADS, WP_SWEEP, "sweep"},
    };

    (void)state;
    for (size_t i = 0; i < WP_COUNT(rows); i++)
        assert_name(rows[i].list, rows[i].value, rows[i].name);
    for (int workload = WP_COMMIT; workload <= WP_BULK; workload++)
        assert_name(WP_NAMEABLE_WORKLOADS, workload, wp_word(WP_WORKLOADS, workload));
    assert_int_equal(length_of(WP_NAMEABLE_WORKLOADS), WP_BULK);
    assert_int_equal(length_of(WP_CHECKS), WP_CHECKS_END - 1);
    assert_string_equal(wp_word(WP_VERDICTS, 0), "");
    assert_string_equal(wp_word(WP_SYNC, 1000), "");
    assert_int_equal(wp_word_value(WP_SYNC, ""), 0);
}

static void each_log_has_rows_a_place_and_an_engine(void **state)
{
    bool has_row[WP_WORKLOADS_END + 1] = {false};

    (void)state;
#define WP_LOG(log, system, words) has_row[wp_word_value(WP_LOGS, log)] = true;
#include "../../../probes/logs.def"
    assert_false(has_row[0]);
    for (int log = 1; log <= length_of(WP_LOGS); log++) {
        assert_true(has_row[log]);
        assert_non_null(wp_engine_of_log(log));
        assert_true(strlen(wp_engine_of_log(log)->name) > 0);
    }
    assert_int_equal(length_of(WP_LOG_PLACES), length_of(WP_LOGS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_choice_has_the_name_and_number_of_its_row),
        cmocka_unit_test(each_method_has_its_public_number),
        cmocka_unit_test(each_constant_has_its_name),
        cmocka_unit_test(each_log_has_rows_a_place_and_an_engine),
    };

    return RUN_AS_TAP(tests);
}
