/* walprobe learn on made-up traces: it must find the log that was put in, however strace prints it,
 * and whatever it makes of a damaged trace must be valid options. */
#include "unit.h"
#include "../../lib/util/random.h"
#include "../../src/learn/learn.h"

enum { SEGMENT = 128 * 1024, SEGMENTS = 4, OTHER_FILES = 600 };
enum how_written { BY_PWRITE, BY_PWRITEV, BY_SEEK_AND_WRITE, BY_SEEK_AND_WRITEV, WAYS_TO_WRITE };

/* A program that keeps a log, and the trace of it so far. */
struct program {
    uint64_t random;
    unsigned bytes, writes, align, sync, space, how_written, style;
    bool recycled, direct;
    char file[WP_NAME_MAX];
    struct wp_text trace;
};

static const char *const syncs[] = {"fdatasync", "fsync", "open_datasync", "open_sync"};
static const char *const spaces[] = {"none", "write_zeros", "posix_fallocate", "sparse"};

static void put_prefix(struct program *program, unsigned pid)
{
    static const char *const times[] = {"", "10:11:12 ", "10:11:12.131415 ", "1700000000.131415 ",
                                        "     0.000012 "};

    if (program->style % 2 == 0)
        wp_put(&program->trace, "%-5u ", pid);
    else
        wp_put(&program->trace, "[pid %5u] ", pid);
    wp_put(&program->trace, "%s", times[program->style % WP_COUNT(times)]);
}

/* One call in four is broken off by another thread's. */
static void put_call(struct program *program, const char *result, const char *format, ...)
    WP_PRINTF(3, 4);
