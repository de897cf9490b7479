/* What all steps share: their limits, their errors, and how they write and sync. */
#include "run.h"

void wp_tell(struct wp_run *run, enum wp_event event, void *detail)
{
    if (run->request.watcher != NULL)
        run->request.watcher(run, event, detail);
}

bool wp_take_result(struct wp_run *run, int result)
{
    if (run->error == 0 && result < 0 && result != -EINTR)
        run->error = result;
    return result != -EINTR;
}

bool wp_goes_on(struct wp_run *run)
{
    wp_tell(run, WP_WORKING, NULL);
    if (run->is_cancelled || (run->watchdog != 0 && getppid() != run->watchdog))
        wp_take_result(run, -ECANCELED);
    if (wp_clock() >= run->deadline)
        wp_take_result(run, -WP_ETIMELIMIT);
    return run->error == 0;
}

void wp_remove_files(int scratch, unsigned count)
{
    char name[WP_NAME_MAX] = "0.tmp";

    for (unsigned at = 0; scratch >= 0 && (unlinkat(scratch, name, 0) == 0 || at < count); at++)
        WP_SET(name, "%u.tmp", at + 1);
}

bool wp_begin(struct wp_run *run, int step)
{
    wp_remove_files(run->scratch, run->files);
    run->files = 0;
    run->step = step;
    run->error = run->request.is_forbidden[step] ? -WP_EKILLED : 0;
    return wp_goes_on(run);
}

void wp_spend(struct wp_run *run, uint64_t written, uint64_t new_space, uint64_t size)
{
    if (size > run->size_limit)
        wp_take_result(run, -EFBIG);
    if (run->bytes_written + written > run->settings.max_bytes)
        wp_take_result(run, -WP_EBYTELIMIT);
    if (new_space > run->room)
        wp_take_result(run, -ENOSPC);
    if (run->error == 0) {
        run->room -= new_space;
        run->bytes_written += written;
    }
}

void wp_write(struct wp_run *run, int fd, uint64_t size, uint64_t at, bool positioned)
{
    for (uint64_t done = 0; done < size && wp_goes_on(run);) {
        char *from = run->data + at % WP_DATA_SPAN + done % WP_LONGEST_WRITE;
        size_t part = (size_t)WP_MIN(size - done, WP_LONGEST_WRITE - done % WP_LONGEST_WRITE);

        /* No sector is like an earlier one, so no filesystem can spare itself the write. */
        for (size_t sector = 0; sector + sizeof(uint64_t) <= part; sector += 512)
            memcpy(from + sector, &(uint64_t){wp_random(&run->random)}, sizeof(uint64_t));
        int count = wp_result(positioned ? pwrite(fd, from, part, (off_t)(at + done))
                                         : write(fd, from, part));
        wp_take_result(run, count == 0 ? -ENOSPC : count);
        done += (uint64_t)WP_MAX(count, 0);
    }
}

int wp_method_of(int check)
{
    if (check == WP_SECOND_DESCRIPTOR || check == WP_DIRECTORY_SYNC)
        return WP_FULL_SYNC;
    return check > WP_OTHER_WRITE ? check - WP_OTHER_WRITE : check;
}

void wp_end_commit(struct wp_run *run, int check, int fd)
{
    struct wp_evidence *seen = &run->evidence[check];
    int method = wp_method_of(check);
    bool has_synced = fd >= 0 && wp_sync_open_flags(method) != 0;
    bool is_to_blame = run->error == 0 || (run->error == -EIO && has_synced);

    WP_DO(run, wp_sync(fd, method));
    /* A full disk or a limit of our own says nothing against the method. */
    if (!is_to_blame || run->error == 0 || run->error == -ENOSPC || run->error == -EDQUOT ||
        run->error == -ECANCELED || run->error == -WP_ETIMELIMIT || seen->error != 0)
        return;
    seen->error = run->error;
    wp_note(&seen->fault, wp_error_is_refusal(run->error) ? WP_REFUSED : WP_CALL_FAILS, true);
}

void wp_rest(const struct wp_run *run, unsigned round, int64_t length)
{
    /* Commits queue behind another program's flushes, and so fall into step with a steady one.
     * Every third rest is longer than two commits, so that it cannot hide in the gaps. */
    wp_pause((length + run->clock_step) * (round % 3 == 2 ? 5 : 2) / 2);
}
