#include "names.h"
#include "logs.h"
#include "../util/text.h"

enum { MAX_WORDS = 32 };

static const char *const verdict_words[] = {"real", "emulated", "fake", "unsupported",
                                            "unverified"};
static const char *const flush_words[] = {"seen", "not_needed", "missing", "unobserved"};
static const char *const origin_words[] = {"measured", "default", "pinned", "preset"};
static const char *const effort_words[] = {"quick", "normal", "thorough"};

#define WORD_OF(words, value) ((value) <= (int)WP_COUNT(words) ? (words)[(value)-1] : "")

const char *wp_word(enum wp_vocabulary vocabulary, int value)
{
    if (value < 1)
        return "";
    switch (vocabulary) {
    case WP_VERDICTS:
        return WORD_OF(verdict_words, value);
    case WP_FLUSHES:
        return WORD_OF(flush_words, value);
    case WP_ORIGINS:
        return WORD_OF(origin_words, value);
    case WP_EFFORTS:
        return WORD_OF(effort_words, value);
    case WP_LOGS:
        return wp_log(value) != NULL ? wp_log(value)->name : "";
    default:
        if (value >= WP_WORKLOADS_END ||
            (vocabulary == WP_NAMEABLE_WORKLOADS && !wp_workload(value)->nameable))
            return "";
        return wp_workload(value)->name;
    }
}

int wp_word_value(enum wp_vocabulary vocabulary, const char *word)
{
    int value = word[0] != '\0' ? MAX_WORDS : 0;

    while (value > 0 && strcmp(wp_word(vocabulary, value), word) != 0)
        value--;
    return value;
}

const char *wp_words(char *to, enum wp_vocabulary vocabulary)
{
    to[0] = '\0';
    for (int value = 1; value <= MAX_WORDS; value++)
        if (wp_word(vocabulary, value)[0] != '\0')
            wp_append(to, WP_NAME_MAX, "%s%s", to[0] != '\0' ? ", " : "",
                      wp_word(vocabulary, value));
    return to;
}
