/* A private directory for a run's files, inside the probed directory.
 *
 * It is named walprobe-scratch-XXXXXXXXCCCC, where C is a checksum of X, and holds "lock" and
 * files named "N.tmp". The lock is held for as long as the run lives. A later run clears a
 * directory only if its name checks, its lock is free, and then only files named as above. */
#ifndef WP_SCRATCH_H
#define WP_SCRATCH_H

#include "../os/os.h"

struct wp_scratch {
    const struct wp_os *os;
    int parent; /* borrowed */
    int dir, lock;
    unsigned files; /* names handed out so far */
    char name[WP_NAME_MAX];
    char path[WP_PATH_MAX];
};

void wp_scratch_clear_stale(const struct wp_os *os, int parent);

/* PARENT is a descriptor of PARENT_PATH. On failure there is nothing to remove. */
int wp_scratch_create(struct wp_scratch *scratch, const struct wp_os *os, int parent,
                      const char *parent_path);
void wp_scratch_remove(struct wp_scratch *scratch);

/* Puts a name that is not yet in use in NAME, of WP_NAME_MAX bytes. */
void wp_scratch_next_name(struct wp_scratch *scratch, char *name);
/* Creates an empty file under the next name, and returns its descriptor. */
int wp_scratch_new_file(struct wp_scratch *scratch, char *name);
/* Opens NAME by its path as a database would, and makes sure that the path led to our file. */
int wp_scratch_open(const struct wp_scratch *scratch, const char *name, int flags);
/* Removes the files made so far. Descriptors of them stay valid. */
void wp_scratch_empty(const struct wp_scratch *scratch);

#endif
