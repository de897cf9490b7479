/* Comparing what the disk kept with what the receipts acknowledge. Nothing is written. */
#include "cut.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* A recycled file may still hold bytes from so many of its earlier uses. */
enum { EARLIER_USES = 4 };

struct examination {
    const struct cut_receipts *receipts;
    const struct cut_plan *plan;
    struct cut_findings *findings;
    int dir;
    uint64_t first_lost; /* how many commits were checked before it */
    uint64_t segment;
    char name[WP_NAME_MAX];
    struct stat status;             /* of that segment; zeroed if it is missing */
    unsigned char *bytes;           /* of that segment; zeros past its end */
    unsigned char *right, *earlier; /* room for what it should hold, and for what it once held */
};

/* The bytes of a range, counted by what they are. */
struct range {
    uint64_t right, earlier, foreign;
};

static bool was_there_before(const struct examination *exam, uint64_t at)
{
    uint64_t segment = exam->segment;

    for (int i = 0; i < EARLIER_USES && cut_is_recycled(exam->plan, segment); i++) {
        segment -= exam->plan->live_segments;
        cut_fill(exam->plan, segment, exam->earlier, at, at + 1);
        if (exam->bytes[at] == exam->earlier[at])
            return true;
    }
    return false;
}

static bool is_all_zeros(const unsigned char *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static struct range read_range(const struct examination *exam, uint64_t from, uint64_t to)
{
    struct range range = {0, 0, 0};
    size_t size = (size_t)(to - from);

    if (is_all_zeros(exam->bytes + from, size))
        return (struct range){.earlier = size};
    cut_fill(exam->plan, exam->segment, exam->right, from, to);
    if (memcmp(exam->bytes + from, exam->right + from, size) == 0)
        return (struct range){.right = size};
    for (uint64_t at = from; at < to; at++) {
        if (exam->bytes[at] == exam->right[at])
            range.right++;
        else if (exam->bytes[at] == 0 || was_there_before(exam, at))
            range.earlier++;
        else
            range.foreign++;
    }
    return range;
}

/* The page cache writes whole pages, however little a commit changes. */
static uint64_t block_of_writes(const struct cut_plan *plan)
{
    return plan->write == WALPROBE_WRITE_DIRECT ? plan->align : WP_MAX(plan->align, CUT_PAGE_BYTES);
}

/* From the first commit that was lost, or the next whose receipt arrived, to the last receipt. */
static uint64_t age_of_loss(const struct examination *exam)
{
    const struct cut_step *last = &exam->receipts->last;
    uint64_t later = exam->findings->checked - exam->first_lost;

    for (uint64_t total = last->total - WP_MIN(later, last->total) + 1; total <= last->total;
         total++) {
        const struct cut_time *time = &exam->receipts->times[total % CUT_TIMED_STEPS];

        if (time->total == total && time->milliseconds <= last->milliseconds)
            return last->milliseconds - time->milliseconds;
    }
    return 0;
}

static void examine_commit(struct examination *exam, const struct cut_commit *commit)
{
    struct range range = read_range(exam, commit->from, commit->to);
    uint64_t shared = commit->to - commit->to % block_of_writes(exam->plan);
    struct cut_fault *fault = &exam->findings->first_fault;
    bool is_first = !cut_found_fault(exam->findings);

    if (is_first && range.earlier + range.foreign > 0) {
        WP_SET(fault->acknowledged, "commit %u of %s, %" PRIu64 " bytes at offset %" PRIu64,
               commit->number, exam->name, commit->to - commit->from, commit->from);
        WP_SET(fault->found, "%" PRIu64 " of those bytes, in a file of %" PRIu64 " bytes",
               range.right, (uint64_t)exam->status.st_size);
    }
    if (range.foreign > 0) {
        exam->findings->damaged++;
        exam->findings->damaged_later +=
            read_range(exam, commit->from, WP_MAX(shared, commit->from)).foreign == 0;
    } else if (range.earlier > 0) {
        if (exam->findings->lost == 0)
            exam->first_lost = exam->findings->checked;
        exam->findings->lost++;
    }
    exam->findings->checked++;
}

/* COMMIT is the last that was acknowledged. */
static void examine_space(const struct examination *exam, const struct cut_commit *commit)
{
    uint64_t due_size = cut_grows_by_commits(exam->plan) ? 0 : exam->plan->segment_size;
    uint64_t due_space = cut_reserved_bytes(exam->plan, commit);
    uint64_t size = (uint64_t)exam->status.st_size;
    uint64_t space = (uint64_t)exam->status.st_blocks * CUT_SECTOR_BYTES;
    struct cut_fault *fault = &exam->findings->first_fault;
    bool is_first = !cut_found_fault(exam->findings);

    if (exam->status.st_mode == 0 || (size >= due_size && space >= due_space))
        return;
    exam->findings->shrunk++;
    if (!is_first)
        return;
    fault->is_of_space = due_space > 0;
    if (size < due_size) {
        WP_SET(fault->acknowledged, "a size of %" PRIu64 " bytes for %s", due_size, exam->name);
        WP_SET(fault->found, "a size of %" PRIu64 " bytes", size);
    } else {
        WP_SET(fault->acknowledged, "%" PRIu64 " bytes reserved for %s", due_space, exam->name);
        WP_SET(fault->found, "%" PRIu64 " bytes of space", space);
    }
}

static void examine_zeros(const struct examination *exam, uint64_t from)
{
    uint64_t stale = read_range(exam, from, exam->plan->segment_size).foreign;
    struct cut_fault *fault = &exam->findings->first_fault;
    bool is_first = !cut_found_fault(exam->findings);

    if (is_first && stale > 0) {
        WP_SET(fault->acknowledged, "zeros from offset %" PRIu64 " of %s", from, exam->name);
        WP_SET(fault->found, "%" PRIu64 " bytes of other data", stale);
    }
    exam->findings->stale_bytes += stale;
}

/* COMMIT is the last that was acknowledged. Others may follow it whole, whose receipts never
 * arrived, and then one that the cut broke into. Past the blocks of that one, a new file has only
 * zeros. */
static void examine_the_rest(const struct examination *exam, struct cut_commit commit)
{
    uint64_t block = block_of_writes(exam->plan);
    bool is_recycled = cut_is_recycled(exam->plan, exam->segment);
    uint64_t size = exam->plan->segment_size;

    while (cut_next_commit(exam->plan, exam->segment, &commit)) {
        struct range range = read_range(exam, commit.from, commit.to);

        if (range.earlier + range.foreign == 0)
            continue;
        /* A byte in a recycled file is right by chance now and then. */
        exam->findings->torn_last_write |=
            is_recycled ? range.right > (commit.to - commit.from) / 8 : range.right > 0;
        break;
    }
    if (!is_recycled)
        examine_zeros(exam, WP_MIN((commit.to + block - 1) / block * block, size));
}

static void note_missing(const struct examination *exam, const char *name)
{
    struct cut_fault *fault = &exam->findings->first_fault;
    bool is_first = !cut_found_fault(exam->findings);

    if (is_first) {
        fault->is_of_name = true;
        WP_SET(fault->acknowledged, "the name %s", name);
        WP_SET(fault->found, "no such file");
    }
    if (exam->findings->missing_names++ == 0)
        WP_SET(exam->findings->first_missing, "%s", name);
}

/* Reads the file NAME into the examination's bytes. One that is not there is noted, and all zeros.
 */
static int load(struct examination *exam, const char *name, size_t size)
{
    int fd = exam->dir < 0 ? -1 : openat(exam->dir, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    size_t done = 0;
    ssize_t count = 0;
    int result;

    if (fd < 0 && exam->dir >= 0 && errno != ENOENT)
        return -errno;
    memset(exam->bytes, 0, size);
    if (fd < 0) {
        exam->status = (struct stat){0};
        note_missing(exam, name);
        return 0;
    }
    while (done < size && (count = pread(fd, exam->bytes + done, size - done, (off_t)done)) > 0)
        done += (size_t)count;
    result = count < 0 || fstat(fd, &exam->status) < 0 ? -errno : 0;
    close(fd);
    return result;
}

/* In a log that rotates, the last segment is the draft until it has its number. */
static int load_segment(struct examination *exam, uint64_t segment)
{
    bool may_be_draft = exam->plan->naming == CUT_ROTATE && segment == exam->receipts->last.segment;

    exam->segment = segment;
    cut_segment_name(exam->name, segment);
    if (may_be_draft && faccessat(exam->dir, exam->name, F_OK, 0) < 0)
        WP_SET(exam->name, CUT_DRAFT_FILE);
    return load(exam, exam->name, (size_t)exam->plan->segment_size);
}

static int examine_segment(struct examination *exam, uint64_t segment)
{
    const struct cut_step *last = &exam->receipts->last;
    struct cut_commit commit = {0};
    int result = load_segment(exam, segment);

    while (result == 0 && (segment < last->segment || commit.number < last->commit) &&
           cut_next_commit(exam->plan, segment, &commit))
        examine_commit(exam, &commit);
    if (result < 0)
        return result;
    examine_space(exam, &commit);
    examine_the_rest(exam, commit);
    return 0;
}

static bool is_whole(const struct examination *exam, const struct cut_commit *commit)
{
    return read_range(exam, commit->from, commit->to).right == commit->to - commit->from;
}

/* Counts the commits that the writer made after the last receipt: all those before the NEWEST
 * segment, and those in it that are whole. A count past any that matters is cut short. */
static int count_unreceipted(struct examination *exam, uint64_t newest)
{
    const struct cut_step *last = &exam->receipts->last;
    struct cut_findings *findings = exam->findings;
    const uint64_t most = 1000000;
    int result = newest == last->segment ? 0 : load_segment(exam, newest);

    if (result < 0)
        return result;
    for (uint64_t segment = last->segment; segment <= newest && findings->unreceipted < most;
         segment++) {
        struct cut_commit commit = {0};

        while (cut_next_commit(exam->plan, segment, &commit)) {
            if (segment == last->segment && commit.number <= last->commit)
                continue;
            if (segment == newest && !is_whole(exam, &commit))
                break;
            findings->unreceipted++;
        }
    }
    /* The last of them may have ended as the power went, before its receipt was due. */
    if (findings->unreceipted > 1 && last->total > 0)
        findings->unreceipted_ms = (uint64_t)((double)(findings->unreceipted - 1) *
                                              (double)last->milliseconds / (double)last->total);
    return 0;
}

static void note_newest(void *data, const char *name)
{
    uint64_t *newest = data;

    *newest = WP_MAX(*newest, cut_segment_number(name));
}

static uint64_t rewritten_unit(const struct cut_plan *plan)
{
    for (const struct wp_commit *kind = plan->commits; kind->weight > 0; kind++)
        if (kind->bytes % block_of_writes(plan) != 0)
            return block_of_writes(plan);
    return 0;
}

/* The writer may have gone on after the last receipt that arrived, and retired segments meanwhile.
 */
static int examine_files(struct examination *exam)
{
    uint64_t live = exam->plan->live_segments;
    uint64_t last = exam->receipts->last.segment;
    uint64_t newest = last;
    int result = exam->dir < 0 ? 0 : cut_list(exam->dir, note_newest, &newest);

    for (uint64_t segment = WP_MAX(newest, live) - live + 1; result == 0 && segment <= last;
         segment++)
        result = examine_segment(exam, segment);
    return result < 0 ? result : count_unreceipted(exam, newest);
}

int cut_examine_log(int dir, const struct cut_receipts *receipts, struct cut_findings *findings)
{
    struct examination exam = {
        .receipts = receipts, .plan = &receipts->plan, .findings = findings, .dir = dir};
    size_t size = (size_t)receipts->plan.segment_size;
    int result;

    *findings = (struct cut_findings){.plan = receipts->plan,
                                      .acknowledged = receipts->last.total,
                                      .writer_ended = receipts->writer_ended,
                                      .rewritten = rewritten_unit(&receipts->plan)};
    if (receipts->last.segment == 0)
        return 0;
    exam.bytes = malloc(3 * size);
    if (exam.bytes == NULL)
        return -ENOMEM;
    exam.right = exam.bytes + size;
    exam.earlier = exam.right + size;
    result = examine_files(&exam);
    if (findings->lost > 0)
        findings->lost_ms = age_of_loss(&exam);
    free(exam.bytes);
    return result;
}

int cut_examine(int dir, const struct cut_receipts *receipts, struct cut_findings *findings)
{
    unsigned char text[WP_NUMBER_MAX + 1] = "";
    struct examination exam = {.findings = findings, .dir = dir, .bytes = text};
    int result = cut_examine_log(dir, receipts, findings);

    if (result < 0 || receipts->last.segment == 0)
        return result;
    result = load(&exam, CUT_CONTROL_FILE, WP_NUMBER_MAX);
    findings->control_survived = strtoull((const char *)text, NULL, 10) >= receipts->last.total;
    return result < 0 ? result : load(&exam, CUT_PLAN_FILE, WP_NUMBER_MAX);
}
