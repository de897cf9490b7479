/* Keeping a test's logs on the disks that record, and noting when each step was acknowledged. */
#include "rig.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define OTHERS CRASH_MOUNT_POINT "/others"
enum { FINISHED = 1, LONGEST_PAUSE_US = 2000 };

struct session {
    const struct crash_rig *rig;
    const struct crash_test *test;
    struct crash_history *history;
    pthread_mutex_t lock;
};

struct writer {
    struct session *session;
    unsigned number;
    struct cut_plan plan;
    uint64_t random;
    pthread_t thread;
    int dir, result;
};

struct cut_plan crash_plan_of(const struct crash_test *test, unsigned writer)
{
    struct cut_plan plan = test->plan;

    plan.run += (uint64_t)writer << 32;
    return plan;
}

const char *crash_directory_of(char *to, unsigned writer)
{
    wp_format(to, WP_NAME_MAX, CRASH_MOUNT_POINT "/writer-%u", writer + 1);
    return to;
}

/* A segment is recycled only once the log has as many as it keeps. */
static uint64_t commits_of(const struct crash_test *test)
{
    uint64_t segments = 1;

    if (test->company->writers > 1 || test->plan.naming == CUT_ROTATE ||
        test->plan.call == CUT_TWO_SYNCS)
        segments = 2;
    /* The second segment syncs the directory, with all the names that have arrived. */
    if (test->company->later_files > 0)
        segments = 2;
    if (test->plan.naming == CUT_RECYCLE)
        segments = test->plan.live_segments + 1;
    return segments * CUT_SEQUENCE_COMMITS;
}

/* Files are stamped by a coarse clock. If each commit changes the stamp, then a sync that
 * needlessly writes it does so every time, and the counts are steady. */
static void wait_for_tick(void)
{
    struct timespec tick = {0, 0};

    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    nanosleep(&tick, NULL);
}

/* Makes COUNT empty files in DIR, whose names begin with PREFIX. */
static int make_other_files(int dir, const char *prefix, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        char path[WP_LINE_MAX];
        int fd;

        WP_SET(path, "%s-%u", prefix, i);
        fd = openat(dir, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd < 0)
            return -errno;
        close(fd);
    }
    return 0;
}

/* Long names make a directory grow soon. */
static int fill_directory(int dir, unsigned batch, unsigned count)
{
    char long_prefix[WP_LINE_MAX];

    WP_SET(long_prefix, "%0120u", batch);
    return make_other_files(dir, long_prefix, count);
}

static int note_step(void *data, const struct cut_step *step)
{
    struct writer *writer = data;
    struct session *session = writer->session;
    struct crash_history *history = session->history;
    const struct crash_company *company = session->test->company;
    char prefix[WP_NAME_MAX];
    unsigned number;
    int result;

    pthread_mutex_lock(&session->lock);
    number = history->count++;
    history->steps[number] =
        (struct crash_step){writer->number, *step, disk_position(session->rig->recording)};
    pthread_mutex_unlock(&session->lock);
    if (step->total == commits_of(session->test))
        return FINISHED;
    if (company->writers > 1 && wp_random_below(&writer->random, 2) == 0)
        usleep(wp_random_below(&writer->random, LONGEST_PAUSE_US));
    if (company->writers == 1 && cut_syncs_data_only(&writer->plan))
        wait_for_tick();
    /* The filesystem may move the log's name to make room for these. */
    result = fill_directory(writer->dir, number + 1, company->later_files);
    if (result < 0)
        return result;
    /* A journal has to carry these along with the commit. */
    WP_SET(prefix, OTHERS "/%u", number);
    return make_other_files(writer->dir, prefix, company->new_files);
}

static void *keep_log(void *data)
{
    struct writer *writer = data;

    /* After these the log's first name goes into a block that is new. */
    writer->result = fill_directory(writer->dir, 0, writer->session->test->company->earlier_files);
    if (writer->result == 0)
        writer->result = cut_keep_log(writer->dir, &writer->plan, note_step, writer);
    return NULL;
}

static int run_writers(struct writer *writers, unsigned count)
{
    unsigned started = 0;
    int result = 0;

    while (result == 0 && started < count) {
        result = -pthread_create(&writers[started].thread, NULL, keep_log, &writers[started]);
        started += result == 0;
    }
    for (unsigned i = 0; i < started; i++) {
        pthread_join(writers[i].thread, NULL);
        if (writers[i].result < 0)
            result = writers[i].result;
    }
    return result;
}

/* Leaves out what led up to a segment's being made, and its first commit, which may have named it.
 */
static struct crash_counts count_requests(const struct disk_recording *recording,
                                          const struct crash_history *history)
{
    struct crash_counts counts = {0, 0, 0, 0};

    for (unsigned i = 1; i < history->count; i++) {
        const struct crash_step *step = &history->steps[i];

        if (step->step.commit <= 1)
            continue;
        counts.commits++;
        for (size_t at = step[-1].position; at < step->position; at++) {
            const struct disk_request *request = &recording->entries[at].request;

            counts.requests++;
            counts.flushes += request->operation == DISK_FLUSH || request->fua;
            counts.bytes += request->size;
        }
    }
    return counts;
}

static int make_directory(struct writer *writer)
{
    char path[WP_NAME_MAX];

    if (mkdir(crash_directory_of(path, writer->number), 0700) < 0)
        return -errno;
    writer->dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return writer->dir < 0 ? -errno : 0;
}

int crash_commit(const struct crash_rig *rig, struct crash_test *test,
                 struct crash_history *history)
{
    struct session session = {rig, test, history, PTHREAD_MUTEX_INITIALIZER};
    struct writer writers[CRASH_MOST_WRITERS] = {{0}};
    unsigned count = 0;
    int result = 0;

    history->count = 0;
    while (result == 0 && count < test->company->writers) {
        struct writer *writer = &writers[count];

        *writer = (struct writer){
            .session = &session, .number = count, .plan = crash_plan_of(test, count)};
        writer->random = writer->plan.run + rig->options->seed;
        result = make_directory(writer);
        count += result == 0;
    }
    if (result == 0 && test->company->new_files > 0 && mkdir(OTHERS, 0700) < 0)
        result = -errno;
    if (result == 0 && syncfs(writers[0].dir) < 0)
        result = -errno;
    /* However slow the processor is, a whole sync must be able to get under way during one write.
     */
    rig->recording->has_slow_writes = test->plan.call == CUT_TWO_SYNCS;
    history->start = disk_position(rig->recording);
    if (result == 0)
        result = run_writers(writers, count);
    for (unsigned i = 0; i < count; i++)
        close(writers[i].dir);
    if (result == 0)
        test->counts = count_requests(rig->recording, history);
    return result;
}
