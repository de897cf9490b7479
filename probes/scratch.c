/* The scratch directory is named walprobe-scratch-XXXXXXXXCCCC, where C is a checksum of X. It
 * holds "lock", and files from "0.tmp" up. The lock is held while the run lives. A later run clears
 * a directory only if its name checks and its lock is free, and then only of such files. */
#include "run.h"

#include <dirent.h>
#include <sys/file.h>

#define SCRATCH_PREFIX "walprobe-scratch-"
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

static void name_scratch(char *name, uint32_t number)
{
    unsigned checksum = wp_random_below(&(uint64_t){number}, 0x10000);

    wp_format(name, WP_NAME_MAX, SCRATCH_PREFIX "%08" PRIx32 "%04x", number, checksum);
}

/* Takes both descriptors. The lock is closed first: NFS keeps an open file under a hidden name. */
static void clear_scratch(int parent, const char *name, int *scratch, int *lock)
{
    wp_close(lock);
    (void)unlinkat(*scratch, "lock", 0);
    wp_close(scratch);
    (void)unlinkat(parent, name, AT_REMOVEDIR);
}

static void clear_if_stale(int parent, const char *name)
{
    char expected[WP_NAME_MAX] = "";

    if (wp_starts_with(name, SCRATCH_PREFIX))
        name_scratch(expected, (uint32_t)(strtoull(name + strlen(SCRATCH_PREFIX), NULL, 16) >> 16));
    if (!wp_is_same(name, expected))
        return;
    int scratch = openat(parent, name, DIRECTORY_FLAGS);
    /* NFS grants an exclusive lock only to a writer. */
    int lock = openat(scratch, "lock", O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0) {
        wp_remove_files(scratch, 4096); /* it may have died while it removed them */
        clear_scratch(parent, name, &scratch, &lock);
    }
    wp_close(&lock);
    wp_close(&scratch);
}

void wp_make_scratch(struct wp_run *run)
{
    DIR *entries = opendir(run->directory);

    for (struct dirent *entry; entries != NULL && (entry = readdir(entries)) != NULL;)
        clear_if_stale(run->parent, entry->d_name);
    if (entries != NULL)
        closedir(entries);
    /* A sandbox that forbids these should say so while there is nothing to leave behind. */
    (void)flock(-1, LOCK_EX | LOCK_NB);
    if (wp_error_is_refusal(wp_result(unlinkat(run->parent, "", 0))))
        wp_take_result(run, -errno);
    name_scratch(run->scratch_name,
                 (uint32_t)wp_random(
                     &(uint64_t){(uint64_t)wp_clock() ^ (uintptr_t)run ^ (uint64_t)getpid()}));
    WP_DO(run, wp_result(mkdirat(run->parent, run->scratch_name, 0700)));
    WP_DO(run, run->scratch = wp_result(openat(run->parent, run->scratch_name, DIRECTORY_FLAGS)));
    /* A database's backups stop at files of root's that they cannot read, whatever its umask. */
    (void)fchmod(run->scratch, geteuid() == 0 ? 0755 : 0700);
    /* It gets its name once it is locked, or another run could take it for a dead one's. Where
     * there are no locks, no other run can take this one either. */
    run->lock = wp_new_file(run, 0);
    (void)flock(run->lock, LOCK_EX | LOCK_NB);
    WP_DO(run, wp_result(renameat(run->scratch, "0.tmp", run->scratch, "lock")));
}

void wp_remove_scratch(struct wp_run *run)
{
    wp_remove_files(run->scratch, run->most_files);
    if (run->scratch_name[0] != '\0')
        clear_scratch(run->parent, run->scratch_name, &run->scratch, &run->lock);
}

int wp_reopen(struct wp_run *run, unsigned number, int flags)
{
    char path[WP_PATH_MAX + WP_NAME_MAX];
    struct stat ours = {0};
    struct stat opened = {0};
    int fd = -1;

    /* By its path, as a database would. That may have been changed to lead to another's file. */
    WP_SET(path, "%s/%s/%u.tmp", run->directory, run->scratch_name, number);
    WP_DO(run, fd = wp_result(open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC | flags, 0644)));
    WP_DO(run, wp_result(fstat(fd, &opened)));
    WP_DO(run,
          wp_result(fstatat(run->scratch, strrchr(path, '/') + 1, &ours, AT_SYMLINK_NOFOLLOW)));
    if (run->error == 0 && (ours.st_ino != opened.st_ino || ours.st_dev != opened.st_dev))
        run->error = -ESTALE;
    if (run->error < 0)
        wp_close(&fd);
    return fd;
}

int wp_new_file(struct wp_run *run, int flags)
{
    int fd = wp_reopen(run, run->files, O_CREAT | O_EXCL | flags);

    (void)fchmod(fd, 0644);
    run->most_files = WP_MAX(run->most_files, run->files + 1);
    run->files += fd >= 0;
    return fd;
}
