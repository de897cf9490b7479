/* The verdict on a preallocation call, which was asked for 1 MiB. */
#include "rows.h"

static struct wp_space_evidence *const space = &record.evidence.posix_fallocate;
static struct wp_space_signals *const got = &record.evidence.posix_fallocate.got;
static struct wp_space_signals *const control = &record.evidence.posix_fallocate.control;

static void examine_posix_fallocate(void)
{
    examined = WP_POSIX_FALLOCATE;
}

static void verdict(char *to)
{
    wp_format(to, OUTCOME_MAX, "%s: %s", wp_word(WP_VERDICTS, report.verdicts[examined].value),
              report.verdicts[examined].reason);
}

static void call_fails_with(int error)
{
    space->attempt = (struct wp_attempt){true, -error, true};
}

/* clang-format off */
void test_space_verdict(void **state)
{
    (void)state;
    table(examine_posix_fallocate, verdict);
    ROW("every signal agrees", AS_IT_IS, "real");
    ROW("the file is short", got->size--, "fake: *its length in zeros");
    ROW("it holds old data", got->reads_as_zeros = false, "fake: *its length in zeros");
    ROW("st_blocks is a little short", got->allocated -= 512, "fake: *without reserving");
    ROW("the map is", got->mapped -= 512, "fake: *without reserving");
    ROW("st_blocks alone", (got->has_map = false, got->mapped = 0), "real");
    ROW("the map alone", (control->allocated = WP_MIB, got->allocated = 0), "real");
    ROW("a hole passes for space in both",
        control->allocated = control->mapped = WP_MIB, "unverified: nothing here tells");
    ROW("a server", evidence->mount.remote = true, "unverified: whether the server");
    ROW("a server that is shown to lie", (evidence->mount.remote = true, got->mapped = 0), "fake");

    ROW("the bare call is refused", space->kernel_refuses = true, "emulated: *libc writes");
    ROW("libc's writes leave half of the blocks",
        (space->kernel_refuses = true, got->allocated = WP_MIB / 2), "emulated");
    ROW("fewer", (space->kernel_refuses = true, got->allocated = WP_MIB / 2 - 512), "fake");
    ROW("it dirties half of the pages", got->dirtied = WP_MIB / 2, "emulated: it writes");
    ROW("fewer", got->dirtied = WP_MIB / 2 - 512, "real");
    ROW("so does the control", got->dirtied = control->dirtied = WP_MIB, "real");
    ROW("the file has data", got->has_data = 1, "emulated: it writes");
    ROW("so has the control", got->has_data = control->has_data = 1, "real");
    ROW("SEEK_DATA fails", got->has_data = -EIO, "real");
    ROW("fallocate_zeroes is meant to write",
        (got->has_data = 1, evidence->fallocate_zeroes = *space,
         evidence->fallocate_zeroes.by_libc = false, examined = WP_FALLOCATE_ZEROES),
        "real");

    ROW("the call is refused", call_fails_with(EOPNOTSUPP), "unsupported");
    ROW("it fails, and so does writing zeros", call_fails_with(EIO), "unverified: could not be");
    ROW("it fails with room to spare",
        (call_fails_with(ENOSPC), space->zeros_fit = true), "unverified: it fails");
}
/* clang-format on */
