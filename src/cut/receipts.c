/* Receipts, to text and back. Each is one line that ends with its own checksum, so whatever a
 * terminal or a console puts around one, or into it, can only make it count for nothing. */
#include "cut.h"

#include <inttypes.h>

#define MARK "wpcut"
enum { SUM_DIGITS = 8, MOST_FIELDS = 15, LINE_ROOM = 4 * CUT_RECEIPT_MAX };
/* Far more than a run can make, and far enough from overflow for any sum. */
#define LARGEST_COUNT (UINT64_C(1) << 52)

static const char *seal(char *line)
{
    wp_append(line, CUT_RECEIPT_MAX, " %08" PRIx32 "\n",
              (uint32_t)cut_checksum(line, strlen(line)));
    return line;
}

const char *cut_plan_receipt(char *to, const struct cut_plan *plan)
{
    struct wp_settings log = {0};
    char commits[WP_LINE_MAX];
    char sequence[WP_NAME_MAX] = "-";

    if (cut_is_sequence(plan))
        cut_sequence_name(sequence, plan);
    memcpy(log.commits, plan->commits, sizeof log.commits);
    wp_format(to, CUT_RECEIPT_MAX,
              MARK "%d %016" PRIx64 " plan %s %s %s %" PRIu64 " %" PRIu64 " %d %s %016" PRIx64
                   " %" PRIu64 " %" PRIu64 " %s",
              CUT_FORMAT, plan->run, walprobe_method_name(WALPROBE_CHOICE_SYNC, plan->sync),
              walprobe_method_name(WALPROBE_CHOICE_PREALLOC, plan->prealloc),
              walprobe_method_name(WALPROBE_CHOICE_WRITE, plan->write), plan->align,
              plan->segment_size, (int)plan->recycling, wp_describe_commits(commits, &log),
              plan->place, plan->live_segments, plan->started, sequence);
    return seal(to);
}

const char *cut_step_receipt(char *to, uint64_t run, const struct cut_step *step)
{
    wp_format(to, CUT_RECEIPT_MAX,
              MARK "%d %016" PRIx64 " step %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64,
              CUT_FORMAT, run, step->segment, step->commit, step->total, step->milliseconds);
    return seal(to);
}

const char *cut_end_receipt(char *to, uint64_t run)
{
    wp_format(to, CUT_RECEIPT_MAX, MARK "%d %016" PRIx64 " end", CUT_FORMAT, run);
    return seal(to);
}

static bool read_number(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
    return wp_parse_count(text, number) && *number >= least && *number <= most;
}

/* Format 1 lacks the last three fields. */
static bool read_plan(long format, char **fields, int count, uint64_t run, struct cut_plan *plan)
{
    struct wp_settings log = {0};
    char error[WP_LINE_MAX];
    uint64_t recycling = 0;

    if (count != (format == 1 ? 8 : 11))
        return false;
    *plan =
        (struct cut_plan){.run = run,
                          .place = strtoull(fields[7], NULL, 16),
                          .sync = walprobe_method_value(WALPROBE_CHOICE_SYNC, fields[0]),
                          .prealloc = walprobe_method_value(WALPROBE_CHOICE_PREALLOC, fields[1]),
                          .write = walprobe_method_value(WALPROBE_CHOICE_WRITE, fields[2]),
                          .live_segments = CUT_LEAST_LIVE_SEGMENTS};
    if (format > 1 && (!read_number(fields[8], CUT_LEAST_LIVE_SEGMENTS, CUT_MOST_LIVE_SEGMENTS,
                                    &plan->live_segments) ||
                       !read_number(fields[9], 0, LARGEST_COUNT, &plan->started)))
        return false;
    if (format > 1 && strcmp(fields[10], "-") != 0 && !cut_parse_sequence(fields[10], plan))
        return false;
    if (plan->sync < 0 || plan->prealloc < 0 || plan->write < 0 ||
        !read_number(fields[3], 1, CUT_MOST_SEGMENT_BYTES, &plan->align) ||
        !read_number(fields[4], plan->align, CUT_MOST_SEGMENT_BYTES, &plan->segment_size) ||
        !read_number(fields[5], CUT_NEVER, CUT_ALWAYS, &recycling) ||
        wp_settings_set(&log, "commits", fields[6], error) < 0)
        return false;
    plan->recycling = (enum cut_recycling)recycling;
    memcpy(plan->commits, log.commits, sizeof plan->commits);
    return true;
}

