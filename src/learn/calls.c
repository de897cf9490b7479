/* From one line of strace's output to a call.
 *
 *   [pid 7] 12:00:01.5 pwrite64(3</srv/log>, "data"..., 8192, 16384) = 8192 <0.000021>
 *
 * The file is read from the left, and the numbers from the right. The data between them is never
 * parsed, so it may hold anything, and part of it may be missing. */
#include "learn.h"

#define DIGITS "0123456789"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz_" DIGITS

/* No file is this large, and sums of such numbers cannot overflow. */
#define MAX_NUMBER (UINT64_C(1) << 56)
#define MAX_PID (UINT64_C(1) << 22)

/* LAST spells the call's last arguments: o an offset, s a size, and a capital that set of flags. */
static const struct call_form {
    const char *name;
    enum learn_call_kind kind;
    const char *last;
} call_forms[] = {
    {"write", LEARN_WRITE, ""},
    {"pwrite64", LEARN_WRITE, "o"},
    {"fdatasync", LEARN_FDATASYNC, ""},
    {"fsync", LEARN_FSYNC, ""},
    {"read", LEARN_READ, ""},
    {"readv", LEARN_READ, ""},
    {"writev", LEARN_WRITE, ""},
    {"pwrite", LEARN_WRITE, "o"},
    {"pwritev", LEARN_WRITE, "o"},
    {"pwritev2", LEARN_WRITE, "oR"},
    {"lseek", LEARN_SEEK, "W"},
    {"open", LEARN_OPEN, ""},
    {"openat", LEARN_OPEN, ""},
    {"openat2", LEARN_OPEN, ""},
    {"creat", LEARN_OPEN, ""},
    {"fcntl", LEARN_SET_FLAGS, "CO"},
    {"fcntl64", LEARN_SET_FLAGS, "CO"},
    {"fallocate", LEARN_ALLOCATE, "Aos"},
    {"ftruncate", LEARN_TRUNCATE, "s"},
    {"ftruncate64", LEARN_TRUNCATE, "s"},
    {"rename", LEARN_RENAME, ""},
    {"renameat", LEARN_RENAME, ""},
    {"renameat2", LEARN_RENAME, ""},
    {"unlink", LEARN_UNLINK, ""},
    {"unlinkat", LEARN_UNLINK, ""},
    {"link", LEARN_LINK, ""},
    {"linkat", LEARN_LINK, ""},
    {"syncfs", LEARN_SYNC_ALL, ""},
    {"sync", LEARN_SYNC_ALL, ""},
    {"io_uring_enter", LEARN_SUBMIT, ""},
    {"io_submit", LEARN_BATCH, ""},
    {"close", LEARN_CLOSE, ""},
    {"mmap", LEARN_MAP, ""},
    {"mmap2", LEARN_MAP, ""},
    {"msync", LEARN_MSYNC, "sY"},
};

static bool is_word(const char *text, size_t length, const char *word)
{
    return strncmp(text, word, length) == 0 && word[length] == '\0';
}

static bool read_number(const char **text, uint64_t *number)
{
    const char *start = *text;

    for (*number = 0; **text >= '0' && **text <= '9' && *number < MAX_NUMBER; (*text)++)
        *number = *number * 10 + (uint64_t)(**text - '0');
    return *text > start && *number < MAX_NUMBER;
}

const char *learn_skip_prefix(const char *line, uint64_t *pid)
{
    const char *text = line + strspn(line, " \t");
    size_t name_length;

    if (wp_starts_with(text, "[pid "))
        text += strlen("[pid") + strspn(text + strlen("[pid"), " ");
    if (!read_number(&text, pid) || *pid > MAX_PID || *text == ':' || *text == '.')
        *pid = 0;
    /* With -Y the name of the process follows its number. */
    if (*pid != 0 && *text == '<')
        text += strcspn(text, ">");
    /* Times, and in brackets the address of -i and the number of -n. */
    for (;;) {
        text += strspn(text, DIGITS " \t:.+()]>");
        if (*text != '[')
            break;
        text += strcspn(text, "]");
    }
    name_length = strspn(text, NAME_LETTERS);
    return wp_starts_with(text, "<... ") || (name_length > 0 && text[name_length] == '(') ? text
                                                                                          : NULL;
}

static const struct call_form *form_of(const char *text)
{
    size_t length = strcspn(text, "(");

    for (size_t i = 0; i < WP_COUNT(call_forms); i++)
        if (text[0] == call_forms[i].name[0] && is_word(text, length, call_forms[i].name))
            return &call_forms[i];
    return NULL;
}

enum learn_call_kind learn_kind_of(const char *text)
{
    const struct call_form *form = form_of(text);

    return form != NULL ? form->kind : LEARN_OTHER;
}

