#include "unit.h"
#include "sim.h"
#include "../../lib/util/random.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE = 4096, SIM_O_DSYNC = 1 << 28, SIM_O_SYNC = 3 << 28, SIM_O_DIRECT = 1 << 27 };
#define SIM_FLAGS (SIM_O_SYNC | SIM_O_DIRECT)
#define DISK "/sys/block/sda"

/* The table is the model's first member, and the model is the test's to change. */
struct sim *sim_of(const struct wp_os *os)
{
    union {
        const struct wp_os *os;
        struct sim *sim;
    } pun = {os};

    return pun.sim;
}

static const char *redirect(const struct sim *sim, const char *path, char *to)
{
    if (!wp_starts_with(path, "/proc/") && !wp_starts_with(path, "/sys/"))
        return path;
    wp_format(to, WP_PATH_MAX, "%s%s", sim->root, path);
    return to;
}

static void pass_time(struct sim *sim, int64_t time)
{
    sim->time += time + time * (int64_t)wp_random_below(&sim->random, sim->noise_percent + 1) / 100;
    sim->backlog = WP_MAX(sim->backlog - time, 0);
    if (sim->busy_neighbours && time > 100 * WP_MICROSECOND) {
        sim->flushes++;
        sim->sectors += 8;
    }
}

static int adopt(struct sim *sim, int fd, int flags)
{
    struct wp_stat status;
    unsigned i = 0;

    if (fd < 0)
        return fd;
    assert_in_range(fd, 0, SIM_FDS - 1);
    assert_int_equal(sim->real.stat_fd(&sim->real, fd, &status), 0);
    sim->open_fds++;
    sim->fd_flags[fd] = flags;
    sim->fd_files[fd] = NULL;
    if (status.kind == WP_FILE_OTHER)
        return fd;
    while (i < sim->file_count && sim->files[i].inode != status.inode)
        i++;
    assert_in_range(i, 0, SIM_FILES - 1);
    if (i == sim->file_count || (flags & O_CREAT) != 0)
        sim->files[i] = (struct sim_file){.inode = status.inode};
    sim->file_count += i == sim->file_count;
    sim->fd_files[fd] = &sim->files[i];
    return fd;
}

static int sim_open_path(WP_OS, const char *path, int flags)
{
    struct sim *sim = sim_of(os);
    char buffer[WP_PATH_MAX];
    int fd = sim->real.open_path(os, redirect(sim, path, buffer), flags & ~SIM_FLAGS);

    if (fd >= 0 && strstr(path, "/sda/stat") != NULL)
        sim->stat_fd = fd;
    return adopt(sim, fd, sim->flags == SIM_STUB ? flags & ~SIM_O_SYNC : flags);
}

static int sim_open_at(WP_OS, int dir, const char *name, int flags, unsigned mode)
{
    return adopt(sim_of(os), sim_of(os)->real.open_at(os, dir, name, flags, mode), flags);
}

static int sim_make_pipe(WP_OS, int *ends)
{
    assert_int_equal(sim_of(os)->real.make_pipe(os, ends), 0);
    adopt(sim_of(os), ends[0], 0);
    adopt(sim_of(os), ends[1], 0);
    return 0;
}

static int sim_close(WP_OS, int fd)
{
    struct sim *sim = sim_of(os);
    int result = sim->close_result;

    sim->close_result = 0;
    sim->open_fds--;
    if (fd == sim->stat_fd)
        sim->stat_fd = -1;
    if (fd == sim->memory_fd)
        sim->memory_fd = -1;
    assert_int_equal(close(fd), 0);
    return result;
}

int sim_fail(struct sim *sim, enum wp_call call, int error)
{
    if (call != WP_CALL_close)
        return error;
    sim->close_result = error;
    return 0;
}

static int sim_status_flags(WP_OS, int fd)
{
    return sim_of(os)->fd_flags[fd];
}

static int sim_stat_fd(WP_OS, int fd, struct wp_stat *out)
{
    struct sim *sim = sim_of(os);
    int result = sim->real.stat_fd(os, fd, out);

    out->major = 8;
    out->minor = 0;
    out->allocated = result == 0 && sim->fd_files[fd] != NULL ? sim->fd_files[fd]->allocated : 0;
    return result;
}

static int sim_stat_at(WP_OS, int dir, const char *name, int flags, struct wp_stat *out)
{
    char buffer[WP_PATH_MAX];
    int result = sim_of(os)->real.stat_at(os, dir, redirect(sim_of(os), name, buffer), flags, out);

    out->major = 8;
    out->minor = 0;
    return result;
}

