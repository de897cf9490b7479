#include "names.h"
#include "text.h"

enum { MAX_WORDS = 6 };

static const char *const word_table[][MAX_WORDS] = {
    [WP_VERDICTS] = {"real", "emulated", "fake", "unsupported", "unverified"},
    [WP_FLUSHES] = {"seen", "not_needed", "missing", "unobserved"},
    [WP_ORIGINS] = {"measured", "default", "pinned", "preset"},
    [WP_WORKLOADS] = {"commit", "mixed", "bulk", "create", "tree", "sweep"},
    [WP_EFFORTS] = {"quick", "normal", "thorough"},
};

const char *wp_word(enum wp_vocabulary vocabulary, int value)
{
    return value >= 1 && value <= MAX_WORDS ? word_table[vocabulary][value - 1] : NULL;
}

int wp_word_value(enum wp_vocabulary vocabulary, const char *word)
{
    for (int value = 1; wp_word(vocabulary, value) != NULL; value++)
        if (strcmp(wp_word(vocabulary, value), word) == 0)
            return value;
    return 0;
}

const char *wp_words(char *to, enum wp_vocabulary vocabulary, int limit)
{
    to[0] = '\0';
    for (int value = 1; wp_word(vocabulary, value) != NULL && value - 1 != (limit ? limit : -1);
         value++)
        wp_append(to, WP_NAME_MAX, "%s%s", value > 1 ? ", " : "", wp_word(vocabulary, value));
    return to;
}
