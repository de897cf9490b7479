/* What the parts of the model share. A test needs it only to look into a file, or to change one. */
#ifndef WP_KERNEL_H
#define WP_KERNEL_H

/* Its inline functions would stand in the way of ours. */
#undef _FORTIFY_SOURCE
#include "sim.h"

/* Marks a function that takes the place of libc's, in this program but not in shared libraries. */
#define LIBC __attribute__((visibility("hidden")))

enum { PAGE = 4096 };

struct page {
    char *bytes; /* NULL until it is written */
    bool is_dirty;
};

/* A file of any kind. It lives as long as it has a name or is open. */
struct node {
    char name[WP_NAME_MAX];
    struct node *parent, *children, *next;
    unsigned users;
    mode_t kind;
    ino_t inode;
    dev_t number; /* of a device node, or else of its filesystem */
    uint64_t volume_size;
    char *text; /* of a link, or of a file that a test has put there */
    bool has_counters, is_in_memory;
    struct page *pages;
    size_t page_count, dirty_from, dirty_to;
    uint64_t size, allocated, reserved, data_end;
    bool unwritten;
    bool grown; /* since its last sync */
    const struct descriptor *locked_by;
};

struct descriptor {
    struct node *node; /* NULL if it is closed */
    int flags;
    uint64_t position;
    bool has_written;
};

extern struct sim *machine;
extern struct node *root;
extern struct descriptor *latest_descriptor; /* that a call was made on */

/* Sets errno, and returns -1. */
int fail_with(int error);
/* Shows a call to the test's hook. True, with errno set, if it is to fail. */
bool is_refused(const char *name, const char *path, int flags);

/* tree.c */
/* PARENT may be NULL. */
struct node *new_node(struct node *parent, const char *name, mode_t kind);
void release_node(struct node *node);
/* Takes its name away, and those of all under it. */
void remove_node(struct node *node);
/* NULL, with errno set, if there is none. The last link is followed only if it says so. */
struct node *find_node(struct node *from, const char *path, bool follows);
/* The directory in which PATH ends, and the *NAME that it has there. */
struct node *find_parent(struct node *from, const char *path, const char **name);

/* descriptors.c */
int open_node(struct node *node, int flags);
/* NULL, with errno set, if FD is not open. */
struct descriptor *descriptor_of(int fd);
/* Likewise if the hook fails the CALL. */
struct descriptor *begin_call(const char *call, int fd);
unsigned count_descriptors(void);
void close_all_descriptors(void);
void close_descriptor(struct descriptor *file);
int describe_node(const struct node *node, struct stat *status);

/* disk.c */
void write_file(struct descriptor *file, const char *from, size_t size, uint64_t at);
size_t read_file(const struct node *node, char *to, size_t size, uint64_t at);
/* Sends the dirty pages to the disk. */
void write_out(struct node *node);
/* Returns an errno, or 0. */
int sync_file(const struct descriptor *file, enum sim_sync how, bool with_metadata);

#endif