static int sim_real_path(WP_OS, const char *path, char *out)
{
    char buffer[WP_PATH_MAX];

    return sim_of(os)->real.real_path(os, redirect(sim_of(os), path, buffer), out);
}

static int sim_read_at(WP_OS, int fd, void *to, size_t size, uint64_t at)
{
    const struct sim *sim = sim_of(os);

    if (fd != sim->stat_fd)
        return sim->real.read_at(os, fd, to, size, at);
    return snprintf(to, size, "   1 0 0 0 1 0 %8" PRIu64 " 0 0 0 0 0 0 0 0 %" PRIu64 " 0\n",
                    sim->sectors, sim->flushes);
}

static void write_out(struct sim *sim, struct sim_file *file)
{
    sim->waits += memchr(file->dirty, true, SIM_PAGES) != NULL;
    for (size_t page = 0; page < SIM_PAGES; page++) {
        if (file->dirty[page]) {
            sim->sectors += PAGE / 512;
            sim->backlog += PAGE * sim->drain_time;
            pass_time(sim, PAGE * sim->byte_time);
        }
        file->dirty[page] = false;
    }
}

static int model_sync(struct sim *sim, int fd, enum sim_sync how, bool with_metadata)
{
    struct sim_file *file = sim->fd_files[fd];
    bool journal =
        with_metadata ||
        (file != NULL && ((file->unwritten && !sim->journals_pages_only) || file->grown) &&
         !sim->unwritten_is_free);

    if (how == SIM_STUB || fd == sim->memory_fd)
        return 0;
    if (file == NULL)
        return sim->syncs_pipes ? 0 : -EINVAL;
    if (how == SIM_IDLE ||
        (sim->syncs_own_writes_only && (sim->fd_flags[fd] & O_ACCMODE) == O_RDONLY))
        return 0;
    write_out(sim, file);
    if (with_metadata || (file->grown && how != SIM_DATA_ONLY)) {
        sim->sectors += 3 * PAGE / 512;
        sim->waits++;
    }
    journal &= how != SIM_DATA_ONLY;
    if (sim->no_barriers || (how == SIM_FUA && !file->grown))
        how = SIM_NO_FLUSH;
    file->grown = false;
    if (how == SIM_NO_FLUSH ||
        (how == SIM_SKIPS_LATER && ++sim->syncs > 20 && sim->syncs % 3 == 0)) {
        pass_time(sim, 200 * WP_MICROSECOND);
        return 0;
    }
    sim->flushes += journal ? 2 : 1;
    sim->waits++;
    pass_time(sim, sim->backlog + (journal ? 2 : 1) * sim->flush_time);
    return 0;
}

static void dirty_range(struct sim *sim, struct sim_file *file, uint64_t at, uint64_t size)
{
    for (uint64_t page = at / PAGE; page * PAGE < at + size; page++) {
        sim->charged += file->dirty[page % SIM_PAGES] ? 0 : PAGE;
        file->grown |= !file->written[page % SIM_PAGES];
        file->dirty[page % SIM_PAGES] = file->written[page % SIM_PAGES] = true;
    }
    if (file->unwritten && at < file->data_end)
        sim->time += sim->rewrite_time;
    if (at >= file->data_end && sim->written > sim->thin_from)
        sim->time += (int64_t)size * sim->byte_time;
    file->grown |= at + size > file->data_end && !(file->reserved && sim->journals_pages_only);
    file->data_end = WP_MAX(file->data_end, at + size);
    file->allocated = WP_MAX(file->allocated, at + size);
    sim->written += size;
    pass_time(sim, sim->written > sim->slow_bytes_from && sim->written < sim->slow_bytes_to
                       ? 20 * WP_MILLISECOND
                       : 2 * WP_MICROSECOND);
}

static void look_for_repeat(struct sim *sim, const char *from, size_t size, uint64_t at)
{
    uint64_t word = 0;

    if (size >= sizeof word)
        memcpy(&word, from + size - sizeof word, sizeof word);
    sim->repeats += word != 0 && word == sim->last_word && at == sim->last_end;
    sim->last_word = word;
    sim->last_end = at + size;
}

