/* The words for the small enumerations, which are numbered from 1. */
#ifndef WP_NAMES_H
#define WP_NAMES_H

#include "../util/base.h"

enum wp_workload {
    WP_ANY_WORKLOAD,
    WP_COMMIT,
    WP_MIXED,
    WP_BULK,
    WP_LAST_NAMEABLE = WP_BULK, /* the rest appear only in reports */
    WP_LOAD,
    WP_LAST_RACED = WP_LOAD,
    WP_CREATE,
    WP_TREE,
    WP_SWEEP
};

enum wp_effort { WP_QUICK = 1, WP_NORMAL, WP_THOROUGH };

enum wp_vocabulary { WP_VERDICTS, WP_FLUSHES, WP_ORIGINS, WP_WORKLOADS, WP_EFFORTS };

int wp_word_count(enum wp_vocabulary vocabulary);
/* Empty if VALUE has no word. */
const char *wp_word(enum wp_vocabulary vocabulary, int value);
/* 0 if WORD is unknown. */
int wp_word_value(enum wp_vocabulary vocabulary, const char *word);
/* "a, b, c": the first LIMIT words, or all if LIMIT is 0, in TO of WP_NAME_MAX bytes. */
const char *wp_words(char *to, enum wp_vocabulary vocabulary, int limit);

#endif