static void put_call(struct program *program, const char *result, const char *format, ...)
{
    unsigned pid = 100 + wp_random_below(&program->random, 3);
    char call[WP_LINE_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(call, sizeof call, format, arguments);
    va_end(arguments);
    put_prefix(program, pid);
    wp_put(&program->trace, "%s", call);
    if (wp_random_below(&program->random, 4) == 0) {
        wp_put(&program->trace, " <unfinished ...>\n");
        put_prefix(program, 99);
        wp_put(&program->trace, "write(3<socket:[7]>, \"ok\", 2) = 2\n");
        put_prefix(program, pid);
        wp_put(&program->trace, "<... %.*s resumed>", (int)strcspn(call, "("), call);
    }
    wp_put(&program->trace, ")   = %s%s\n", result, program->style % 3 == 0 ? " <0.000123>" : "");
}

static void put_write(struct program *program, const char *data, unsigned offset, unsigned size)
{
    const char *file = program->file;
    const char *result = WP_FIXED(size, 0);

    if (program->how_written >= BY_SEEK_AND_WRITE)
        put_call(program, WP_FIXED(offset, 0), "lseek(%s, %u, SEEK_SET", file, offset);
    if (program->how_written == BY_PWRITE)
        put_call(program, result, "pwrite64(%s, \"%s\"..., %u, %u", file, data, size, offset);
    else if (program->how_written == BY_PWRITEV)
        put_call(program, result, "pwritev(%s, [{iov_base=\"%s\"..., iov_len=%u}], 1, %u", file,
                 data, size, offset);
    else if (program->how_written == BY_SEEK_AND_WRITE)
        put_call(program, result, "write(%s, \"%s\"..., %u", file, data, size);
    else
        put_call(program, result, "writev(%s, [{iov_base=\"%s\"..., iov_len=%u}], 1", file, data,
                 size);
}

static void make_segment(struct program *program)
{
    WP_SET(program->file, "3</db/wal/new>");
    put_call(program, program->file,
             "openat(AT_FDCWD</db>, \"wal/new\", O_RDWR|O_CREAT|O_EXCL, 0600");
    for (unsigned offset = 0; program->space == 1 && offset < SEGMENT; offset += SEGMENT / 4)
        put_write(program, "\\0\\0", offset, SEGMENT / 4);
    if (program->space == 2)
        put_call(program, "0", "fallocate(%s, 0, 0, %d", program->file, SEGMENT);
    if (program->space == 3 && program->style % 2 == 0)
        put_call(program, "0", "ftruncate(%s, %d", program->file, SEGMENT);
    else if (program->space == 3)
        put_write(program, "\\0", SEGMENT - 1, 1);
    put_call(program, "0", "fsync(%s", program->file);
}

static void open_segment(struct program *program, unsigned number)
{
    static const char *const flags[] = {"", "", "|O_DSYNC", "|O_SYNC"};

    if (program->recycled && number > 0) {
        put_call(program, "0", "rename(\"wal/%04X\", \"wal/%04X\"", number + 8, number + 9);
    } else {
        make_segment(program);
        put_call(program, "0", "renameat(AT_FDCWD</db>, \"wal/new\", 4</db/wal>, \"%04X\"",
                 number + 9);
    }
    WP_SET(program->file, "3</db/wal/%04X>", number + 9);
    put_call(program, program->file, "open(\"wal/%04X\", O_RDWR%s%s", number + 9,
             flags[program->sync], program->direct ? "|O_DIRECT" : "");
}

static void fill_segment(struct program *program)
{
    unsigned piece = program->bytes / program->writes;

    for (unsigned end = 0; end + program->bytes <= SEGMENT;) {
        for (unsigned i = 0; i < program->writes; i++, end += piece) {
            unsigned start = end - end % program->align;
            unsigned blocks = (end + piece - start + program->align - 1) / program->align;

            put_write(program, "a\\\") = 1, <\\0", start, blocks * program->align);
        }
        if (program->sync < 2)
            put_call(program, "0", "%s(%s", syncs[program->sync], program->file);
    }
}

/* More files and names than learn has room for, each synced once. */
static void write_other_files(struct program *program)
{
    for (unsigned i = 0; i < OTHER_FILES; i++) {
        WP_SET(program->file, "5</db/%u/table>", i);
        put_write(program, "row", 0, 100);
        put_call(program, "0", "fsync(%s", program->file);
    }
}

static char *trace_of(struct program *program, uint64_t seed, unsigned segments)
{
    static const unsigned alignments[] = {1, 1, 512, 4096, 8192};
    uint64_t *random = &program->random;
    char *text;

    *program = (struct program){.random = seed};
    program->align = alignments[wp_random_below(random, WP_COUNT(alignments))];
    program->sync = wp_random_below(random, WP_COUNT(syncs));
    program->writes = program->sync < 2 && program->align == 1 ? 1 + wp_random_below(random, 5) : 1;
    program->bytes = program->writes * (701 + 2 * wp_random_below(random, 1000));
    program->space = wp_random_below(random, WP_COUNT(spaces));
    program->how_written = wp_random_below(random, WAYS_TO_WRITE);
    program->style = wp_random_below(random, 30);
    program->recycled = wp_random_below(random, 2) == 0;
    program->direct = program->align > 1 && wp_random_below(random, 2) == 0;
    for (unsigned i = 0; i < segments; i++) {
        open_segment(program, i);
        fill_segment(program);
        if (i == 2 && seed % 8 == 0)
            write_other_files(program);
    }
    assert_int_equal(wp_text_finish(&program->trace, &text), 0);
    return text;
}

/* The options, or NULL if the trace is refused. */
static char *learnt_from(char *trace, size_t size)
{
    struct learn_logs *logs = calloc(1, sizeof *logs);
    FILE *file = fmemopen(trace, size, "r");
    struct learn_survey survey = {0};
    char error[WP_LINE_MAX];
    struct wp_text out = {0};
    char *words = NULL;

    assert_non_null(logs);
    assert_non_null(file);
    assert_int_equal(learn_read(&file, 1, logs, &survey), 0);
    if (learn_is_credible(logs, &survey, error)) {
        learn_put_words(&out, logs);
        assert_int_equal(wp_text_finish(&out, &words), 0);
    }
    fclose(file);
    free(logs);
    return words;
}

/* Of the list that follows "--commits=". */
static void read_means(const char *words, double *bytes, double *writes)
{
    double total = 0;

    *bytes = *writes = 0;
    for (char *at = strchr(words, '='); *at != ' ';) {
        double size = strtod(at + 1, &at);
        double count;
        double weight;

        if (*at == 'k') {
            size *= 1024;
            at++;
        }
        count = *at == 'x' ? strtod(at + 1, &at) : 1;
        weight = *at == ':' ? strtod(at + 1, &at) : 1;
        *bytes += size * weight;
        *writes += count * weight;
        total += weight;
    }
    *bytes /= total;
    *writes /= total;
}

static void the_log_that_was_put_in_is_found(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        struct program program;
        char *trace = trace_of(&program, seed, SEGMENTS);
        char *words = learnt_from(trace, strlen(trace));
        char rest[WP_LINE_MAX];
        double bytes;
        double writes;

        assert_non_null(words);
        read_means(words, &bytes, &writes);
        assert_in_range(bytes, 0.93 * program.bytes, 1.07 * program.bytes);
        assert_float_equal(writes, program.writes, 0.01);
        WP_SET(rest, " --align=%u%s%s%s --default-sync-method=%s --default-prealloc-method=%s",
               program.align < 1024 ? program.align : program.align / 1024,
               program.align < 1024 ? "" : "k", program.recycled ? " --recycled" : "",
               program.direct ? " --direct" : "", syncs[program.sync], spaces[program.space]);
        if (program.space != 0)
            WP_ADD(rest, " --segment-size=128k\n");
        assert_contains(words, rest);
        free(words);
        free(trace);
    }
}

