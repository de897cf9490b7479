#include "names.h"
#include "../util/text.h"

enum { MAX_WORDS = 7 };

static const char *const word_table[][MAX_WORDS] = {
    [WP_VERDICTS] = {"real", "emulated", "fake", "unsupported", "unverified"},
    [WP_FLUSHES] = {"seen", "not_needed", "missing", "unobserved"},
    [WP_ORIGINS] = {"measured", "default", "pinned", "preset"},
    [WP_WORKLOADS] = {"commit", "mixed", "bulk", "load", "create", "tree", "sweep"},
    [WP_EFFORTS] = {"quick", "normal", "thorough"},
};

int wp_word_count(enum wp_vocabulary vocabulary)
{
    int count = 0;

    while (count < MAX_WORDS && word_table[vocabulary][count] != NULL)
        count++;
    return count;
}

const char *wp_word(enum wp_vocabulary vocabulary, int value)
{
    const char *word = value >= 1 && value <= MAX_WORDS ? word_table[vocabulary][value - 1] : NULL;

    return word != NULL ? word : "";
}

int wp_word_value(enum wp_vocabulary vocabulary, const char *word)
{
    for (int value = 1; value <= wp_word_count(vocabulary); value++)
        if (strcmp(wp_word(vocabulary, value), word) == 0)
            return value;
    return 0;
}

const char *wp_words(char *to, enum wp_vocabulary vocabulary, int limit)
{
    to[0] = '\0';
    for (int value = 1; value <= (limit > 0 ? limit : wp_word_count(vocabulary)); value++)
        wp_append(to, WP_NAME_MAX, "%s%s", value > 1 ? ", " : "", wp_word(vocabulary, value));
    return to;
}
