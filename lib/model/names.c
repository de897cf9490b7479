#include "names.h"
#include "logs.h"
#include "../util/text.h"

enum { MAX_WORDS = WP_WORKLOADS_END + 8 };

/* clang-format off */
#define WORKLOAD_ROW(constant, name, ...) [WP_##constant] = {#name, __VA_ARGS__},
static const struct wp_workload workload_table[] = {WP_WORKLOAD_ROWS(WORKLOAD_ROW)};

#define LOG_ROW(...) {__VA_ARGS__},
static const struct wp_log log_table[] = {WP_LOG_ROWS(LOG_ROW)};

#define LOG_WORD(name, ...) name,
#define WORKLOAD_WORD(constant, name, ...) #name,
#define NAMEABLE_WORD(constant, name, nameable, ...) (nameable) ? #name : NULL,
static const char *const word_table[][MAX_WORDS] = {
    {WP_VERDICT_WORDS}, {WP_FLUSH_WORDS}, {WP_ORIGIN_WORDS}, {WP_EFFORT_WORDS},
    {WP_WORKLOAD_ROWS(WORKLOAD_WORD)}, {WP_WORKLOAD_ROWS(NAMEABLE_WORD)}, {WP_LOG_ROWS(LOG_WORD)},
};
/* clang-format on */

const struct wp_workload *wp_workload(int workload)
{
    return &workload_table[workload];
}

const struct wp_log *wp_log(int log)
{
    return &log_table[log - 1];
}

const char *wp_word(enum wp_vocabulary vocabulary, int value)
{
    const char *word = value >= 1 && value <= MAX_WORDS ? word_table[vocabulary][value - 1] : NULL;

    return word != NULL ? word : "";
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
