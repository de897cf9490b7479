/* From the bytes of a trace to whole calls. */
#include "learn.h"

enum {
    /* A longer line loses its middle, which is data: the file comes first, the numbers last. */
    LINE_ROOM = 16384,
    LINE_TAIL = 256,
    BLOCK_SIZE = 65536,
    MAX_UNFINISHED = 128
};

/* Input with no call in this many bytes is no trace, even if it never ends. */
#define MAX_PREAMBLE (16 * WP_MIB)

struct line {
    size_t length;
    char text[LINE_ROOM + 1];
};

/* The first half of a call, which strace broke off to print another thread's. */
struct unfinished {
    uint64_t pid;
    uint64_t began; /* the number of the call; 0 if this slot is free */
    struct line line;
};

struct reader {
    struct learn_files *files;
    uint64_t bytes, calls, with_path, without_path, syncs;
    bool binary;
    struct learn_call call;
    struct line line;
    char block[BLOCK_SIZE];
    unsigned slots_used;
    struct unfinished unfinished[MAX_UNFINISHED];
};

static void extend_line(struct line *line, const char *bytes, size_t size)
{
    size_t fits = WP_MIN(size, LINE_ROOM - line->length);
    size_t shift = WP_MIN(size - fits, LINE_TAIL);
    char *tail = line->text + LINE_ROOM - LINE_TAIL;

    memcpy(line->text + line->length, bytes, fits);
    line->length += fits;
    if (shift > 0) {
        memmove(tail, tail + shift, LINE_TAIL - shift);
        memcpy(tail + LINE_TAIL - shift, bytes + size - shift, shift);
    }
    line->text[line->length] = '\0';
}

static bool is_sync(enum learn_call_kind kind)
{
    return kind == LEARN_FSYNC || kind == LEARN_FDATASYNC;
}

static void take_call(struct reader *reader, const char *text, bool may_be_cut)
{
    struct learn_call *call = &reader->call;

    learn_parse_call(text, call);
    reader->without_path += call->lacks_path;
    /* Of "= 8192", a cut may have left "= 81". */
    if (call->kind == LEARN_OTHER || (may_be_cut && call->kind == LEARN_WRITE))
        return;
    reader->with_path += call->kind != LEARN_RENAME && call->kind != LEARN_UNLINK;
    reader->syncs += is_sync(call->kind);
    learn_follow(reader->files, call);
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
    extend_line(&slot->line, text, length);
    slot->began = is_sync(kind) ? 0 : reader->calls;
    /* A sync covers what was written before it began, not what others write while it waits. */
    if (is_sync(kind)) {
        extend_line(&slot->line, ") = 0", strlen(") = 0"));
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
    extend_line(&slot->line, rest + 1, strlen(rest + 1));
    take_call(reader, slot->line.text, may_be_cut);
}

static void take_line(struct reader *reader, bool may_be_cut)
{
    static const char mark[] = " <unfinished ...>";
    char *line = reader->line.text;
    char *end = line + strlen(line);
    const char *text;
    uint64_t pid;

    reader->line.length = 0;
    while (end > line && strchr(" \t", end[-1]) != NULL)
        *--end = '\0';
    text = learn_skip_prefix(wp_starts_with(line, "\xEF\xBB\xBF") ? line + 3 : line, &pid);
    if (text == NULL)
        return;
    if (text[0] == '<') {
        take_second_half(reader, pid, text, may_be_cut);
    } else if ((size_t)(end - text) > strlen(mark) && strcmp(end - strlen(mark), mark) == 0) {
        reader->calls++;
        take_first_half(reader, pid, text, (size_t)(end - text) - strlen(mark));
    } else if (strstr(text, " = ") != NULL) {
        reader->calls++;
        take_call(reader, text, may_be_cut);
    }
}

static void take_all(struct reader *reader, FILE *trace)
{
    size_t size;

    while ((reader->calls > 0 || reader->bytes < MAX_PREAMBLE) &&
           (size = fread(reader->block, 1, BLOCK_SIZE, trace)) > 0) {
        const char *next = reader->block;
        const char *end = next + size;
        const char *newline;

        if (reader->bytes == 0)
            reader->binary = memchr(next, '\0', size) != NULL;
        reader->bytes += size;
        /* strace escapes a carriage return in data, so a bare one ends a line. */
        for (char *at = reader->block; (at = memchr(at, '\r', (size_t)(end - at))) != NULL;)
            *at = '\n';
        for (; (newline = memchr(next, '\n', (size_t)(end - next))) != NULL; next = newline + 1) {
            extend_line(&reader->line, next, (size_t)(newline - next));
            take_line(reader, false);
        }
        extend_line(&reader->line, next, (size_t)(end - next));
    }
    if (reader->line.length > 0)
        take_line(reader, true);
}

static void explain_failure(const struct reader *reader, const char *glob, char *error)
{
    if (reader->bytes == 0)
        wp_refuse(error, "it is empty");
    else if (reader->binary && reader->with_path + reader->without_path == 0)
        wp_refuse(error,
                  "it is not plain text; if it is compressed or in UTF-16, convert it first");
    else if (reader->calls == 0)
        wp_refuse(error, "it has no system call; expected the output of 'strace -f -y'");
    else if (reader->with_path == 0 && reader->without_path > 0)
        wp_refuse(error, "its descriptors have no file names; trace again with 'strace -f -y'");
    else if (reader->syncs == 0 && glob == NULL)
        wp_refuse(error, "it has no synced log: no file gets fsync or fdatasync; trace with -f "
                         "while the program "
                         "commits, and from its start if it opens its log with O_DSYNC or O_SYNC");
    else
        wp_refuse(
            error,
            "it has no synced log: no file%s%.200s%s is written in sequence and synced %d times",
            glob != NULL ? " that matches '" : "", glob != NULL ? glob : "",
            glob != NULL ? "'" : "", LEARN_LEAST_COMMITS);
}

bool learn_read(FILE *trace, struct learn_logs *logs, char *error)
{
    struct reader *reader = calloc(1, sizeof *reader);

    error[0] = '\0';
    if (reader == NULL || (reader->files = learn_files_new(logs)) == NULL) {
        wp_refuse(error, "%s", wp_error_text(-ENOMEM));
    } else {
        take_all(reader, trace);
        if (ferror(trace))
            wp_refuse(error, "%s", wp_error_text(-errno));
        else if (learn_busiest_log(logs, NULL) == NULL)
            explain_failure(reader, logs->glob, error);
        learn_files_free(reader->files);
    }
    free(reader);
    return error[0] == '\0';
}
