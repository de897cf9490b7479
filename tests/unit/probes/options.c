/* From words to settings: probes/options.c, settings.c and numbers.c. */
#include "../unit.h"
#include "../../../lib/model/names.h"

static struct wp_settings settings;
static char error[WP_LINE_MAX];

/* Takes options without their dashes, with blanks between them. Stops at the first refusal. */
static int take(const char *words)
{
    char word[WP_LINE_MAX];
    int result = 0;

    while (result == 0 && wp_next_field(&words, ' ', word, sizeof word)) {
        char *value = word;
        const char *name = strsep(&value, "=");

        result = wp_settings_set(&settings, name, value, error);
    }
    return result;
}

static int complete(const char *words)
{
    settings = WP_USUAL_SETTINGS;
    int result = take(words);
    return result < 0 ? result : wp_settings_complete(&settings, error);
}

static const struct wp_settings *after(const char *words)
{
    assert_int_equal(complete(words), 0);
    return &settings;
}

static const char *default_after(const char *words, int choice)
{
    return wp_word(choice, after(words)->preferences[choice].default_method);
}

static void each_value_has_its_limits(void **state)
{
    static const char *const taken[] = {"block-size=512",
                                        "block-size=1G segment-size=1G",
                                        "align=1",
                                        "align=1M",
                                        "background=1k",
                                        "background=16G/s",
                                        "background=auto",
                                        "max-time=1ms",
                                        "max-time=24h",
                                        "max-bytes=1",
                                        "seed=0",
                                        "seed=9007199254740991",
                                        "direct=no",
                                        "commits=64M",
                                        "commits=4096x4096:1000000",
                                        "commits=1,2,3,4,5,6,7,8",
                                        "block-size=1.5K segment-size=3k",
                                        "align=8k segment-size=8k",
                                        "commits=1k segment-size=8704"};
    static const char *const refused[] = {"block-size=0",
                                          "block-size=1000 segment-size=64000",
                                          "segment-size=1025M",
                                          "align=0",
                                          "align=1025k",
                                          "background=1023",
                                          "background=17G",
                                          "background=5M/h",
                                          "max-bytes=auto",
                                          "max-bytes=5M/s",
                                          "max-time=999us",
                                          "max-time=25h",
                                          "max-time=1k",
                                          "max-bytes=0",
                                          "max-bytes=1.5",
                                          "max-bytes=18014398509481985k",
                                          "max-bytes=18446744073709551617",
                                          "max-bytes=-1",
                                          "seed=9007199254740992",
                                          "seed=1.0",
                                          "seed=1k",
                                          "seed=",
                                          "direct=maybe",
                                          "workload=load",
                                          "effort",
                                          "sync-methods=fsync,",
                                          "sync-methods=fsync,none",
                                          "colour=yes",
                                          "segment-size=12k",
                                          "align=16k segment-size=8k"};

    (void)state;
    for (size_t i = 0; i < WP_COUNT(taken); i++)
        if (complete(taken[i]) != 0)
            fail_msg("%s: %s", taken[i], error);
    for (size_t i = 0; i < WP_COUNT(refused); i++)
        if (complete(refused[i]) != -EINVAL)
            fail_msg("%s was taken", refused[i]);
    complete("effort=hard");
    assert_string_equal(error, "invalid --effort 'hard': expected one of quick, normal, thorough");
    assert_int_equal(after("max-time=1.25min")->max_time, 75 * WP_SECOND);
    assert_false(after("recycled recycled=no")->recycled);
}

