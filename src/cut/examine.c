/* Holding what the disk kept against what the receipts acknowledge. Nothing is written. */
#include "cut.h"

/* A recycled file may hold what so many of the segments that it was before left in it. */
enum { EARLIER_TENANTS = 4, PAGE_BYTES = 4096 };

struct examination {
    const struct wp_os *os;
    const struct cut_receipts *receipts;
    const struct cut_plan *plan;
    struct cut_findings *findings;
    int dir;
    uint64_t segment;
    unsigned char *bytes; /* of that segment; zeros past its end */
};

/* The bytes of a range, counted by what they are. */
struct range {
    uint64_t right, earlier, foreign;
};

static bool was_there_before(const struct examination *exam, uint64_t at)
{
    uint64_t tenant = exam->segment;

    for (int i = 0; i < EARLIER_TENANTS && cut_is_recycled(exam->plan, tenant); i++) {
        tenant -= CUT_LIVE_SEGMENTS;
        if (exam->bytes[at] == cut_byte(exam->plan, tenant, at))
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
    return plan->write == WALPROBE_WRITE_DIRECT ? plan->align : WP_MAX(plan->align, PAGE_BYTES);
}

static void note_loss(const struct examination *exam, const struct cut_commit *commit)
{
    const struct cut_receipts *receipts = exam->receipts;
    uint64_t time = receipts->times[exam->segment % CUT_LIVE_SEGMENTS][commit->number];
    struct cut_findings *findings = exam->findings;

    findings->lost++;
    if (time > 0 && time <= receipts->last.milliseconds)
        findings->lost_ms = WP_MAX(findings->lost_ms, receipts->last.milliseconds + 1 - time);
}

static void examine_commit(const struct examination *exam, const struct cut_commit *commit)
{
    struct range range = read_range(exam, commit->from, commit->to);
    uint64_t shared = commit->to - commit->to % block_of_writes(exam->plan);

    exam->findings->checked++;
    if (range.foreign > 0) {
        exam->findings->damaged++;
        exam->findings->damaged_later +=
            read_range(exam, commit->from, WP_MAX(shared, commit->from)).foreign == 0;
    } else if (range.earlier > 0) {
        note_loss(exam, commit);
    }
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
static int load(const struct examination *exam, const char *name, uint64_t size)
{
    int fd = exam->dir < 0 ? -ENOENT
                           : exam->os->open_at(exam->os, exam->dir, name,
                                               O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    int result;

    memset(exam->bytes, 0, (size_t)size);
    if (fd == -ENOENT) {
        if (exam->findings->missing_names++ == 0)
            WP_SET(exam->findings->first_missing, "%s", name);
        return 0;
    }
    result = fd < 0 ? fd : wp_read_all(exam->os, fd, exam->bytes, (size_t)size, 0);
    wp_close(exam->os, &fd);
    return WP_MIN(result, 0);
}

static int examine_segment(struct examination *exam, uint64_t segment)
{
    const struct cut_step *last = &exam->receipts->last;
    struct cut_commit commit = {0};
    char name[WP_NAME_MAX];
    int result = load(exam, cut_segment_name(name, segment), exam->plan->segment_size);

    exam->segment = segment;
    while (result == 0 && (segment < last->segment || commit.number < last->commit) &&
           cut_next_commit(exam->plan, segment, &commit))
        examine_commit(exam, &commit);
    if (result == 0)
        examine_the_rest(exam, commit);
    return result;
}

static int examine_control(const struct examination *exam)
{
    int result = load(exam, CUT_CONTROL_FILE, WP_NUMBER_MAX);

    exam->bytes[WP_NUMBER_MAX - 1] = '\0';
    exam->findings->control_survived =
        strtoull((const char *)exam->bytes, NULL, 10) >= exam->receipts->last.total;
    return result;
}

static int note_newest(void *data, const char *name)
{
    uint64_t *newest = data;

    *newest = WP_MAX(*newest, cut_segment_number(name));
    return 0;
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
int cut_examine(const struct wp_os *os, int dir, const struct cut_receipts *receipts,
                struct cut_findings *findings)
{
    const struct cut_plan *plan = &receipts->plan;
    struct examination exam = {os,       receipts, plan,
                               findings, dir,      .bytes = malloc(CUT_MOST_SEGMENT_BYTES)};
    uint64_t newest = receipts->last.segment;
    int result = exam.bytes == NULL ? -ENOMEM : 0;

    *findings =
        (struct cut_findings){*plan, receipts->last.total, .rewritten = rewritten_unit(plan)};
    if (result == 0 && dir >= 0)
        result = os->list(os, dir, note_newest, &newest);
    for (uint64_t segment = WP_MAX(newest, CUT_LIVE_SEGMENTS) - CUT_LIVE_SEGMENTS + 1;
         result == 0 && segment <= receipts->last.segment; segment++)
        result = examine_segment(&exam, segment);
    if (result == 0 && receipts->last.segment > 0)
        result = examine_control(&exam);
    free(exam.bytes);
    return result;
}

enum wp_outcome cut_outcome(const struct cut_findings *findings)
{
    if (findings->lost + findings->damaged + findings->missing_names + findings->stale_bytes > 0)
        return WP_FAILED;
    return findings->checked < CUT_LEAST_COMMITS || findings->control_survived ? WP_CANNOT_TELL
                                                                               : WP_FINE;
}