static int sim_write_at(WP_OS, int fd, const void *from, size_t size, uint64_t at)
{
    struct sim *sim = sim_of(os);
    int flags = sim->fd_flags[fd];
    int count = sim->real.write_at(os, fd, from, sim->short_writes ? WP_MIN(size, 5000) : size, at);

    assert_true(at + size <= sim->size_limit);
    if (count <= 0 || fd == sim->memory_fd)
        return count;
    look_for_repeat(sim, from, (size_t)count, at);
    dirty_range(sim, sim->fd_files[fd], at, (uint64_t)count);
    if (flags & SIM_O_DIRECT)
        write_out(sim, sim->fd_files[fd]);
    if (sim->fua_time > 0 && (flags & SIM_FLAGS) == (SIM_O_DSYNC | SIM_O_DIRECT) &&
        !sim->fd_files[fd]->grown)
        pass_time(sim, sim->fua_time);
    else if (flags & SIM_O_SYNC)
        model_sync(sim, fd,
                   sim->flags_skip_reserved && sim->fd_files[fd]->reserved ? SIM_NO_FLUSH
                                                                           : sim->flags,
                   (flags & SIM_O_SYNC) == SIM_O_SYNC);
    return count;
}

static int sim_write_next(WP_OS, int fd, const void *from, size_t size)
{
    off_t at = lseek(fd, 0, sim_of(os)->fd_flags[fd] & O_APPEND ? SEEK_END : SEEK_CUR);
    int count = sim_write_at(os, fd, from, size, (uint64_t)at);

    lseek(fd, at + WP_MAX(count, 0), SEEK_SET);
    return count;
}

static int sim_set_size(WP_OS, int fd, uint64_t size)
{
    assert_true(size <= sim_of(os)->size_limit);
    sim_of(os)->fd_files[fd]->unwritten = true;
    /* As FreeBSD's UFS, which gives the file its last block. */
    if (sim_of(os)->allocation == SIM_KERNEL_WRITES && size >= PAGE) {
        sim_of(os)->fd_files[fd]->data_end = size;
        sim_of(os)->fd_files[fd]->allocated += PAGE;
    }
    return sim_of(os)->real.set_size(os, fd, size);
}

static int sim_sync_data(WP_OS, int fd)
{
    pass_time(sim_of(os), sim_of(os)->call_delay);
    return model_sync(sim_of(os), fd, sim_of(os)->calls, false);
}

static int sim_sync_all(WP_OS, int fd)
{
    pass_time(sim_of(os), sim_of(os)->call_delay);
    return model_sync(sim_of(os), fd, sim_of(os)->calls, true);
}

static int sim_sync_through(WP_OS, int fd)
{
    if (!os->platform.has[WP_HAS_FULL_FSYNC] && !os->platform.leaves_drive_cache)
        return -ENOSYS;
    sim_of(os)->full_syncs++;
    if (sim_of(os)->full_sync_error != 0)
        return -sim_of(os)->full_sync_error;
    return model_sync(sim_of(os), fd, SIM_HONEST, false);
}

static int sim_sync_volume(WP_OS, int fd)
{
    for (unsigned i = 0; i < sim_of(os)->file_count; i++)
        write_out(sim_of(os), &sim_of(os)->files[i]);
    return sim_sync_all(os, fd);
}

static int sim_start_writeback(WP_OS, int fd)
{
    write_out(sim_of(os), sim_of(os)->fd_files[fd]);
    return 0;
}

/* What stands in for libc's calls does not stand in for this one. */
static int sim_sync_in_kernel(WP_OS, int fd)
{
    return model_sync(sim_of(os), fd, SIM_HONEST, false);
}

static int sim_open_in_memory(WP_OS, int flags)
{
    struct sim *sim = sim_of(os);

    sim->memory_fd = adopt(sim, sim->real.open_in_memory(&sim->real, flags & ~SIM_FLAGS), flags);
    return sim->memory_fd;
}

static int sim_waits(WP_OS, uint64_t *count)
{
    *count = sim_of(os)->waits;
    return sim_of(os)->hides_waits ? -ENOSYS : 0;
}

static int sim_allocate_raw(WP_OS, int fd, uint64_t at, uint64_t size)
{
    struct sim *sim = sim_of(os);

    if (sim->allocation == SIM_REFUSES || sim->allocation == SIM_LIBC_WRITES)
        return -sim->refusal;
    sim->fd_files[fd]->reserved = true;
    if (sim->allocation == SIM_RESERVES)
        sim->fd_files[fd]->allocated = at + size;
    return sim_set_size(os, fd, at + size);
}