static void a_wrong_description_is_refused_and_changes_nothing(void **state)
{
    static const char *const wrong[] = {"",
                                        "0",
                                        "400,",
                                        "400x0",
                                        "400x401",
                                        "400:0",
                                        "400:2x3",
                                        "65M",
                                        "1Mx4097",
                                        "400:1000001",
                                        "400x",
                                        "4 hundred",
                                        "1,2,3,4,5,6,7,8,9"};
    char text[WP_LINE_MAX];

    (void)state;
    assert_int_equal(after("commits=1,2,3,4 commits=400:90,6k:9,4Mx512")->workload, WP_LOG);
    for (size_t i = 0; i < WP_COUNT(wrong); i++)
        assert_int_equal(wp_settings_set(&settings, "commits", wrong[i], error), -EINVAL);
    assert_string_equal(wp_describe_commits(text, &settings), "400x1:90,6144x1:9,4194304x512:1");
    assert_string_equal(wp_describe_commits(text, after("block-size=4k align=1")), "4096x1:1");
    assert_int_equal(settings.workload, WP_LOG);
    assert_int_equal(after("block-size=4k commits=100")->align, 4096);
}

static void the_limits_follow_the_work(void **state)
{
    (void)state;
    assert_int_equal(after("seed=1")->max_time, 10 * WP_SECOND);
    assert_int_equal(after("effort=thorough")->max_time, 60 * WP_SECOND);
    assert_int_equal(after("background=1M")->max_time, 60 * WP_SECOND);
    assert_int_equal(after("block-size=512")->max_bytes, 64 * WP_MIB);
    assert_int_equal(after("block-size=16k")->max_bytes, 128 * WP_MIB);
    assert_int_equal(after("block-size=1M")->max_bytes, WP_GIB);
    assert_int_equal(after("effort=thorough")->max_bytes, 256 * WP_MIB);
    assert_int_equal(after("workload=bulk")->max_bytes, 256 * WP_MIB);
}

static void a_default_is_among_the_hosts_methods(void **state)
{
    (void)state;
    assert_string_equal(default_after("sync-methods=open_sync,fsync", WP_SYNC), "open_sync");
    assert_string_equal(default_after("sync-methods=fsync_writethrough,open_sync", WP_SYNC),
                        WP_HAS_F_FULLFSYNC ? "fsync_writethrough" : "open_sync");
    assert_string_equal(default_after("prealloc-methods=none,write_zeros", WP_PREALLOC),
                        "write_zeros");
    assert_string_equal(default_after("default-sync-method=fsync", WP_SYNC), "fsync");
    assert_string_equal(default_after("default-prealloc-method=none", WP_PREALLOC), "none");
    assert_string_equal(default_after("default-extend-method=write_zeros", WP_EXTEND),
                        "write_zeros");
    assert_string_equal(default_after("extend-methods=write_zeros", WP_EXTEND), "write_zeros");
    assert_int_equal(complete("sync-methods=fsync sync-method=open_sync"), -EINVAL);
    assert_contains(error, "open_sync is not among those listed");
    assert_int_equal(complete("sync-methods=fsync default-sync-method=open_sync"), -EINVAL);
    assert_int_equal(complete("log=etcd sync-method=open_sync"), 0);
    after("sync-methods=fsync,open_sync,open_datasync "
          "sync-methods=fsync,fsync,fsync,fsync,fsync,fsync,fsync");
    assert_int_equal(settings.preferences[WP_SYNC].offered[1], 0);
    assert_false(wp_is_offered(&settings, WP_PREALLOC, WP_SPARSE));
    assert_true(wp_is_offered(&settings, WP_PREALLOC, WP_RESERVE));
}

static void the_way_of_writing_is_a_choice_only_if_the_host_speaks_of_it(void **state)
{
    (void)state;
    assert_int_equal(wp_choice_count(after("seed=1")), WP_CHOICES - 1);
    assert_int_equal(wp_choice_count(after("write-method=buffered")), WP_CHOICES);
    assert_int_equal(wp_choice_count(after("write-methods=buffered")), WP_CHOICES);
}

