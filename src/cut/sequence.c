/* Sequences: the ways in which logs are really written, each with a name such as
 * fdatasync.direct.io_submit.reserved.create. The names are stored in receipts, and never change.
 */
#include "cut.h"

enum { WORDS = 5, SYNC_METHODS = 4, WRITE_METHODS = 2 };

static const char *const call_names[CUT_CALLS] = {
    [CUT_PWRITE] = "pwrite",     [CUT_WRITE] = "write",         [CUT_APPEND] = "append",
    [CUT_PWRITEV2] = "pwritev2", [CUT_IO_SUBMIT] = "io_submit", [CUT_IO_URING] = "io_uring",
    [CUT_MMAP] = "mmap",         [CUT_MSYNC] = "msync",         [CUT_TWO_SYNCS] = "two_syncs"};

static const char *const space_names[CUT_SPACES] = {[CUT_ZEROS] = "zeros",
                                                    [CUT_END] = "end",
                                                    [CUT_HOLE] = "hole",
                                                    [CUT_RESERVED] = "reserved",
                                                    [CUT_ZERO_RANGE] = "zero_range",
                                                    [CUT_RESERVED_BY_FLAG] = "reserved_by_flag",
                                                    [CUT_KEEP_SIZE] = "keep_size",
                                                    [CUT_AHEAD] = "ahead",
                                                    [CUT_RESERVED_TWICE] = "reserved_twice"};

static const char *const naming_names[CUT_NAMINGS] = {
    [CUT_CREATE] = "create",   [CUT_SYNCFS] = "syncfs",
    [CUT_RECYCLE] = "recycle", [CUT_CREATE_FSYNC] = "create_fsync",
    [CUT_RENAME] = "rename",   [CUT_RENAME_FSYNC] = "rename_fsync",
    [CUT_LINK] = "link",       [CUT_ROTATE] = "rotate"};

bool cut_is_sequence(const struct cut_plan *plan)
{
    return plan->naming != CUT_BY_LIBRARY;
}

bool cut_is_queued(const struct cut_plan *plan)
{
    return plan->call == CUT_IO_SUBMIT || plan->call == CUT_IO_URING;
}

bool cut_syncs_by_flag(const struct cut_plan *plan)
{
    return plan->sync == WALPROBE_SYNC_OPEN_DATASYNC || plan->sync == WALPROBE_SYNC_OPEN_SYNC;
}

bool cut_syncs_data_only(const struct cut_plan *plan)
{
    return plan->sync == WALPROBE_SYNC_FDATASYNC || plan->sync == WALPROBE_SYNC_OPEN_DATASYNC;
}

bool cut_grows_by_commits(const struct cut_plan *plan)
{
    if (!cut_is_sequence(plan))
        return plan->prealloc == WALPROBE_PREALLOC_NONE;
    return plan->space == CUT_END || plan->space == CUT_KEEP_SIZE || plan->space == CUT_AHEAD;
}

static bool call_fits(const struct cut_plan *plan)
{
    bool can_map = plan->write == WALPROBE_WRITE_BUFFERED && !cut_grows_by_commits(plan);

    switch (plan->call) {
    case CUT_APPEND:
        return cut_grows_by_commits(plan) && plan->naming != CUT_RECYCLE;
    case CUT_PWRITEV2:
        return cut_syncs_by_flag(plan);
    case CUT_TWO_SYNCS:
        return !cut_syncs_by_flag(plan);
    case CUT_MMAP:
        return can_map && !cut_syncs_by_flag(plan);
    case CUT_MSYNC:
        return can_map && plan->sync == WALPROBE_SYNC_FDATASYNC;
    default:
        return true;
    }
}

static bool space_fits(const struct cut_plan *plan)
{
    switch (plan->space) {
    case CUT_RESERVED_BY_FLAG:
        return cut_syncs_by_flag(plan) && plan->call != CUT_PWRITEV2 && plan->naming == CUT_CREATE;
    case CUT_AHEAD:
        return !cut_syncs_by_flag(plan);
    default:
        return true;
    }
}

const char *cut_sequence_name(char *to, const struct cut_plan *plan)
{
    wp_format(to, WP_NAME_MAX, "%s.%s.%s.%s.%s",
              walprobe_method_name(WALPROBE_CHOICE_SYNC, plan->sync),
              walprobe_method_name(WALPROBE_CHOICE_WRITE, plan->write), call_names[plan->call],
              space_names[plan->space], naming_names[plan->naming]);
    return to;
}

static int find_word(const char *const *names, int count, const char *word)
{
    for (int i = 0; i < count; i++)
        if (names[i] != NULL && strcmp(names[i], word) == 0)
            return i;
    return -1;
}

bool cut_parse_sequence(const char *name, struct cut_plan *plan)
{
    char words[WORDS][WP_NAME_MAX];
    int call;
    int space;
    int naming;

    for (int i = 0; i < WORDS; i++)
        if (!wp_next_field(&name, '.', words[i], sizeof words[i]))
            return false;
    plan->sync = walprobe_method_value(WALPROBE_CHOICE_SYNC, words[0]);
    plan->write = walprobe_method_value(WALPROBE_CHOICE_WRITE, words[1]);
    call = find_word(call_names, CUT_CALLS, words[2]);
    space = find_word(space_names, CUT_SPACES, words[3]);
    naming = find_word(naming_names, CUT_NAMINGS, words[4]);
    if (name != NULL || plan->sync < 0 || plan->write < 0 || call < 0 || space < 0 || naming < 0)
        return false;
    plan->call = (enum cut_call)call;
    plan->space = (enum cut_space)space;
    plan->naming = (enum cut_naming)naming;
    return call_fits(plan) && space_fits(plan);
}

/* Takes the lowest digit off NUMBER, in that BASE. */
static unsigned take_digit(unsigned *number, unsigned base)
{
    unsigned digit = *number % base;

    *number /= base;
    return digit;
}

bool cut_next_sequence(unsigned *cursor, struct cut_plan *plan)
{
    static const int syncs[SYNC_METHODS] = {WALPROBE_SYNC_FDATASYNC, WALPROBE_SYNC_FSYNC,
                                            WALPROBE_SYNC_OPEN_DATASYNC, WALPROBE_SYNC_OPEN_SYNC};
    static const int writes[WRITE_METHODS] = {WALPROBE_WRITE_BUFFERED, WALPROBE_WRITE_DIRECT};

    do {
        unsigned number = (*cursor)++;

        plan->space = (enum cut_space)take_digit(&number, CUT_SPACES);
        plan->write = writes[take_digit(&number, WRITE_METHODS)];
        plan->sync = syncs[take_digit(&number, SYNC_METHODS)];
        plan->call = (enum cut_call)take_digit(&number, CUT_CALLS);
        if (CUT_CREATE + number >= CUT_NAMINGS)
            return false;
        plan->naming = (enum cut_naming)(CUT_CREATE + number);
    } while (!call_fits(plan) || !space_fits(plan));
    return true;
}
