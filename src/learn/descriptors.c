/* The descriptors of one file. */
#include "files.h"

/* A descriptor whose opening was not seen is taken for a duplicate of the last one used. */
struct descriptor *learn_descriptor_of(struct file_state *file, uint64_t fd)
{
    struct descriptor found = file->descriptors[0];
    unsigned i = 0;

    while (i < file->descriptor_count && file->descriptors[i].fd != fd)
        i++;
    if (i < file->descriptor_count)
        found = file->descriptors[i];
    else if (i < MAX_DESCRIPTORS)
        file->descriptor_count++;
    else
        i--;
    memmove(file->descriptors + 1, file->descriptors, i * sizeof found);
    /* LMDB syncs one descriptor of its file, and has O_DSYNC on another. */
    found.was_synced &= found.fd == fd;
    found.fd = fd;
    file->descriptors[0] = found;
    return file->descriptors;
}
