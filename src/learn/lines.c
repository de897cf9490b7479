/* From the lines of a trace to whole calls. */
#include "learn.h"

enum { MAX_UNFINISHED = 128 };

/* The first half of a call, which strace broke off to print another thread's. */
struct unfinished {
    uint64_t pid;
    uint64_t began; /* the number of the call; 0 if this slot is free */
    struct learn_line line;
};

struct reader {
    struct learn_files *files;
    struct learn_survey *survey;
    struct learn_call call;
    struct learn_line request; /* of an io_submit */
    uint64_t thread;           /* that made the call */
    bool has_exited;           /* the last call so far ended its process */
    unsigned slots_used;
    struct unfinished unfinished[MAX_UNFINISHED];
};

static bool is_sync(enum learn_call_kind kind)
{
    return kind == LEARN_FSYNC || kind == LEARN_FDATASYNC;
}

static bool takes_names(enum learn_call_kind kind)
{
    return kind == LEARN_RENAME || kind == LEARN_UNLINK || kind == LEARN_LINK;
}

static void follow_call(struct reader *reader)
{
    struct learn_call *call = &reader->call;

    reader->survey->without_path += call->lacks_path;
    if (call->kind == LEARN_OTHER)
        return;
    call->thread = reader->thread;
    reader->survey->with_path += call->path[0] != '\0' && !takes_names(call->kind);
    reader->survey->submissions += call->kind == LEARN_SUBMIT;
    reader->survey->syncs += is_sync(call->kind);
    if (!learn_follow(reader->files, call))
        reader->survey->msyncs++;
}

/* The kernel took the first COUNT requests. strace may have left some out. */
static void follow_batch(struct reader *reader, const char *text, uint64_t count)
{
    for (; count > 0 && (text = learn_next_request(text, &reader->request)) != NULL; count--) {
        learn_parse_call(reader->request.text, &reader->call);
        follow_call(reader);
    }
    reader->survey->submissions += count > 0;
}

static void take_call(struct reader *reader, const char *text, bool may_be_cut)
{
    learn_parse_call(text, &reader->call);
    if (reader->call.kind == LEARN_BATCH)
        follow_batch(reader, text, reader->call.size);
    /* Of "= 8192", a cut may have left "= 81". */
    else if (!may_be_cut || reader->call.kind != LEARN_WRITE)
        follow_call(reader);
}

static struct unfinished *unfinished_of(struct reader *reader, uint64_t pid)
{
    for (unsigned i = 0; i < reader->slots_used; i++)
        if (reader->unfinished[i].began != 0 && reader->unfinished[i].pid == pid)
            return &reader->unfinished[i];
    return NULL;
}

/* A free slot, or else the one that has waited longest. */
static struct unfinished *spare_slot(struct reader *reader)
{
    struct unfinished *oldest = reader->unfinished;

    for (unsigned i = 1; i < reader->slots_used; i++)
        if (reader->unfinished[i].began < oldest->began)
            oldest = &reader->unfinished[i];
    if (reader->slots_used == 0 || (oldest->began != 0 && reader->slots_used < MAX_UNFINISHED))
        return &reader->unfinished[reader->slots_used++];
    return oldest;
}

static void take_first_half(struct reader *reader, uint64_t pid, const char *text, size_t length)
{
    enum learn_call_kind kind = learn_kind_of(text);
    struct unfinished *slot = unfinished_of(reader, pid);

    if (slot != NULL)
        slot->began = 0;
    if (kind == LEARN_OTHER)
        return;
    slot = spare_slot(reader);
    slot->pid = pid;
    slot->line.length = 0;
    learn_extend_line(&slot->line, text, length);
    slot->began = is_sync(kind) ? 0 : reader->survey->calls;
    /* A sync covers what was written before it began, not what others write while it waits. */
    if (is_sync(kind)) {
        learn_extend_line(&slot->line, ") = 0", strlen(") = 0"));
        take_call(reader, slot->line.text, false);
    }
}

/* TEXT is "<... name resumed>" and the rest of the call. */
static void take_second_half(struct reader *reader, uint64_t pid, const char *text, bool may_be_cut)
{
    const char *name = text + strlen("<... ");
    const char *rest = strchr(name, '>');
    size_t name_length = strcspn(name, " ");
    struct unfinished *slot = unfinished_of(reader, pid);

    /* On standard error, strace names no process while it traces only one. */
    if (slot == NULL)
        slot = unfinished_of(reader, 0);
    if (slot == NULL || rest == NULL || strncmp(slot->line.text, name, name_length) != 0)
        return;
    slot->began = 0;
    learn_extend_line(&slot->line, rest + 1, strlen(rest + 1));
    take_call(reader, slot->line.text, may_be_cut);
}

static const char *benchmark_that_prints(const char *line)
{
    if (wp_starts_with(line, "fio-") || strstr(line, "\"fio version\"") != NULL ||
        strstr(line, ";fio-") != NULL || wp_starts_with(line, "Run status group"))
        return "fio";
    return wp_starts_with(line, "Compare file sync methods") ? "pg_test_fsync" : NULL;
}

static void note_beginning(struct reader *reader, const char *text)
{
    enum learn_answer answer = learn_answer_of(text);

    reader->survey->calls++;
    reader->has_exited = wp_starts_with(text, "exit_group(");
    if (answer != LEARN_NO_ANSWER)
        learn_note_answer(reader->files, reader->thread, answer);
}

/* "strace -ff" names no thread in a line, since each has a SOURCE of its own. */
static void take_line(struct reader *reader, const char *line, unsigned source, bool may_be_cut)
{
    static const char mark[] = " <unfinished ...>";
    const char *end = line + strlen(line);
    uint64_t pid;
    const char *text = learn_skip_prefix(line, &pid);

    reader->thread = pid != 0 ? pid : source;
    if (text == NULL) {
        if (reader->survey->calls == 0 && reader->survey->benchmark == NULL)
            reader->survey->benchmark = benchmark_that_prints(line);
    } else if (text[0] == '<') {
        take_second_half(reader, pid, text, may_be_cut);
    } else if ((size_t)(end - text) > strlen(mark) && strcmp(end - strlen(mark), mark) == 0) {
        note_beginning(reader, text);
        take_first_half(reader, pid, text, (size_t)(end - text) - strlen(mark));
    } else if (strstr(text, " = ") != NULL) {
        note_beginning(reader, text);
        take_call(reader, text, may_be_cut);
    }
}

int learn_read(FILE *const *traces, unsigned count, struct learn_logs *logs,
               struct learn_survey *survey)
{
    struct reader *reader = calloc(1, sizeof *reader);
    struct learn_sources *sources = learn_sources_new(traces, count, survey);
    int result = -ENOMEM;
    bool may_be_cut;

    if (reader != NULL && sources != NULL && (reader->files = learn_files_new(logs)) != NULL) {
        reader->survey = survey;
        for (const char *line; (line = learn_next_line(sources, &may_be_cut)) != NULL;)
            take_line(reader, line, learn_source_of_line(sources), may_be_cut);
        result = 0;
        for (unsigned i = 0; i < count; i++)
            if (ferror(traces[i]))
                result = -errno;
        learn_files_end(reader->files, reader->has_exited);
        learn_count_transactions(logs);
    }
    learn_sources_free(sources);
    free(reader);
    return result;
}
