/* The logs of real engines. */
#ifndef WP_LOGS_H
#define WP_LOGS_H

#include "../util/base.h"

struct wp_log {
    const char *name, *engine;
    const char *words; /* the options that the name stands for */
    /* The lists of methods that replace those on macOS, and on any other system that is not Linux.
     * If absent, none is replaced. */
    const char *macos_words, *bsd_words;
    const char *place; /* of the log in a data directory; if absent, the directory itself */
    /* It pads its writes to the disk's physical block, where that is within its own alignment.
     * Where it finds no such block, it writes buffered whatever it is told. */
    bool follows_disk;
};

/* Numbered from 1; NULL past the last. */
const struct wp_log *wp_log(int log);

#endif
