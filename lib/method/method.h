/* method/: the operations that hosts call. They make the calls that the core has timed, and add
 * what a host needs around them: a durable name, a way on where a call is refused, a walk of a
 * tree. */
#ifndef WP_METHOD_H
#define WP_METHOD_H

#include "../model/names.h"
#include "calls.h"

/* Grows FD to SIZE with a preallocation METHOD. Returns the method that did it, which is zeros if
 * the other was refused. IS_SHARED says that others may be writing to the file. */
int wp_grow(int fd, uint64_t size, int method, bool is_shared);
/* Creates PATH from DIR durably, as a draft; returns the method that did it. */
int wp_segment_create(int dir, const char *path, uint64_t size, unsigned mode, int method);
/* Gives OLD_PATH the free name PATH, durably. */
int wp_segment_recycle(int dir, const char *old_path, const char *path);

/* A file on its way to PATH from DIR; see draft.c. The caller sets the first three members. */
#define WP_DRAFT_PREFIX ".walprobe-draft-"
struct wp_draft {
    int dir;
    const char *path;
    bool replaces;  /* or else an existing file gives -EEXIST */
    int fd, prefix; /* the length of the directories in PATH */
    char name[WP_PATH_MAX];
};
int wp_draft_open(struct wp_draft *draft, unsigned mode);
/* Always follows that. FILLED is the result of opening and filling the draft, and is returned once
 * file and name are durable. A failure leaves no draft, but a file that has its name keeps it. */
int wp_draft_finish(struct wp_draft *draft, int filled);
/* Syncs the directory NAME in DIR. Returns 1, which is no failure, if that cannot be done there. */
int wp_sync_directory(int dir, const char *name);

/* Returns 0 if syncfs can be trusted with the filesystem of DIR, and else 1. */
int wp_check_syncfs(int dir);
/* Syncs it if so, and else returns 1. */
int wp_sync_filesystem(int dir);
/* A link or a special file cannot be opened and synced, so without a journal it takes syncfs. */
int wp_sync_links(int dir, dev_t device);

/* For each new file of a tree, once it is written. */
int wp_tree_note_file(int fd, int method);
/* Makes all under DIR durable, and its own entry. FLAGS are those of walprobe_tree_sync. */
int wp_tree_sync(int dir, int method, unsigned flags);

#endif
