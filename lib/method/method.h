/* method/: the operations that hosts call and that the probes time.
 *
 * They are the same code, so a timing is a timing of what the host will run. Each file expands its
 * choice's rows from model/methods.h into a table of functions. */
#ifndef WP_METHOD_H
#define WP_METHOD_H

#include "../model/methods.h"
#include "../os/os.h"

#define WP_FUNCTIONS_OF(choice, constant, name, needs, traits, caveat, ...)                        \
    [WALPROBE_##choice##_##constant] = {__VA_ARGS__},

/* The flags that a sync method adds to open: 0 if it syncs with a call. */
int wp_sync_open_flags(const struct wp_os *os, int method);
/* Ends a commit. Never retried: after a failure the kernel may have dropped the data. */
int wp_sync(const struct wp_os *os, int fd, int method);
/* Syncs a file or directory with all its metadata, as far as the platform can. */
int wp_sync_fully(const struct wp_os *os, int fd);

/* Grows FD to SIZE with a METHOD of the preallocation or the extension CHOICE. Returns the method
 * that did it, which is write_zeros if the other was refused. */
int wp_grow(const struct wp_os *os, int fd, uint64_t size, int choice, int method);
/* Creates NAME in DIR durably, or leaves nothing; returns the method that did it. */
int wp_segment_create(const struct wp_os *os, int dir, const char *name, uint64_t size,
                      unsigned mode, int method);

/* For each new file of a tree, once it is written. */
int wp_tree_note_file(const struct wp_os *os, int fd, int method);
/* Makes all under DIR durable, and its own entry. FILES_NOTED: each file had the call above. */
int wp_tree_sync(const struct wp_os *os, int dir, int method, bool files_noted);

#endif
