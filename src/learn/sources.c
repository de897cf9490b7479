/* From the bytes of traces to lines. "strace -ff" writes a file for each thread, and only the times
 * at the start of their lines say how those belong together. */
#include "learn.h"

enum { BLOCK_SIZE = 16384, SECONDS_A_DAY = 86400 };

/* Input with no call in this many bytes is no trace, even if it never ends. */
#define MAX_PREAMBLE (16 * WP_MIB)
/* strace prints calls in the order in which it meets them, so only a clock that is being set goes
 * back by less than this many seconds. */
#define LEAST_DISORDER 0.001
/* A smaller number of seconds is the interval of -r, and not the date of -ttt. */
#define LEAST_DATE 1e9

struct source {
    FILE *file;
    char block[BLOCK_SIZE];
    size_t next, end;
    bool begun, has_line, may_be_cut;
    bool thread_ended; /* its only thread, since no line names one */
    uint64_t number;   /* of the line */
    double time;       /* of the last call, in seconds; 0 if it has none */
    struct learn_line line;
};

struct learn_sources {
    struct learn_survey *survey;
    struct source *given; /* whose line the caller has */
    double now;
    unsigned count;
    struct source sources[];
};

void learn_extend_line(struct learn_line *line, const char *bytes, size_t size)
{
    size_t fits = WP_MIN(size, LEARN_LINE_ROOM - line->length);
    size_t shift = WP_MIN(size - fits, LEARN_LINE_TAIL);
    char *tail = line->text + LEARN_LINE_ROOM - LEARN_LINE_TAIL;

    memcpy(line->text + line->length, bytes, fits);
    line->length += fits;
    if (shift > 0) {
        memmove(tail, tail + shift, LEARN_LINE_TAIL - shift);
        memcpy(tail + LEARN_LINE_TAIL - shift, bytes + size - shift, shift);
    }
    line->text[line->length] = '\0';
}

static bool read_block(struct source *source, struct learn_survey *survey)
{
    char *block = source->block;

    source->next = source->end = 0;
    if (survey->calls > 0 || survey->bytes < MAX_PREAMBLE)
        source->end = fread(block, 1, BLOCK_SIZE, source->file);
    survey->bytes += source->end;
    if (!source->begun) {
        survey->binary |= memchr(block, '\0', source->end) != NULL;
        source->next = source->end >= 3 && memcmp(block, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    }
    source->begun = true;
    /* strace escapes a carriage return in data, so a bare one ends a line. */
    for (char *at = block; (at = memchr(at, '\r', source->end - (size_t)(at - block))) != NULL;)
        *at = '\n';
    return source->end > 0;
}

static bool read_line(struct source *source, struct learn_survey *survey)
{
    struct learn_line *line = &source->line;
    const char *newline = NULL;

    line->length = 0;
    while (newline == NULL && (source->next < source->end || read_block(source, survey))) {
        const char *start = source->block + source->next;
        size_t size = source->end - source->next;

        if ((newline = memchr(start, '\n', size)) != NULL)
            size = (size_t)(newline - start);
        learn_extend_line(line, start, size);
        source->next += size + (newline != NULL);
    }
    source->may_be_cut = newline == NULL;
    while (line->length > 0 && strchr(" \t", line->text[line->length - 1]) != NULL)
        line->text[--line->length] = '\0';
    source->number += line->length > 0;
    return newline != NULL || line->length > 0;
}

/* The time of -tt or -ttt among the words from LINE to CALL, or 0. */
static double time_before(const char *line, const char *call)
{
    for (const char *word = line; word < call; word += strcspn(word, " ") + 1) {
        char *end;
        double time = strtod(word, &end);
        bool is_of_day = *end == ':';

        while (is_of_day && *end == ':')
            time = 60 * time + strtod(end + 1, &end);
        if ((is_of_day || time >= LEAST_DATE) && end <= call &&
            memchr(word, '.', (size_t)(end - word)) != NULL)
            return time + SECONDS_A_DAY;
    }
    return 0;
}

/* A time of day starts again at midnight. */
static double nearest_to(double now, double time)
{
    if (time <= 0 || time >= now || now >= LEAST_DATE)
        return time;
    return time +
           SECONDS_A_DAY * (double)(uint64_t)((now - time) / SECONDS_A_DAY +
                                              0.5); /* NOLINT(bugprone-incorrect-roundings) */
}

static void advance(struct learn_sources *all, struct source *source)
{
    const char *line = source->line.text;
    const char *call;
    uint64_t pid;
    double time;

    if (!(source->has_line = read_line(source, all->survey)))
        return;
    source->thread_ended |= wp_starts_with(line, "+++ ");
    if ((call = learn_skip_prefix(line, &pid)) == NULL || learn_kind_of(call) == LEARN_OTHER)
        return;
    time = nearest_to(all->now, time_before(line, call));
    all->survey->untimed |= all->count > 1 && time <= 0;
    if (all->survey->disorder_at == 0 &&
        (time > 0 ? time < source->time - LEAST_DISORDER : source->thread_ended && pid == 0))
        all->survey->disorder_at = source->number;
    source->time = time;
}

struct learn_sources *learn_sources_new(FILE *const *traces, unsigned count,
                                        struct learn_survey *survey)
{
    struct learn_sources *all = calloc(1, sizeof *all + count * sizeof all->sources[0]);

    if (all == NULL)
        return NULL;
    all->survey = survey;
    all->count = count;
    for (unsigned i = 0; i < count; i++) {
        all->sources[i].file = traces[i];
        advance(all, &all->sources[i]);
        all->now = WP_MAX(all->now, all->sources[i].time);
    }
    for (unsigned i = 0; i < count; i++)
        all->sources[i].time = nearest_to(all->now, all->sources[i].time);
    return all;
}

void learn_sources_free(struct learn_sources *sources)
{
    free(sources);
}

const char *learn_next_line(struct learn_sources *sources, bool *may_be_cut)
{
    struct source *first = NULL;

    if (sources->given != NULL)
        advance(sources, sources->given);
    for (struct source *source = sources->sources; source < sources->sources + sources->count;
         source++)
        if (source->has_line && (first == NULL || source->time < first->time))
            first = source;
    if ((sources->given = first) == NULL)
        return NULL;
    sources->now = WP_MAX(sources->now, first->time);
    *may_be_cut = first->may_be_cut;
    return first->line.text;
}

unsigned learn_source_of_line(const struct learn_sources *sources)
{
    return (unsigned)(sources->given - sources->sources);
}
