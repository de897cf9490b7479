/* A volatile write cache: a write reaches the platter at the next flush, or at once with FUA. */
#ifndef WP_DISK_CACHE_H
#define WP_DISK_CACHE_H

#include "disk.h"

struct disk_cache {
    size_t size;
    char *platter;       /* what a power cut would leave */
    char *view;          /* what a read finds */
    uint64_t *cached_at; /* by page; 0 if it is not cached */
    size_t *cached, cached_count;
};

/* The platter is the file IMAGE, of whole pages. Whatever the result, the caller may end with
 * disk_close_cache. */
int disk_open_cache(struct disk_cache *cache, int image);
void disk_close_cache(struct disk_cache *cache);
/* NOW is by any clock that never shows 0. A flush leaves out the pages that were cached after it.
 * Returns the bytes moved. */
int disk_use_cache(struct disk_cache *cache, const struct disk_request *request, uint64_t now);
/* Lets a random half of the cache reach the platter, in pieces of UNIT bytes, which divides a page.
 */
void disk_tear_cache(struct disk_cache *cache, uint64_t seed, size_t unit);

#endif
