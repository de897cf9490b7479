#include "reasons.h"

#define REASON_ROW(name, value, words) {WP_##value, words},
static const struct {
    int value;
    const char *words;
} reason_table[] = {WP_REASONS(REASON_ROW)};

int wp_value_of(enum wp_reason reason)
{
    return reason_table[reason].value;
}

const char *wp_short_words(enum wp_reason reason)
{
    return reason_table[reason].words;
}

void wp_note(enum wp_reason *worst, enum wp_reason reason, bool applies)
{
    if (applies && reason > *worst)
        *worst = reason;
}