/* One byte of a string or a path, which strace may have written as an escape of C's. */
static char read_byte(const char **text)
{
    static const char letters[] = "fnrtv";
    char digits[4] = "";
    const char *letter;
    size_t length;
    bool hex;

    if (**text != '\\' || (*text)[1] == '\0')
        return *(*text)++;
    hex = *++*text == 'x';
    *text += hex;
    for (length = 0; length < (hex ? 2U : 3U) && **text != '\0' &&
                     strchr(hex ? DIGITS "abcdef" : "01234567", **text) != NULL;
         length++)
        digits[length] = *(*text)++;
    if (length > 0 || hex)
        return (char)strtoul(digits, NULL, hex ? 16 : 8);
    letter = strchr(letters, *(*text)++);
    if (letter != NULL)
        return "\f\n\r\t\v"[letter - letters];
    return (*text)[-1];
}

/* Adds to PATH what stands between the character at *TEXT and one of ENDS. */
static bool read_path(const char **text, const char *ends, char *path)
{
    size_t length = strlen(path);

    for ((*text)++; strchr(ends, **text) == NULL && length < WP_PATH_MAX - 1; length++)
        path[length] = read_byte(text);
    path[length] = '\0';
    return **text != '\0' && strchr(ends, *(*text)++) != NULL;
}

/* "3</srv/log>". False for a pipe or a socket too. */
static bool read_descriptor(const char **text, struct learn_call *call)
{
    static const char deleted[] = " (deleted)";
    size_t length;

    if (!read_number(text, &call->fd))
        return false;
    call->lacks_path = **text != '<';
    if (call->lacks_path || !read_path(text, "<>", call->path))
        return false;
    length = strlen(call->path);
    call->is_deleted = wp_starts_with(*text, "(deleted)");
    /* Older versions of strace put the mark inside the brackets. */
    if (length > strlen(deleted) && strcmp(call->path + length - strlen(deleted), deleted) == 0) {
        call->path[length - strlen(deleted)] = '\0';
        call->is_deleted = true;
    }
    return call->path[0] == '/';
}

/* The next name in quotes, under the directory if a descriptor with a path comes before it. */
static bool read_name(const char **text, char *path)
{
    char name[WP_PATH_MAX];
    const char *relative = name;

    name[0] = '\0';
    *text += strcspn(*text, "<\"");
    if (**text == '<' && !read_path(text, ">", path))
        return false;
    *text += strcspn(*text, "\"");
    if (**text == '\0' || !read_path(text, "\"", name))
        return false;
    while (wp_starts_with(relative, "./"))
        relative += strlen("./");
    if (name[0] == '/')
        path[0] = '\0';
    return wp_append(path, WP_PATH_MAX, "%s%s", path[0] != '\0' ? "/" : "", relative) &&
           *relative != '\0';
}

/* The parenthesis that ends the arguments, or NULL. *RESULT is what follows its "= ". */
static const char *find_result(const char *text, const char **result)
{
    const char *at = text + strlen(text);
    bool in_brackets = false;

    /* The result may have a path in angle brackets, and the path an equals sign. */
    while (at > text && (*--at != '=' || in_brackets))
        in_brackets = *at == '>' || (in_brackets && *at != '<');
    *result = at + 1 + strspn(at + 1, " ");
    while (at > text && at[-1] == ' ')
        at--;
    return at > text && at[-1] == ')' ? at - 1 : NULL;
}

static bool read_last_arguments(const char *text, const char *end, const char *last,
                                struct learn_call *call)
{
    for (size_t i = strlen(last); i-- > 0;) {
        const char *comma = end;
        const char *argument;

        while (comma > text && *--comma != ',')
            continue;
        if (*comma != ',')
            return false;
        argument = comma + 1 + strspn(comma + 1, " ");
        if (last[i] != 'o' && last[i] != 's')
            call->flags |= learn_read_flags(argument, end, last[i]);
        else if (last[i] == 'o')
            call->has_offset = read_number(&argument, &call->offset);
        else if (!read_number(&argument, &call->size))
            return false;
        end = comma;
    }
    return true;
}

static bool shows_only_zeros(const char *text)
{
    text = strchr(text, '"');
    if (text == NULL)
        return true;
    for (text++; *text != '"' && *text != '\0';)
        if (read_byte(&text) != '\0')
            return false;
    return true;
}

static bool read_open(const char *text, const char *arguments, const char *end, const char *result,
                      struct learn_call *call)
{
    if (!read_descriptor(&result, call) || !read_name(&arguments, call->new_path))
        return false;
    call->flags = wp_starts_with(text, "creat(") ? LEARN_WRITABLE | LEARN_CREATE | LEARN_EMPTY
                                                 : learn_read_flags(arguments, end, 'O');
    return true;
}