static int sim_allocate_libc(WP_OS, int fd, uint64_t at, uint64_t size)
{
    struct sim *sim = sim_of(os);

    if (sim->allocation != SIM_LIBC_WRITES && sim->allocation != SIM_KERNEL_WRITES)
        return sim_allocate_raw(os, fd, at, size);
    dirty_range(sim, sim->fd_files[fd], at, size);
    return sim->real.set_size(os, fd, at + size);
}

static int sim_allocate_zeroes(WP_OS, int fd, uint64_t at, uint64_t size)
{
    (void)os, (void)fd, (void)at, (void)size;
    return -EOPNOTSUPP;
}

static int sim_allocate_some(WP_OS, int fd, uint64_t size, uint64_t *got)
{
    *got = WP_MIN(size, sim_of(os)->most_reserved);
    sim_of(os)->fd_files[fd]->allocated += *got;
    return 0;
}

static int sim_volume(WP_OS, int fd, struct wp_volume *out)
{
    (void)fd;
    *out =
        (struct wp_volume){.total = 100 * WP_GIB, .avail = sim_of(os)->avail, .block_size = PAGE};
    WP_SET(out->type, "%s", sim_of(os)->filesystem);
    return 0;
}

static int sim_attributes(WP_OS, int fd, struct wp_attributes *out)
{
    (void)os, (void)fd, (void)out;
    return -ENOTTY;
}

static int sim_direct_alignment(WP_OS, int fd)
{
    (void)os, (void)fd;
    return PAGE;
}

static int sim_size_limit(WP_OS, uint64_t *bytes)
{
    *bytes = sim_of(os)->size_limit;
    return 0;
}

static int sim_charged(WP_OS, uint64_t *bytes)
{
    *bytes = sim_of(os)->no_accounting ? 0 : sim_of(os)->charged;
    return 0;
}

static int sim_cached(WP_OS, int fd, uint64_t at, uint64_t size, struct wp_cached *out)
{
    *out = (struct wp_cached){0, 0, 0};
    for (size_t page = at / PAGE; page < SIM_PAGES && (size == 0 || page * PAGE < at + size);
         page++)
        out->dirty += sim_of(os)->fd_files[fd]->dirty[page];
    out->present = out->dirty;
    return sim_of(os)->no_cachestat ? -ENOSYS : 0;
}

static int sim_mapped(WP_OS, int fd, uint64_t size, uint64_t *bytes)
{
    *bytes = WP_MIN(size, sim_of(os)->fd_files[fd]->allocated);
    return 0;
}

static int sim_has_data(WP_OS, int fd)
{
    return sim_of(os)->fd_files[fd]->data_end > 0;
}

static int sim_now(WP_OS, int64_t *time)
{
    struct sim *sim = sim_of(os);

    sim->time += 30;
    *time = sim->clock_step > 0 ? sim->time / sim->clock_step * sim->clock_step : WP_SECOND;
    return 0;
}

static int sim_pause(WP_OS, int64_t time)
{
    pass_time(sim_of(os), time);
    return 0;
}

static int sim_identity(WP_OS, struct wp_identity *out)
{
    const struct sim *sim = sim_of(os);
    int result = sim->real.identity(&sim->real, out);

    WP_SET(out->kernel, "%s", sim->kernel);
    return result;
}

static void install_model(struct wp_os *os)
{
    os->identity = sim_identity;
    os->platform = (struct wp_platform){.flags = {0, SIM_O_DSYNC, SIM_O_SYNC, SIM_O_DIRECT}};
    for (int feature = 0; feature < WP_FEATURES; feature++)
        os->platform.has[feature] = feature != WP_HAS_FULL_FSYNC;
#define MODEL(name) os->name = sim_##name
    MODEL(open_path), MODEL(open_at), MODEL(make_pipe), MODEL(close), MODEL(status_flags);
    MODEL(stat_fd), MODEL(stat_at), MODEL(real_path), MODEL(read_at), MODEL(write_at);
    MODEL(set_size), MODEL(sync_data), MODEL(sync_all), MODEL(sync_through), MODEL(sync_volume);
    MODEL(start_writeback), MODEL(allocate_raw), MODEL(allocate_libc), MODEL(allocate_zeroes);
    MODEL(allocate_some), MODEL(volume), MODEL(attributes), MODEL(direct_alignment);
    MODEL(size_limit), MODEL(charged), MODEL(cached), MODEL(mapped), MODEL(has_data);
    MODEL(write_next), MODEL(now), MODEL(pause), MODEL(sync_in_kernel), MODEL(open_in_memory);
    MODEL(waits);
    os->write_back = sim_start_writeback;
}

