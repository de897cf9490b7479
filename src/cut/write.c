/* Keeping a log as a host would, and telling a witness of each step that was acknowledged. It makes
 * no sync but those of its commits, and of its segments' names and space. */
#include "calls.h"
#include "space.h"

#include <time.h>
#include <unistd.h>

struct log_keeper {
    const struct cut_plan *plan;
    int dir;
    struct cut_file file;
    char name[WP_NAME_MAX]; /* of the segment */
    char *buffer;           /* of a segment's size */
    struct cut_step step;
    uint64_t start_ms;
    cut_witness *witness;
    void *witness_data;
};

static uint64_t now_ms(void)
{
    struct timespec now = {0, 0};

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static int acknowledge(struct log_keeper *keeper)
{
    keeper->step.milliseconds = now_ms() - keeper->start_ms;
    return keeper->witness(keeper->witness_data, &keeper->step);
}

/* Such a segment gets its name after its first commit. */
static bool begins_as_draft(const struct cut_plan *plan)
{
    return plan->naming == CUT_RENAME || plan->naming == CUT_RENAME_FSYNC ||
           plan->naming == CUT_LINK;
}

/* Nothing of such a segment is acknowledged before its first commit. */
static bool is_named_late(const struct cut_plan *plan)
{
    return begins_as_draft(plan) || plan->naming == CUT_CREATE_FSYNC;
}

/* The oldest segment goes only once the new one has its name, so the newest name on the disk says
 * which others must be there. */
static int retire_oldest(const struct log_keeper *keeper)
{
    uint64_t newest = keeper->step.segment;
    char oldest[WP_NAME_MAX];

    if (newest <= keeper->plan->live_segments)
        return 0;
    cut_segment_name(oldest, newest - keeper->plan->live_segments);
    return unlinkat(keeper->dir, oldest, 0) < 0 ? -errno : 0;
}

static int recycle_oldest(struct log_keeper *keeper)
{
    char oldest[WP_NAME_MAX];
    int result;

    cut_segment_name(oldest, keeper->step.segment - keeper->plan->live_segments);
    if (renameat(keeper->dir, oldest, keeper->dir, keeper->name) < 0)
        return -errno;
    result = cut_sync_directory(keeper->dir, ".");
    return result < 0 ? result : cut_open_file(&keeper->file, keeper->dir, keeper->name, 0);
}

static int create_by_library(struct log_keeper *keeper)
{
    const struct cut_plan *plan = keeper->plan;
    int result = walprobe_segment_create_at(keeper->dir, keeper->name, plan->segment_size, 0644,
                                            plan->prealloc);

    return result < 0 ? result : cut_open_file(&keeper->file, keeper->dir, keeper->name, 0);
}

static int sync_filesystem(int fd)
{
#ifdef __linux__
    return syncfs(fd) < 0 ? -errno : 0;
#else
    (void)fd;
    return -ENOSYS;
#endif
}

static int sync_space(const struct log_keeper *keeper)
{
    const struct cut_plan *plan = keeper->plan;

    if (plan->space == CUT_RESERVED_BY_FLAG)
        return 0;
    if (plan->naming == CUT_CREATE_FSYNC || !cut_syncs_data_only(plan))
        return cut_sync_fully(keeper->file.fd);
    return walprobe_sync(keeper->file.fd, WALPROBE_SYNC_FDATASYNC);
}

/* The name is synced before the space is made, so that its sync cannot carry the space too. */
static int create_in_place(struct log_keeper *keeper)
{
    const struct cut_plan *plan = keeper->plan;
    const char *name = begins_as_draft(plan) ? CUT_DRAFT_FILE : keeper->name;
    int result = cut_open_file(&keeper->file, keeper->dir, name, O_CREAT | O_EXCL);

    if (result == 0 && !is_named_late(plan)) {
        result = cut_sync_fully(keeper->file.fd);
        if (result == 0)
            result = cut_sync_directory(keeper->dir, ".");
    }
    if (result == 0)
        result = cut_make_space(keeper->file.fd, plan, keeper->buffer);
    return result < 0 ? result : sync_space(keeper);
}

static int name_late(const struct log_keeper *keeper)
{
    enum cut_naming naming = keeper->plan->naming;
    int dir = keeper->dir;
    int result = 0;

    if (naming == CUT_LINK)
        result = linkat(dir, CUT_DRAFT_FILE, dir, keeper->name, 0);
    else if (begins_as_draft(keeper->plan))
        result = renameat(dir, CUT_DRAFT_FILE, dir, keeper->name);
    if (result < 0)
        return -errno;
    if (naming == CUT_CREATE_FSYNC || naming == CUT_RENAME_FSYNC)
        result = cut_sync_fully(keeper->file.fd);
    else
        result = cut_sync_directory(dir, ".");
    if (result == 0 && naming == CUT_LINK && unlinkat(dir, CUT_DRAFT_FILE, 0) < 0)
        return -errno;
    return result < 0 ? result : retire_oldest(keeper);
}

/* The full segment gets its number. After the syncfs, only the next draft's sync records that. */
static int number_draft(const struct log_keeper *keeper, uint64_t segment)
{
    char name[WP_NAME_MAX];
    int result = sync_filesystem(keeper->dir);

    if (result < 0)
        return result;
    cut_segment_name(name, segment);
    return renameat(keeper->dir, CUT_DRAFT_FILE, keeper->dir, name) < 0 ? -errno : 0;
}

/* Only crash-test rotates, and it ends before any segment is due to go. */
static int rotate(struct log_keeper *keeper)
{
    uint64_t full = keeper->step.segment - 1;
    int result = full > 0 ? number_draft(keeper, full) : 0;

    if (result == 0)
        result = cut_open_file(&keeper->file, keeper->dir, CUT_DRAFT_FILE, O_CREAT | O_EXCL);
    if (result == 0)
        result = cut_make_space(keeper->file.fd, keeper->plan, keeper->buffer);
    return result < 0 ? result : cut_sync_fully(keeper->file.fd);
}

static int make_segment(struct log_keeper *keeper)
{
    const struct cut_plan *plan = keeper->plan;
    int result;

    if (cut_is_recycled(plan, keeper->step.segment))
        return recycle_oldest(keeper);
    if (plan->naming == CUT_ROTATE)
        return rotate(keeper);
    result = cut_is_sequence(plan) ? create_in_place(keeper) : create_by_library(keeper);
    if (result < 0 || is_named_late(plan))
        return result;
    return retire_oldest(keeper);
}

static int begin_segment(struct log_keeper *keeper)
{
    int result;

    keeper->step.segment++;
    keeper->step.commit = 0;
    cut_segment_name(keeper->name, keeper->step.segment);
    memset(keeper->buffer, 0, (size_t)keeper->plan->segment_size);
    result = make_segment(keeper);
    if (result < 0 || is_named_late(keeper->plan))
        return result;
    return acknowledge(keeper);
}

/* Each write is padded at both ends, so it takes in what older commits put in its first block. */
static int write_commit(struct log_keeper *keeper, const struct cut_commit *commit)
{
    uint64_t align = keeper->plan->align;
    uint64_t at = commit->from;
    int result = cut_reserve_ahead(keeper->file.fd, keeper->plan, commit);

    if (result == 0)
        result = cut_begin_commit(&keeper->file, commit);
    for (unsigned i = 1; result == 0 && i <= commit->writes; i++) {
        uint64_t end = cut_write_start(commit, i);
        uint64_t first = at - at % align;

        cut_fill(keeper->plan, keeper->step.segment, keeper->buffer, at, end);
        result = cut_write_file(&keeper->file, keeper->buffer + first,
                                (size_t)((end + align - 1) / align * align - first), first);
        at = end;
    }
    return result < 0 ? result : cut_sync_file(&keeper->file, commit);
}

static int commit_once(struct log_keeper *keeper, const struct cut_commit *commit)
{
    int result = write_commit(keeper, commit);

    if (result == 0 && commit->number == 1 && is_named_late(keeper->plan))
        result = name_late(keeper);
    if (result == 0 && commit->number == 1 && keeper->plan->naming == CUT_SYNCFS)
        result = sync_filesystem(keeper->file.fd);
    if (result < 0)
        return result;
    keeper->step.commit = commit->number;
    keeper->step.total++;
    return acknowledge(keeper);
}

int cut_keep_log(int dir, const struct cut_plan *plan, cut_witness *witness, void *data)
{
    struct log_keeper keeper = {
        .plan = plan, .dir = dir, .start_ms = now_ms(), .witness = witness, .witness_data = data};
    void *buffer = NULL;
    int result = cut_begin_calls(&keeper.file, plan);

    if (result == 0)
        result = -posix_memalign(&buffer, CUT_PAGE_BYTES, (size_t)plan->segment_size);
    keeper.buffer = buffer;
    while (result == 0) {
        struct cut_commit commit = {0};

        result = begin_segment(&keeper);
        while (result == 0 && cut_next_commit(plan, keeper.step.segment, &commit))
            result = commit_once(&keeper, &commit);
    }
    cut_end_calls(&keeper.file);
    free(buffer);
    return result;
}
