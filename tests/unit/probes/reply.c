/* A host's probe and the command answer alike: probes/reply.c and site.c against lib/format. */
#include "../model/sim.h"
#include "../../../lib/format/formats.h"
#include "../../../probes/answers.h"

enum { TEXT_MAX = 1 << 16, MOST_LINES = 64 };

static int usual_output;

/* Runs the core with no watcher, and puts what PRINT prints of that in TO. */
static void ask_probe(const struct sim *sim, void (*print)(const struct wp_run *run), char *to)
{
    struct wp_request request = {sim->settings, .directory = SIM_DIRECTORY};
    struct wp_run *run = calloc(1, sizeof *run);
    FILE *printed = tmpfile();
    char error[WP_LINE_MAX];

    assert_non_null(run);
    assert_int_equal(wp_settings_complete(&request.settings, error), 0);
    wp_prepare_run(run, &request);
    wp_run(run);
    assert_non_null(printed);
    fflush(stdout);
    dup2(fileno(printed), STDOUT_FILENO);
    print(run);
    fflush(stdout);
    dup2(usual_output, STDOUT_FILENO);
    assert_int_equal(fseek(printed, 0, SEEK_SET), 0);
    to[fread(to, 1, TEXT_MAX - 1, printed)] = '\0';
    fclose(printed);
    free(run);
}

static int compare_lines(const void *one, const void *other)
{
    return strcmp(one, other);
}

/* Keeps what a build acts on, in sorted lines. The two put their reasons in different words. */
static void keep_answers(char *text)
{
    static char lines[MOST_LINES][WP_LINE_MAX];
    size_t count = 0;

    for (char *rest = text, *line; (line = strsep(&rest, "\n")) != NULL;) {
        char *reason = strstr(line, " default ");

        if (wp_starts_with(line, "departs "))
            *strchr(line + strlen("departs "), ' ') = '\0';
        else if (wp_starts_with(line, "answer ") && reason != NULL)
            reason[strlen(" default")] = '\0';
        else if (!wp_starts_with(line, "answer ") && line[0] != ':' && !wp_is_same(line, "end"))
            continue;
        assert_true(count < MOST_LINES);
        wp_format(lines[count++], WP_LINE_MAX, "%.*s",
                  (int)strlen(line) - (line[strlen(line) - 1] == ' '), line);
    }
    qsort(lines, count, sizeof lines[0], compare_lines);
    text[0] = '\0';
    for (size_t i = 0; i < count; i++)
        wp_append(text, TEXT_MAX, "%s\n", lines[i]);
}

static char reply[TEXT_MAX];

static void assert_same(struct sim *sim, void (*print)(const struct wp_run *run), wp_writer *write)
{
    static char ours[TEXT_MAX];
    static char theirs[TEXT_MAX];
    struct wp_text out = {0};

    ask_probe(sim, print, ours);
    WP_SET(reply, "%s", ours);
    write(&out, &sim->report, NULL);
    WP_SET(theirs, "%s", out.data);
    free(out.data);
    keep_answers(ours);
    keep_answers(theirs);
    assert_string_equal(ours, theirs);
}

/* Leaves the probe's reply, which must have that PART. */
static void assert_both_answer(struct sim *sim, const char *part)
{
    if (wp_can_advise(sim_run(sim)))
        assert_same(sim, wp_print_site, wp_write_site);
    assert_same(sim, wp_print_reply, wp_write_configure);
    assert_contains(reply, part);
    assert_int_equal(strstr(reply, "\nwarning ") != NULL, sim->report.warnings.count > 0);
}

static void on_an_honest_disk(void **state)
{
    struct sim *sim = *state;

    assert_both_answer(sim, "answer verdict_fdatasync real measured flush seen\n");
    assert_contains(reply, "answer extend_method posix_fallocate measured");
    assert_contains(reply, "log mixed, fdatasync write_zeros buffered, in microseconds: 8");
    sim_put(SIM_DISK "/queue/write_cache", "write through");
    sim_put(SIM_DISK "/cache_type", "write through");
    sim_put(SIM_DISK "/device/features", "0000000001");
    assert_both_answer(sim, "answer verdict_fdatasync real measured flush not_needed\n");
}

