/* The words for the small enumerations, which are numbered from 1. The build systems' tables are
 * made from these lists and from the rows of methods.h and workloads.h. */
#ifndef WP_NAMES_H
#define WP_NAMES_H

#include "workloads.h"

#define WP_VERDICT_WORDS "real", "emulated", "fake", "unsupported", "unverified"
#define WP_FLUSH_WORDS "seen", "not_needed", "missing", "unobserved"
#define WP_ORIGIN_WORDS "measured", "default", "pinned", "preset"
#define WP_EFFORT_WORDS "quick", "normal", "thorough"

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
