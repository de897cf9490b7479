/* The operations that a database performs, and that the probes time. */
#ifndef WP_METHOD_H
#define WP_METHOD_H

#include "../model/methods.h"

/* The flags that a sync method adds to open: 0 if it syncs with a call. */
int wp_sync_open_flags(const struct wp_os *os, int method);
/* Ends a commit. Never retried: after a failure the kernel may have dropped the data. */
int wp_sync(const struct wp_os *os, int fd, int method);
/* The method that syncs a file or directory with all its metadata, as far as the platform can. */
int wp_full_sync_method(const struct wp_os *os);
int wp_sync_fully(const struct wp_os *os, int fd);

/* Grows FD to SIZE with a WALPROBE_PREALLOC_* method; returns the method that did it. */
int wp_grow(const struct wp_os *os, int fd, uint64_t size, int method);
/* Creates NAME in DIR durably, or leaves nothing; returns the method that did it. */
int wp_segment_create(const struct wp_os *os, int dir, const char *name, uint64_t size,
                      unsigned mode, int method);

/* For each new file of a tree, once it is written. */
int wp_tree_note_file(const struct wp_os *os, int fd, int method);
/* Makes all under DIR durable, and its own entry. FILES_NOTED: each file had the call above. */
int wp_tree_sync(const struct wp_os *os, int dir, int method, bool files_noted);

#endif
