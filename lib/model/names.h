/* The words for the small enumerations, which are numbered from 1. */
#ifndef WP_NAMES_H
#define WP_NAMES_H

#include "workloads.h"

enum wp_effort { WP_QUICK = 1, WP_NORMAL, WP_THOROUGH };

enum wp_vocabulary {
    WP_VERDICTS,
    WP_FLUSHES,
    WP_ORIGINS,
    WP_EFFORTS,
    WP_WORKLOADS,
    WP_NAMEABLE_WORKLOADS, /* numbered as WP_WORKLOADS, so it may have gaps */
    WP_LOGS
};

/* Empty if VALUE has no word. */
const char *wp_word(enum wp_vocabulary vocabulary, int value);
/* 0 if WORD is unknown. */
int wp_word_value(enum wp_vocabulary vocabulary, const char *word);
/* "a, b, c", in TO of WP_NAME_MAX bytes. */
const char *wp_words(char *to, enum wp_vocabulary vocabulary);

#endif