static void where_a_method_wins(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 200 * WP_MICROSECOND;
    sim->call_delay = 30 * WP_MILLISECOND;
    assert_both_answer(sim, "answer fast_open_datasync yes measured\n");
    assert_contains(reply, "departs sync_method ext4\n");
    sim_option(sim, "sync-methods", "fdatasync,open_sync");
    assert_both_answer(sim, "answer fast_open_datasync no measured\n");
    sim_option(sim, "sync-methods", "open_datasync,open_sync");
    assert_both_answer(sim, "answer fast_open_datasync no measured\n");
    sim->settings = WP_USUAL_SETTINGS;
    sim->call_delay = 0;
    sim->flush_time = 20 * WP_MICROSECOND;
    sim->unwritten_is_free = true;
    assert_both_answer(sim, "answer fast_posix_fallocate yes measured\n");
}

static void where_a_pair_wins(void **state)
{
    struct sim *sim = *state;

    sim->fua_time = sim->flush_time / 2;
    sim_put(SIM_DISK "/queue/fua", "1");
    sim_option(sim, "log", "postgresql");
    assert_both_answer(sim, "answer write_method direct measured");
}

static void where_something_is_unsound(void **state)
{
    struct sim *sim = *state;

    sim->allocation = SIM_LIBC_WRITES;
    assert_both_answer(sim, "departs extend_method ext4\n");
    sim->calls = SIM_IDLE;
    assert_both_answer(sim, "answer fast_open_datasync no measured\n");
    assert_contains(reply, "warning fdatasync is fake here (ext4): it returns with the data");
    assert_contains(reply, "The sync method is open_datasync.");
    sim->calls = SIM_HONEST;
    sim->flags = SIM_IDLE;
    assert_both_answer(sim, "answer verdict_open_sync fake measured\n");
    sim_option(sim, "sync-method", "open_sync");
    assert_both_answer(sim, "warning open_sync is fake here");
}

static int fail_fsync(struct sim *sim, const struct sim_call *call)
{
    int error = *(int *)sim->hook_data;

    /* A refusal is that of directories alone. */
    if (error == EINVAL && (call->flags & O_DIRECTORY) == 0)
        return 0;
    return wp_is_same(call->name, "fsync") ? error : 0;
}

static void where_a_call_fails(void **state)
{
    struct sim *sim = *state;
    int error = EIO;

    sim->hook = fail_fsync;
    sim->hook_data = &error;
    assert_both_answer(sim, "warning fsync is unverified here (ext4): it fails: Input/output");
    error = EINVAL;
    assert_both_answer(sim, "warning directory_sync is unsupported here");
}

static void where_nothing_can_be_confirmed(void **state)
{
    struct sim *sim = *state;

    sim_mount("nfs4", "rw,soft");
    assert_both_answer(sim, "answer sync_method fdatasync default the sync method was not");
    assert_contains(reply, "warning the filesystem is mounted soft");
    sim_mount("ext4", "rw");
    sim->avail = WP_MIB;
    assert_both_answer(sim, "could not be tested: No space left");
}

static void with_every_kind_of_option(void **state)
{
    static const char *const options[][2] = {{"no-timing", "yes"},
                                             {"block-size", "4k"},
                                             {"segment-size", "1M"},
                                             {"workload", "commit"},
                                             {"direct", "yes"},
                                             {"background", "auto"},
                                             {"background", "3M"},
                                             {"commits", "1k:3,9kx2"},
                                             {"recycled", "yes"},
                                             {"prealloc-method", "none"},
                                             {"log", "innodb"},
                                             {"default-extend-method", "write_zeros"},
                                             {"write-method", "buffered"},
                                             {"workload", "mixed"}};
    struct sim *sim = *state;

    for (size_t i = 0; i < WP_COUNT(options); i++) {
        sim_option(sim, options[i][0], options[i][1]);
        assert_both_answer(sim, "\nend\n");
    }
}

static void no_text_of_the_machines_begins_a_line(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim_mount("ext4", "rw,x\\012answer");
    assert_both_answer(sim, "mounted rw,x?answer\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(on_an_honest_disk),         SIM_TEST(where_a_method_wins),
        SIM_TEST(where_a_pair_wins),         SIM_TEST(where_something_is_unsound),
        SIM_TEST(where_a_call_fails),        SIM_TEST(where_nothing_can_be_confirmed),
        SIM_TEST(with_every_kind_of_option), SIM_TEST(no_text_of_the_machines_begins_a_line),
    };

    usual_output = dup(STDOUT_FILENO);
    return RUN_AS_TAP(tests);
}