/* Any call whose first argument is a descriptor. */
static bool read_use(const struct call_form *form, const char *arguments, const char *end,
                     uint64_t result, struct learn_call *call)
{
    if (!read_descriptor(&arguments, call) ||
        !read_last_arguments(arguments, end, form->last, call))
        return false;
    if (form->kind == LEARN_WRITE)
        call->zeros = shows_only_zeros(arguments);
    if (form->kind == LEARN_WRITE || form->kind == LEARN_READ)
        call->size = result;
    if (form->kind == LEARN_SEEK)
        call->offset = result;
    if (form->kind == LEARN_ALLOCATE)
        return (call->flags & LEARN_PUNCH_HOLE) == 0;
    return form->kind != LEARN_SET_FLAGS || (call->flags & LEARN_SETS_FLAGS) != 0;
}

/* The start of the next argument, or the end of the text. */
static const char *after_comma(const char *text)
{
    text += strcspn(text, ",");
    return text + strspn(text, ", ");
}

/* "NULL, 8192, PROT_READ, MAP_SHARED, 3</srv/log>, 0x1000" */
static bool read_map(const char *arguments, const char *result, struct learn_call *call)
{
    const char *size = after_comma(arguments);
    const char *protection = after_comma(size);
    const char *flags = after_comma(protection);
    const char *file = after_comma(flags);

    call->flags = learn_read_flags(protection, flags, 'P') | learn_read_flags(flags, file, 'M');
    call->address = strtoull(result, NULL, 16);
    if ((call->flags & LEARN_SHARED) == 0 || !read_number(&size, &call->size) ||
        !read_descriptor(&file, call))
        return false;
    call->offset = strtoull(after_comma(file), NULL, 0);
    return call->offset < MAX_NUMBER;
}

static bool read_msync(const char *arguments, const char *end, const char *last,
                       struct learn_call *call)
{
    call->address = strtoull(arguments, NULL, 16);
    return read_last_arguments(arguments, end, last, call) && (call->flags & LEARN_WAITS) != 0;
}

static bool is_unlocking(const char *text, const char *target)
{
    if (wp_starts_with(text, "fcntl"))
        return strstr(target, "l_type=F_UNLCK") != NULL || strstr(target, "l_type=0x2") != NULL;
    if (wp_starts_with(text, "flock("))
        return strstr(target, ", LOCK_UN") != NULL || strstr(target, ", 0x8") != NULL;
    return false;
}

/* With -yy a socket is shown by its protocol. */
static bool is_socket(const char *target)
{
    return wp_starts_with(target, "<socket:") || wp_starts_with(target, "<TCP") ||
           wp_starts_with(target, "<UNIX");
}

enum learn_answer learn_answer_of(const char *text)
{
    const char *arguments = text + strcspn(text, "(");
    const char *target = arguments + strspn(arguments, "(" DIGITS);

    if (is_unlocking(text, target))
        return LEARN_LOCAL_ANSWER;
    if (!wp_starts_with(text, "write") && !wp_starts_with(text, "send"))
        return LEARN_NO_ANSWER;
    if (wp_starts_with(arguments, "(1<"))
        return LEARN_LOCAL_ANSWER;
    if (!is_socket(target))
        return LEARN_NO_ANSWER;
    /* Under systemd, standard error is a socket too. */
    return wp_starts_with(arguments, "(2<") ? LEARN_LOCAL_ANSWER : LEARN_SOCKET_ANSWER;
}

void learn_parse_call(const char *text, struct learn_call *call)
{
    const struct call_form *form = form_of(text);
    const char *arguments = strchr(text, '(');
    const char *result = NULL;
    const char *end = form != NULL && arguments != NULL ? find_result(++arguments, &result) : NULL;
    const char *after_number = result;
    uint64_t number;
    bool understood;

    memset(call, 0, offsetof(struct learn_call, path));
    call->path[0] = call->new_path[0] = '\0';
    if (end == NULL || !read_number(&after_number, &number))
        return;
    if (form->kind == LEARN_OPEN)
        understood = read_open(text, arguments, end, result, call);
    else if (form->kind == LEARN_RENAME)
        understood = read_name(&arguments, call->path) && read_name(&arguments, call->new_path);
    else if (form->kind == LEARN_UNLINK || form->kind == LEARN_LINK)
        understood = read_name(&arguments, call->path);
    else if (form->kind == LEARN_MAP)
        understood = read_map(arguments, result, call);
    else if (form->kind == LEARN_MSYNC)
        understood = read_msync(arguments, end, form->last, call);
    else if (form->kind == LEARN_SYNC_ALL || form->kind == LEARN_SUBMIT ||
             form->kind == LEARN_BATCH)
        understood = true;
    else
        understood = read_use(form, arguments, end, number, call);
    if (form->kind == LEARN_BATCH)
        call->size = number;
    if (understood)
        call->kind = form->kind;
}
