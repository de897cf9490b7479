/* The page cache, the filesystem's journal and the disk: what a write or a sync does and takes. */
#include "kernel.h"

void sim_pass_time(int64_t time)
{
    struct sim *sim = machine;

    sim->time += time + time * (int64_t)wp_random_below(&sim->random, sim->noise_percent + 1) / 100;
    sim->backlog = WP_MAX(sim->backlog - time, 0);
    if (sim->busy_neighbours && time > 100 * WP_MICROSECOND) {
        sim->flushes++;
        sim->sectors += 8;
    }
}

void write_out(struct node *node)
{
    struct sim *sim = machine;

    sim->waits += node->dirty_to > 0;
    for (size_t page = node->dirty_from; page < node->dirty_to; page++) {
        if (node->pages[page].is_dirty) {
            sim->sectors += PAGE / 512;
            sim->backlog += PAGE * sim->drain_time;
            sim_pass_time(PAGE * sim->byte_time);
        }
        node->pages[page].is_dirty = false;
    }
    node->dirty_to = 0;
}

int sync_file(const struct descriptor *file, enum sim_sync how, bool with_metadata)
{
    struct sim *sim = machine;
    struct node *node = file->node;
    bool is_converted = node->grown || (node->unwritten && !sim->journals_pages_only);
    bool journal = with_metadata || (is_converted && !sim->unwritten_is_free);

    if (how == SIM_STUB || node->is_in_memory)
        return 0;
    if (S_ISFIFO(node->kind))
        return sim->syncs_pipes ? 0 : EINVAL;
    if (how == SIM_IDLE || (sim->syncs_own_writes_only && !file->has_written))
        return 0;
    write_out(node);
    if (with_metadata || (node->grown && how != SIM_DATA_ONLY)) {
        sim->sectors += 3 * PAGE / 512;
        sim->waits++;
    }
    journal &= how != SIM_DATA_ONLY;
    if (sim->no_barriers || (how == SIM_FUA && !node->grown))
        how = SIM_NO_FLUSH;
    node->grown = false;
    if (how == SIM_NO_FLUSH ||
        (how == SIM_SKIPS_LATER && ++sim->syncs > 20 && sim->syncs % 3 == 0)) {
        sim_pass_time(200 * WP_MICROSECOND);
        return 0;
    }
    sim->flushes += journal ? 2 : 1;
    sim->waits++;
    sim_pass_time(sim->backlog + (journal ? 2 : 1) * sim->flush_time);
    return 0;
}

static struct page *dirty_page(struct node *node, size_t number)
{
    if (number >= node->page_count) {
        size_t count = number + number / 4 + 16;
        struct page *pages = realloc(node->pages, count * sizeof *pages);

        assert_non_null(pages);
        memset(pages + node->page_count, 0, (count - node->page_count) * sizeof *pages);
        node->pages = pages;
        node->page_count = count;
    }
    struct page *page = &node->pages[number];
    if (page->bytes == NULL) {
        page->bytes = calloc(1, PAGE);
        node->grown = true;
        node->allocated += number * PAGE < node->reserved ? 0 : PAGE;
    }
    machine->charged += page->is_dirty ? 0 : PAGE;
    page->is_dirty = true;
    node->dirty_from = node->dirty_to > 0 ? WP_MIN(node->dirty_from, number) : number;
    node->dirty_to = WP_MAX(node->dirty_to, number + 1);
    return page;
}

/* FROM is NULL for zeros. */
static void write_to_cache(struct node *node, const char *from, size_t size, uint64_t at)
{
    struct sim *sim = machine;

    for (size_t done = 0, part; done < size; done += part) {
        size_t offset = (at + done) % PAGE;
        struct page *page = dirty_page(node, (at + done) / PAGE);

        part = WP_MIN(size - done, PAGE - offset);
        if (from != NULL)
            memcpy(page->bytes + offset, from + done, part);
    }
    if (node->unwritten && at < node->data_end)
        sim->time += sim->rewrite_time;
    if (at >= node->data_end && sim->written > sim->thin_from)
        sim->time += (int64_t)size * sim->byte_time;
    node->grown |= at + size > node->data_end && !(node->reserved > 0 && sim->journals_pages_only);
    node->data_end = WP_MAX(node->data_end, at + size);
    node->size = WP_MAX(node->size, at + size);
    sim->written += size;
    sim_pass_time(sim->written > sim->slow_bytes_from && sim->written < sim->slow_bytes_to
                      ? 20 * WP_MILLISECOND
                      : 2 * WP_MICROSECOND);
}

static void look_for_repeat(const char *from, size_t size, uint64_t at)
{
    struct sim *sim = machine;
    uint64_t word = 0;

    if (from != NULL && size >= sizeof word)
        memcpy(&word, from + size - sizeof word, sizeof word);
    sim->repeats += word != 0 && word == sim->last_word && at == sim->last_end;
    sim->last_word = word;
    sim->last_end = at + size;
}

void write_file(struct descriptor *file, const char *from, size_t size, uint64_t at)
{
    struct sim *sim = machine;
    struct node *node = file->node;
    bool is_direct = (file->flags & O_DIRECT) != 0 && !sim->ignores_direct;
    int sync_flags = file->flags & O_SYNC;

    assert_true(at + size <= sim->size_limit);
    if (node->is_in_memory)
        return;
    if (sim->on_write != NULL)
        sim->on_write(file, from, size, at);
    file->has_written = true;
    look_for_repeat(from, size, at);
    write_to_cache(node, from, size, at);
    if (is_direct)
        write_out(node);
    if (sim->fua_time > 0 && is_direct && sync_flags == O_DSYNC && !node->grown)
        sim_pass_time(sim->fua_time);
    else if (sync_flags != 0)
        sync_file(file, sim->flags_skip_reserved && node->reserved > 0 ? SIM_NO_FLUSH : sim->flags,
                  sync_flags == O_SYNC);
}

size_t read_file(const struct node *node, char *to, size_t size, uint64_t at)
{
    size = at < node->size ? (size_t)WP_MIN(size, node->size - at) : 0;
    memset(to, 0, size);
    for (size_t done = 0, part; done < size; done += part) {
        size_t offset = (at + done) % PAGE;
        size_t page = (at + done) / PAGE;

        part = WP_MIN(size - done, PAGE - offset);
        if (page < node->page_count && node->pages[page].bytes != NULL)
            memcpy(to + done, node->pages[page].bytes + offset, part);
    }
    return size;
}
