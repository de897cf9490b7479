/* Choosing the cuts of a test, and judging what each leaves. */
#include "rig.h"

#include <inttypes.h>
#include <unistd.h>

#define COMES_BACK "Linux's custom: a filesystem can be mounted and read after a power cut"

struct trial {
    const struct crash_rig *rig;
    struct crash_test *test;
    const struct crash_history *history;
    struct disk_cut cut;
};

static const char *promise_of(const struct cut_plan *plan, const struct cut_fault *fault)
{
    if (fault->is_of_name && plan->naming == CUT_CREATE_FSYNC)
        return "Linux's custom: fsync of a new file keeps its name";
    if (fault->is_of_name && plan->naming == CUT_RENAME_FSYNC)
        return "Linux's custom: fsync of a renamed file keeps its new name";
    if (fault->is_of_name && plan->naming == CUT_ROTATE)
        return "Linux's custom: fsync of a new file keeps its name, and the file that had it "
               "before";
    if (fault->is_of_name)
        return "Linux's custom: fsync of a directory keeps the names in it";
    if (fault->is_of_space && plan->space == CUT_RESERVED_BY_FLAG)
        return "Linux's custom: O_SYNC and O_DSYNC cover fallocate";
    if (fault->is_of_space)
        return "Linux's custom: a sync keeps the space that was reserved";
    if (plan->call == CUT_PWRITEV2 || cut_is_queued(plan))
        return "POSIX's, as Linux extends it to this call: synced data can be read back";
    return "POSIX's: synced data can be read back";
}

static enum crash_outcome fail_to_come_back(struct crash_test *test, const char *what, int error)
{
    test->promise = COMES_BACK;
    WP_SET(test->found, "%s: %s", what, wp_error_text(error));
    return error == -ENOMEM || error == -EBUSY ? CRASH_CANNOT_TELL : CRASH_FAILED;
}