static bool read_step(char **fields, struct cut_step *step)
{
    return read_number(fields[0], 1, LARGEST_COUNT, &step->segment) &&
           read_number(fields[1], 0, CUT_MOST_COMMITS, &step->commit) &&
           read_number(fields[2], step->commit, LARGEST_COUNT, &step->total) &&
           read_number(fields[3], 0, LARGEST_COUNT, &step->milliseconds);
}

/* A receipt vouches for every step before it too, so only the latest decides what is checked. */
void cut_take_step(struct cut_receipts *receipts, const struct cut_step *step)
{
    struct cut_step *last = &receipts->last;
    struct cut_time *time = &receipts->times[step->total % CUT_TIMED_STEPS];

    if (step->segment > last->segment ||
        (step->segment == last->segment && step->commit > last->commit))
        *last = *step;
    if (step->commit > 0 && step->total > time->total)
        *time = (struct cut_time){step->total, step->milliseconds};
}

static void take_fields(struct cut_receipts *receipts, bool any_run, char **fields, int count)
{
    long format = strtol(fields[0] + strlen(MARK), NULL, 10);
    uint64_t run = strtoull(fields[1], NULL, 16);
    struct cut_plan plan;
    struct cut_step step;

    if (format < 1 || format > CUT_FORMAT) {
        receipts->of_other_formats++;
        return;
    }
    if (any_run && run != receipts->run) {
        memset(receipts, 0, sizeof *receipts);
        receipts->run = run;
    }
    if (run != receipts->run) {
        receipts->of_other_runs++;
    } else if (strcmp(fields[2], "plan") == 0 &&
               read_plan(format, fields + 3, count - 3, run, &plan)) {
        receipts->plan = plan;
        receipts->count++;
    } else if (count == 7 && strcmp(fields[2], "step") == 0 && read_step(fields + 3, &step)) {
        cut_take_step(receipts, &step);
        receipts->count++;
    } else if (count == 3 && strcmp(fields[2], "end") == 0) {
        receipts->writer_ended = true;
        receipts->count++;
    }
}

/* TEXT begins with the mark. Anything may follow a receipt's checksum. */
static void take_receipt(struct cut_receipts *receipts, bool any_run, const char *text)
{
    char copy[CUT_RECEIPT_MAX];
    char *fields[MOST_FIELDS];
    char *next = copy;

    WP_SET(copy, "%.*s", (int)sizeof copy - 1, text);
    for (int count = 0; count < MOST_FIELDS && next != NULL; count++) {
        char sum[SUM_DIGITS + 1];

        fields[count] = next;
        next = wp_split(next, ' ');
        if (count < 3 || strspn(fields[count], "0123456789abcdef") < SUM_DIGITS)
            continue;
        WP_SET(sum, "%08" PRIx32, (uint32_t)cut_checksum(text, (size_t)(fields[count] - copy) - 1));
        if (wp_starts_with(fields[count], sum)) {
            take_fields(receipts, any_run, fields, count);
            return;
        }
    }
}

static void take_line(struct cut_receipts *receipts, bool any_run, char *line, size_t length)
{
    line[length] = '\0';
    for (const char *mark = line; (mark = strstr(mark, MARK)) != NULL; mark++)
        take_receipt(receipts, any_run, mark);
}

/* Zero bytes are dropped: a serial line makes them as the power fails, and UTF-16 is full of them.
 */
int cut_read_receipts(FILE *file, struct cut_receipts *receipts)
{
    bool any_run = receipts->run == 0;
    char line[LINE_ROOM + 1];
    size_t length = 0;

    for (int byte; (byte = getc_unlocked(file)) != EOF;) {
        if (byte == '\n' || byte == '\r') {
            take_line(receipts, any_run, line, length);
            length = 0;
        } else if (byte != 0) {
            line[length++] = (char)byte;
        }
        if (length == LINE_ROOM) {
            take_line(receipts, any_run, line, length);
            memmove(line, line + LINE_ROOM - CUT_RECEIPT_MAX, length = CUT_RECEIPT_MAX);
        }
    }
    take_line(receipts, any_run, line, length);
    return ferror(file) ? -errno : 0;
}