static void assert_valid_options(const char *words)
{
    struct wp_settings settings;
    char word[WP_LINE_MAX];

    settings = (struct wp_settings)WP_USUAL_SETTINGS;
    while (wp_next_field(&words, ' ', word, sizeof word)) {
        const char *value = word + strlen("--");
        char name[WP_NAME_MAX];
        char error[WP_LINE_MAX];

        word[strcspn(word, "\n")] = '\0';
        wp_next_field(&value, '=', name, sizeof name);
        if (wp_settings_set(&settings, name, value, error) < 0)
            fail_msg("%s", error);
    }
}

static void a_damaged_trace_is_refused_or_gives_valid_options(void **state)
{
    static const char *const pieces[] = {"\n",          "\"",
                                         "\\",          "<",
                                         ">",           "(",
                                         ") = ",        ", ",
                                         "/",           "0",
                                         "-1",          "\\x",
                                         "99999999999", "18446744073709551615",
                                         "<... ",       " <unfinished ...>\n",
                                         "[pid ",       "\377"};
    enum { TRIALS = 1000 };
    unsigned accepted = 0;

    (void)state;
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        struct program program;
        char *trace = trace_of(&program, seed, 1);
        unsigned size =
            32 + wp_random_below(&program.random, WP_MIN((unsigned)strlen(trace) - 32, 8000));
        char *words;

        for (unsigned left = wp_random_below(&program.random, 80); left > 0; left--) {
            const char *piece = pieces[wp_random_below(&program.random, WP_COUNT(pieces))];

            for (char *to = trace + wp_random_below(&program.random, size - 24); *piece != '\0';)
                *to++ = *piece++;
        }
        if ((words = learnt_from(trace, size)) != NULL) {
            assert_valid_options(words);
            accepted++;
        }
        free(words);
        free(trace);
    }
    assert_in_range(accepted, TRIALS / 4, TRIALS - TRIALS / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_log_that_was_put_in_is_found),
        cmocka_unit_test(a_damaged_trace_is_refused_or_gives_valid_options),
    };

    return RUN_AS_TAP(tests);
}
