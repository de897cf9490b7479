/* Comparing what the disk kept with what the receipts acknowledge. Nothing is written. */
#include "cut.h"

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
    unsigned char *bytes; /* of that segment; zeros past its end */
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
        if (exam->bytes[at] == cut_byte(exam->plan, segment, at))
            return true;
    }
    return exam->bytes[at] == 0;
}

static struct range read_range(const struct examination *exam, uint64_t from, uint64_t to)
{
    struct range range = {0, 0, 0};

    for (uint64_t at = from; at < to; at++) {
        if (exam->bytes[at] == cut_byte(exam->plan, exam->segment, at))
            range.right++;
        else if (was_there_before(exam, at))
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
        exam->findings->stale_bytes +=
            read_range(exam, WP_MIN((commit.to + block - 1) / block * block, size), size).foreign;
}

/* Reads the file NAME into the examination's bytes. One that is not there is noted, and all zeros.
 */
static int load(const struct examination *exam, const char *name, size_t size)
{
    int fd = exam->dir < 0 ? -1 : openat(exam->dir, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    size_t done = 0;
    ssize_t count = 0;
    int result;

    if (fd < 0 && exam->dir >= 0 && errno != ENOENT)
        return -errno;
    memset(exam->bytes, 0, size);
    if (fd < 0) {
        if (exam->findings->missing_names++ == 0)
            WP_SET(exam->findings->first_missing, "%s", name);
        return 0;
    }
    while (done < size && (count = pread(fd, exam->bytes + done, size - done, (off_t)done)) > 0)
        done += (size_t)count;
    result = count < 0 ? -errno : 0;
    close(fd);
    return result;
}

static int load_segment(struct examination *exam, uint64_t segment)
{
    char name[WP_NAME_MAX];

    exam->segment = segment;
    return load(exam, cut_segment_name(name, segment), (size_t)exam->plan->segment_size);
}

static int examine_segment(struct examination *exam, uint64_t segment)
{
    const struct cut_step *last = &exam->receipts->last;
    struct cut_commit commit = {0};
    int result = load_segment(exam, segment);

    while (result == 0 && (segment < last->segment || commit.number < last->commit) &&
           cut_next_commit(exam->plan, segment, &commit))
        examine_commit(exam, &commit);
    if (result == 0)
        examine_the_rest(exam, commit);
    return result;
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

static int examine_control(const struct examination *exam)
{
    int result = load(exam, CUT_CONTROL_FILE, WP_NUMBER_MAX);

    exam->bytes[WP_NUMBER_MAX - 1] = '\0';
    exam->findings->control_survived =
        strtoull((const char *)exam->bytes, NULL, 10) >= exam->receipts->last.total;
    return result;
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
    if (result == 0)
        result = count_unreceipted(exam, newest);
    if (result == 0)
        result = examine_control(exam);
    if (result == 0)
        result = load(exam, CUT_PLAN_FILE, CUT_RECEIPT_MAX);
    return result;
}

int cut_examine(int dir, const struct cut_receipts *receipts, struct cut_findings *findings)
{
    struct examination exam = {
        .receipts = receipts, .plan = &receipts->plan, .findings = findings, .dir = dir};
    int result;

    *findings = (struct cut_findings){.plan = receipts->plan,
                                      .acknowledged = receipts->last.total,
                                      .writer_ended = receipts->writer_ended,
                                      .rewritten = rewritten_unit(&receipts->plan)};
    if (receipts->last.segment == 0)
        return 0;
    exam.bytes = malloc(CUT_MOST_SEGMENT_BYTES);
    if (exam.bytes == NULL)
        return -ENOMEM;
    result = examine_files(&exam);
    if (findings->lost > 0)
        findings->lost_ms = age_of_loss(&exam);
    free(exam.bytes);
    return result;
}
