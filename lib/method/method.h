/* method/: the operations that hosts call and that the probes time.
 *
 * They are the same code, so a timing is a timing of what the host will run. Each file has a table
 * of the functions of its choice's methods. */
#ifndef WP_METHOD_H
#define WP_METHOD_H

#include "../model/methods.h"
#include "../os/os.h"

/* The flags that a sync method adds to open: 0 if it syncs with a call. */
int wp_sync_open_flags(const struct wp_os *os, int method);
/* Ends a commit with the method's bare call, so that a probe sees a refusal. Never retried: after a
 * failure the kernel may have dropped the data. */
int wp_sync(const struct wp_os *os, int fd, int method);
/* Syncs a file or directory with all its metadata, as far as the platform can: with fsync where
 * the call that flushes the drive is absent or refused. */
int wp_sync_fully(const struct wp_os *os, int fd);
/* Starts the write-back of a file, if the system has a way. That makes nothing durable. */
int wp_start_writing(const struct wp_os *os, int fd);

/* Grows FD to SIZE with a METHOD of the preallocation or the extension CHOICE. Returns the method
 * that did it, which is write_zeros if the other was refused. */
int wp_grow(const struct wp_os *os, int fd, uint64_t size, int choice, int method);
/* Creates PATH from DIR durably, as a draft; returns the method that did it. */
int wp_segment_create(const struct wp_os *os, int dir, const char *path, uint64_t size,
                      unsigned mode, int method);

/* A file on its way to PATH from DIR; see draft.c. The caller sets the first three members. */
#define WP_DRAFT_PREFIX ".walprobe-draft-"
struct wp_draft {
    int dir;
    const char *path;
    bool replaces;  /* or else an existing file gives -EEXIST */
    int fd, prefix; /* the length of the directories in PATH */
    char name[WP_PATH_MAX];
};
int wp_draft_open(const struct wp_os *os, struct wp_draft *draft, unsigned mode);
/* Always follows that. FILLED is the result of opening and filling the draft, and is returned once
 * file and name are durable. A failure leaves no draft, but a file that has its name keeps it. */
int wp_draft_finish(const struct wp_os *os, struct wp_draft *draft, int filled);
/* Syncs the directory NAME in DIR. Returns 1, which is no failure, if that cannot be done there. */
int wp_sync_directory(const struct wp_os *os, int dir, const char *name);

/* For each new file of a tree, once it is written. */
int wp_tree_note_file(const struct wp_os *os, int fd, int method);
/* Makes all under DIR durable, and its own entry. FLAGS are those of walprobe_tree_sync. */
int wp_tree_sync(const struct wp_os *os, int dir, int method, unsigned flags);

#endif