static void make_way(const struct sim *sim, const char *path, char *full)
{
    wp_format(full, WP_PATH_MAX, "%s%s", sim->root, path);
    for (char *slash = full + strlen(sim->root) + 1; (slash = strchr(slash, '/')) != NULL;
         slash++) {
        *slash = '\0';
        assert_true(mkdir(full, 0700) == 0 || errno == EEXIST);
        *slash = '/';
    }
    unlink(full);
}

void sim_put(const struct sim *sim, const char *path, const char *text)
{
    char full[WP_PATH_MAX];
    FILE *file;

    make_way(sim, path, full);
    if (text == NULL)
        return;
    file = fopen(full, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", text);
    assert_int_equal(fclose(file), 0);
}

void sim_link(const struct sim *sim, const char *path, const char *target)
{
    char full[WP_PATH_MAX];
    char resolved[WP_PATH_MAX];

    make_way(sim, path, full);
    assert_int_equal(symlink(redirect(sim, target, resolved), full), 0);
}

void sim_mount(struct sim *sim, const char *type, const char *options)
{
    char text[WP_LINE_MAX];

    sim->filesystem = type;
    WP_SET(text,
           "1 1 0:5 / /dev rw - tmpfs none rw\n2 1 8:0 / /a\\040b rw shared:1 - %s /dev/sda %s",
           type, options);
    sim_put(sim, "/proc/self/mountinfo", text);
}

int sim_start(void **state)
{
    struct sim *sim = calloc(1, sizeof *sim);
    char relative[] = "sim-XXXXXX";
    char absolute[WP_PATH_MAX];

    assert_non_null(sim);
    wp_os_native(&sim->real);
    assert_non_null(mkdtemp(relative));
    assert_int_equal(sim->real.real_path(&sim->real, relative, absolute), 0);
    assert_true(WP_SET(sim->root, "%s", absolute) && WP_SET(sim->directory, "%s/data", absolute));
    assert_int_equal(mkdir(sim->directory, 0700), 0);
    sim->os = sim->real;
    install_model(&sim->os);
    sim->kernel = "Linux 6.1.0";
    sim->refusal = EOPNOTSUPP;
    sim->most_reserved = sim->size_limit = sim->thin_from = UINT64_MAX;
    sim->flush_time = 8 * WP_MILLISECOND;
    sim->byte_time = 10;
    sim->clock_step = 1;
    sim->avail = 50 * WP_GIB;
    sim->stat_fd = sim->memory_fd = -1;
    sim->timing = wp_run_races;
    wp_settings_init(&sim->settings);
    sim_mount(sim, "ext4", "rw");
    sim_put(sim, DISK "/stat", "");
    sim_put(sim, DISK "/mq", "");
    sim_put(sim, DISK "/queue/write_cache", "write back");
    sim_put(sim, DISK "/queue/physical_block_size", "4096");
    sim_link(sim, "/sys/dev/block/8:0", DISK);
    sim_link(sim, "/sys/class/block/sda", DISK);
    *state = sim;
    return 0;
}

static int remove_visited(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int complain_of_entry(void *data, const char *name)
{
    (void)data;
    print_error("left behind: %s\n", name);
    return 1;
}

void sim_assert_tidy(const struct sim *sim)
{
    int dir = open(sim->directory, O_RDONLY);

    assert_int_equal(sim->real.list(&sim->real, dir, complain_of_entry, NULL), 0);
    close(dir);
    assert_int_equal(sim->open_fds, 0);
}

int sim_stop(void **state)
{
    struct sim *sim = *state;

    sim_assert_tidy(sim);
    assert_int_equal(nftw(sim->root, remove_visited, 8, FTW_DEPTH | FTW_PHYS), 0);
    free(sim);
    return 0;
}

void sim_option(struct sim *sim, const char *name, const char *value)
{
    assert_int_equal(wp_settings_set(&sim->settings, name, value, sim->error), 0);
}

int sim_try(struct sim *sim, const struct wp_os *os)
{
    struct wp_request request = {os, sim->settings, {0}, sim->directory, sim->timing};
    int result = wp_settings_complete(&request.settings, &os->platform, sim->error);

    sim->file_count = 0;
    return result < 0 ? result : wp_run(&request, &sim->record, &sim->report, sim->error);
}

const struct wp_report *sim_run(struct sim *sim)
{
    assert_int_equal(sim_try(sim, &sim->os), 0);
    wp_advise(&sim->report);
    return &sim->report;
}
