/* From the requests of an io_submit to the plain calls that would do the same.
 *
 *   {aio_data=0, aio_rw_flags=RWF_DSYNC, aio_lio_opcode=IOCB_CMD_PWRITE, aio_fildes=3</srv/log>,
 *    aio_buf="data"..., aio_nbytes=4096, aio_offset=8192}
 *
 * becomes: pwritev2(3</srv/log>, "data"..., 8192, RWF_DSYNC) = 4096 */
#include "learn.h"

/* The values of some members; each is NULL if the request has none. */
struct request {
    const char *flags, *opcode, *file, *data, *offset;
    uint64_t size;
};

/* With -X raw an opcode is its number. Others, such as reads, tell nothing about a log. */
static const struct {
    const char *name, *call;
    unsigned long number;
} opcodes[] = {{"IOCB_CMD_PWRITE", "pwritev2(", 1},
               {"IOCB_CMD_FSYNC", "fsync(", 2},
               {"IOCB_CMD_FDSYNC", "fdatasync(", 3},
               {"IOCB_CMD_PWRITEV", "pwritev2(", 8}};

/* Past the character at TEXT, or the whole string or path that it opens. */
static const char *step_over(const char *text)
{
    int closing = *text == '"' ? '"' : *text == '<' ? '>' : 0;

    text++;
    while (closing != 0 && *text != '\0' && *text != closing)
        text += text[0] == '\\' && text[1] != '\0' ? 2 : 1;
    return closing != 0 && *text != '\0' ? text + 1 : text;
}

static void note_member(const char **member, const char *text, const char *name)
{
    if (wp_starts_with(text, name))
        *member = text + strlen(name);
}

/* TEXT is just inside the request's brace. Returns what follows it, or NULL if it does not end. */
static const char *read_request(const char *text, struct request *request)
{
    int depth = 1;

    for (; depth > 0 && *text != '\0'; text = step_over(text)) {
        const char *size = NULL;

        depth += (*text == '{') - (*text == '}');
        note_member(&request->flags, text, "aio_rw_flags=");
        note_member(&request->opcode, text, "aio_lio_opcode=");
        note_member(&request->file, text, "aio_fildes=");
        note_member(&request->offset, text, "aio_offset=");
        note_member(&size, text, "aio_nbytes=");
        note_member(&size, text, "iov_len=");
        if (size != NULL)
            request->size += strtoull(size, NULL, 10);
        if (*text == '"' && request->data == NULL)
            request->data = text;
    }
    return depth == 0 ? text : NULL;
}

static void put_text(struct learn_line *call, const char *text)
{
    learn_extend_line(call, text, strlen(text));
}

static void put_value(struct learn_line *call, const char *value)
{
    const char *end = value;

    if (value == NULL) {
        put_text(call, "0");
        return;
    }
    while (strchr(",}", *end) == NULL)
        end = step_over(end);
    learn_extend_line(call, value, (size_t)(end - value));
}

static const char *call_for(const char *opcode)
{
    size_t length = strcspn(opcode, " ,}");

    for (size_t i = 0; i < WP_COUNT(opcodes); i++)
        if ((length == strlen(opcodes[i].name) && wp_starts_with(opcode, opcodes[i].name)) ||
            strtoul(opcode, NULL, 0) == opcodes[i].number)
            return opcodes[i].call;
    return "other(";
}

const char *learn_next_request(const char *text, struct learn_line *call)
{
    struct request request = {0};
    char result[WP_NAME_MAX];

    text = strchr(text, '{');
    if (text != NULL)
        text = read_request(text + 1, &request);
    if (text == NULL || request.opcode == NULL)
        return NULL;
    call->length = 0;
    put_text(call, call_for(request.opcode));
    put_value(call, request.file);
    put_text(call, ", ");
    put_value(call, request.data);
    put_text(call, ", ");
    put_value(call, request.offset);
    put_text(call, ", ");
    put_value(call, request.flags);
    WP_SET(result, ") = %" PRIu64, request.size);
    put_text(call, result);
    return text;
}