static int examine(const struct trial *trial, unsigned writer, struct cut_findings *findings)
{
    static struct cut_receipts receipts;
    const struct crash_history *history = trial->history;
    char path[WP_NAME_MAX];
    int dir = open(crash_directory_of(path, writer), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int result;

    if (dir < 0 && errno != ENOENT)
        return -errno;
    receipts.plan = crash_plan_of(trial->test, writer);
    receipts.last = (struct cut_step){0, 0, 0, 0};
    for (unsigned i = 0; i < history->count && history->steps[i].position <= trial->cut.position;
         i++)
        if (history->steps[i].writer == writer)
            receipts.last = history->steps[i].step;
    result = cut_examine_log(dir, &receipts, findings);
    if (dir >= 0)
        close(dir);
    return result;
}

static enum crash_outcome judge_writer(const struct trial *trial, unsigned writer)
{
    struct crash_test *test = trial->test;
    struct cut_findings findings = {0};
    int result = examine(trial, writer, &findings);

    if (result < 0)
        return fail_to_come_back(test, "files that cannot be read", result);
    if (cut_found_fault(&findings)) {
        test->promise = promise_of(&test->plan, &findings.first_fault);
        WP_SET(test->acknowledged, "%s", findings.first_fault.acknowledged);
        if (test->company->writers > 1)
            WP_ADD(test->acknowledged, ", to writer %u", writer + 1);
        WP_SET(test->found, "%s", findings.first_fault.found);
        return CRASH_FAILED;
    }
    /* The control: a writer makes one commit at a time. */
    if (findings.unreceipted > 1) {
        WP_SET(test->found, "the cut left commits that had not yet been made, so it was no cut");
        return CRASH_CANNOT_TELL;
    }
    return CRASH_PASSED;
}

static enum crash_outcome mount_and_judge(const struct trial *trial)
{
    enum crash_outcome outcome = CRASH_PASSED;
    int result;

    crash_enter_stage(trial->rig, "mounting after the cut");
    result = crash_mount(trial->rig, CRASH_REPLAYING);
    if (result < 0)
        return fail_to_come_back(trial->test, "a filesystem that does not mount", result);
    crash_enter_stage(trial->rig, "reading after the cut");
    for (unsigned writer = 0; outcome == CRASH_PASSED && writer < trial->test->company->writers;
         writer++)
        outcome = judge_writer(trial, writer);
    crash_enter_stage(trial->rig, "unmounting after the cut");
    result = crash_unmount();
    if (result < 0)
        return fail_to_come_back(trial->test, "a filesystem that cannot be unmounted", result);
    return outcome;
}

static void describe_cut(const struct trial *trial)
{
    struct crash_test *test = trial->test;
    uint64_t commits = 0;

    for (unsigned i = 0; i < trial->history->count; i++) {
        const struct crash_step *step = &trial->history->steps[i];

        commits += step->position <= trial->cut.position && step->step.commit > 0;
    }
    WP_SET(test->cut, "after request %zu, with %s", trial->cut.position,
           trial->cut.seed == 0 ? "the disk's cache lost"
                                : "a random part of the disk's cache kept");
    WP_SET(test->acknowledged, "%" PRIu64 " commit%s", commits, wp_plural(commits));
}

/* Puts what the cut left on the disks. */
static bool replay(const struct trial *trial)
{
    int result;

    describe_cut(trial);
    trial->rig->recording->cut = trial->cut;
    result = crash_restore_images(trial->rig);
    if (result < 0)
        WP_SET(trial->test->found, "cannot replay a cut: %s", wp_error_text(result));
    return result == 0;
}

static enum crash_outcome repair_and_judge(const struct trial *trial)
{
    int status;

    crash_enter_stage(trial->rig, "running fsck after the cut");
    if (!replay(trial))
        return CRASH_CANNOT_TELL;
    status = crash_repair(trial->rig);
    if (status < 0) {
        WP_SET(trial->test->found, "cannot run fsck: %s", wp_error_text(status));
        return CRASH_CANNOT_TELL;
    }
    return mount_and_judge(trial);
}

/* A filesystem with no journal promises nothing until fsck has run. That is slow, so it runs only
 * where something is wrong without it, and after the last commit, in case it discards any. */
static enum crash_outcome try_cut(const struct trial *trial)
{
    const struct crash_history *history = trial->history;
    bool needs_fsck = trial->rig->run->filesystem->fsck != NULL;
    enum crash_outcome outcome;

    trial->test->cuts++;
    if (needs_fsck && trial->cut.position == history->steps[history->count - 1].position)
        return repair_and_judge(trial);
    if (!replay(trial))
        return CRASH_CANNOT_TELL;
    outcome = mount_and_judge(trial);
    return outcome == CRASH_FAILED && needs_fsck ? repair_and_judge(trial) : outcome;
}

static bool is_barrier(const struct disk_request *request)
{
    return request->operation == DISK_FLUSH || request->fua;
}

/* A segment that is named after its first commit has many syncs before anything is acknowledged.
 * The filesystem must come back from each. */
static enum crash_outcome cut_while_naming(struct trial *trial)
{
    const struct crash_history *history = trial->history;
    enum crash_outcome outcome = CRASH_PASSED;

    if (history->steps[0].step.commit == 0)
        return outcome;
    for (size_t done = history->start + 1;
         outcome == CRASH_PASSED && done < history->steps[0].position; done++) {
        trial->cut = (struct disk_cut){done, 0};
        if (is_barrier(&trial->rig->recording->entries[done - 1].request))
            outcome = try_cut(trial);
    }
    return outcome;
}

/* The cache holds the most just before a flush, or a write with FUA that may pass it. Picks one
 * such moment from FROM to TO at which a write is cached; 0 if there is none. */
static size_t pick_full_cache(const struct disk_recording *recording, size_t from, size_t to,
                              uint64_t *random)
{
    bool is_cached[CRASH_MOST_DISKS] = {false, false};
    unsigned candidates = 0;
    size_t picked = 0;

    for (size_t at = 0; at <= to; at++) {
        const struct disk_entry *next = at < to ? &recording->entries[at] : NULL;
        bool is_fullest = next == NULL || is_barrier(&next->request);

        if (at >= from && is_fullest && (is_cached[0] || is_cached[1]) &&
            wp_random_below(random, ++candidates) == 0)
            picked = at;
        if (next != NULL && !next->request.fua)
            is_cached[next->disk] = next->request.operation == DISK_WRITE;
    }
    return picked;
}

/* Each step gets two cuts: one as it is acknowledged, with the cache lost, and one on the way to
 * the next, with a part of the cache kept. */
void crash_cut(const struct crash_rig *rig, struct crash_test *test,
               const struct crash_history *history)
{
    struct trial trial = {.rig = rig, .test = test, .history = history};
    uint64_t random = test->plan.run + rig->options->seed;
    enum crash_outcome outcome = cut_while_naming(&trial);

    for (unsigned i = 0; outcome == CRASH_PASSED && i < history->count; i++) {
        size_t position = history->steps[i].position;
        size_t next = i + 1 < history->count ? history->steps[i + 1].position : position;

        if (next == position && i + 1 < history->count)
            continue;
        trial.cut = (struct disk_cut){position, 0};
        outcome = try_cut(&trial);
        trial.cut.position = pick_full_cache(rig->recording, position, next, &random);
        trial.cut.seed = wp_random(&random) | 1;
        if (outcome == CRASH_PASSED && trial.cut.position > 0)
            outcome = try_cut(&trial);
    }
    test->outcome = outcome;
}