/* As the rows of logs.def for that SYSTEM have it: "fsync none". */
static const char *first_methods(const char *log, const char *system)
{
    static char text[WP_LINE_MAX];

    settings = WP_USUAL_SETTINGS;
#define WP_LOG(its_log, its_system, words)                                                         \
    if (wp_is_same(its_log, log) &&                                                                \
        (wp_is_same(#its_system, "ANY") || wp_is_same(#its_system, system)))                       \
        assert_int_equal(take(words), 0);
#include "../../../probes/logs.def"
    WP_SET(text, "%s %s", wp_word(WP_SYNC, settings.preferences[WP_SYNC].offered[0]),
           wp_word(WP_PREALLOC, settings.preferences[WP_PREALLOC].offered[0]));
    if (settings.preferences[WP_WRITE].offered[0] == WP_DIRECT)
        WP_ADD(text, " direct");
    return text;
}

static void each_log_has_its_engines_defaults_on_each_system(void **state)
{
    static const char *const rows[][3] = {
        {"postgresql", "fsync_writethrough write_zeros", "fdatasync write_zeros"},
        {"innodb", "fsync_writethrough write_zeros", "fdatasync posix_fallocate"},
        {"sqlite-wal", "fsync_writethrough none", "fdatasync none"},
        {"rocksdb", "fsync_writethrough none", "fsync none"},
        {"redis-aof", "fsync_writethrough none", "fsync none"},
        {"etcd", "fsync_writethrough write_zeros", "fsync sparse"},
    };

    (void)state;
    for (size_t i = 0; i < WP_COUNT(rows); i++) {
        assert_string_equal(first_methods(rows[i][0], "MACOS"), rows[i][1]);
        assert_string_equal(first_methods(rows[i][0], "BSD"), rows[i][2]);
    }
    for (int log = 1; wp_word(WP_LOGS, log)[0] != '\0'; log++)
        assert_contains(first_methods(wp_word(WP_LOGS, log), "MACOS"), "fsync_writethrough");
}

static void linux_has_these_defaults(void **state)
{
    (void)state;
    if (!WP_HAS_LINUX)
        skip();
    assert_string_equal(default_after("sync-methods=fsync,fdatasync", WP_SYNC), "fdatasync");
    assert_int_equal(complete("sync-method=fsync_writethrough"), -EINVAL);
    assert_contains(error, "does not exist on this system");
    assert_string_equal(
        default_after("log=etcd prealloc-methods=none,posix_fallocate", WP_PREALLOC),
        "posix_fallocate");
    assert_string_equal(default_after("direct", WP_WRITE), "direct");
    assert_true(after("write-method=direct")->direct);
    assert_false(after("direct write-method=buffered")->direct);
    assert_true(after("log=innodb")->direct);
    assert_true(settings.align_follows_disk && settings.writes_follow_disk);
    assert_false(after("log=innodb align=512")->align_follows_disk);
    assert_false(after("log=innodb write-methods=direct")->writes_follow_disk);
    after("log=innodb log=rocksdb");
    assert_false(settings.recycled || settings.direct || settings.align_follows_disk);
}

static void the_odds_are_those_of_three_coins(void **state)
{
    (void)state;
    assert_int_equal(1000 * wp_odds(0, 0) + 0.5, 1000);
    assert_int_equal(1000 * wp_odds(1, 0) + 0.5, (1300 + 1600 + 1980) / 3.0 + 0.5);
    assert_int_equal(1000 * wp_odds(1, 1) + 0.5, (910 + 640 + 39.6) / 3 + 0.5);
}

static void random_numbers_are_splitmix64(void **state)
{
    uint64_t seed = 0;

    (void)state;
    assert_int_equal(wp_random(&seed), UINT64_C(0xe220a8397b1dcdaf));
    assert_int_equal(wp_random(&seed), UINT64_C(0x6e789e6aa1b965f4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_value_has_its_limits),
        cmocka_unit_test(a_wrong_description_is_refused_and_changes_nothing),
        cmocka_unit_test(the_limits_follow_the_work),
        cmocka_unit_test(a_default_is_among_the_hosts_methods),
        cmocka_unit_test(the_way_of_writing_is_a_choice_only_if_the_host_speaks_of_it),
        cmocka_unit_test(each_log_has_its_engines_defaults_on_each_system),
        cmocka_unit_test(linux_has_these_defaults),
        cmocka_unit_test(the_odds_are_those_of_three_coins),
        cmocka_unit_test(random_numbers_are_splitmix64),
    };

    return RUN_AS_TAP(tests);
}
