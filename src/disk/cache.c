#include "cache.h"

#include <sys/mman.h>
#include <sys/stat.h>

static char *map_image(int image, size_t size, int sharing)
{
    void *map = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_NORESERVE, image, 0);

    return map == MAP_FAILED ? NULL : map;
}

int disk_open_cache(struct disk_cache *cache, int image)
{
    struct stat status;

    *cache = (struct disk_cache){0};
    if (fstat(image, &status) < 0)
        return -errno;
    if (status.st_size == 0 || status.st_size % DISK_PAGE_BYTES != 0)
        return -EINVAL;
    cache->size = (size_t)status.st_size;
    cache->platter = map_image(image, cache->size, MAP_SHARED);
    cache->view = map_image(image, cache->size, MAP_PRIVATE);
    cache->cached_at = calloc(cache->size / DISK_PAGE_BYTES, sizeof *cache->cached_at);
    cache->cached = calloc(cache->size / DISK_PAGE_BYTES, sizeof *cache->cached);
    if (cache->platter == NULL || cache->view == NULL || cache->cached_at == NULL ||
        cache->cached == NULL)
        return -ENOMEM;
    return 0;
}

void disk_close_cache(struct disk_cache *cache)
{
    if (cache->platter != NULL)
        munmap(cache->platter, cache->size);
    if (cache->view != NULL)
        munmap(cache->view, cache->size);
    free(cache->cached_at);
    free(cache->cached);
    *cache = (struct disk_cache){0};
}

static void store(struct disk_cache *cache, size_t at, size_t size)
{
    memcpy(cache->platter + at, cache->view + at, size);
}

static void take_write(struct disk_cache *cache, const struct disk_request *request, uint64_t now)
{
    size_t end = request->at + request->size;

    memcpy(cache->view + request->at, request->from, request->size);
    if (request->fua) {
        store(cache, request->at, request->size);
        return;
    }
    for (size_t page = request->at / DISK_PAGE_BYTES; page * DISK_PAGE_BYTES < end; page++) {
        if (cache->cached_at[page] != 0)
            continue;
        cache->cached[cache->cached_count++] = page;
        cache->cached_at[page] = now;
    }
}

static void flush(struct disk_cache *cache, uint64_t now)
{
    size_t left = 0;

    for (size_t i = 0; i < cache->cached_count; i++) {
        size_t page = cache->cached[i];

        if (cache->cached_at[page] > now) {
            cache->cached[left++] = page;
        } else {
            store(cache, page * DISK_PAGE_BYTES, DISK_PAGE_BYTES);
            cache->cached_at[page] = 0;
        }
    }
    cache->cached_count = left;
}

int disk_use_cache(struct disk_cache *cache, const struct disk_request *request, uint64_t now)
{
    switch (request->operation) {
    case DISK_READ:
        memcpy(request->to, cache->view + request->at, request->size);
        break;
    case DISK_WRITE:
        take_write(cache, request, now);
        break;
    case DISK_FLUSH:
        flush(cache, now);
        break;
    }
    return (int)request->size;
}

void disk_tear_cache(struct disk_cache *cache, uint64_t seed, size_t unit)
{
    for (size_t i = 0; i < cache->cached_count; i++)
        for (size_t at = 0; at < DISK_PAGE_BYTES; at += unit)
            if (wp_random_below(&seed, 2) == 0)
                store(cache, cache->cached[i] * DISK_PAGE_BYTES + at, unit);
}
