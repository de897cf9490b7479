#ifndef WP_REASONS_H
#define WP_REASONS_H

#include "settings.h"

enum wp_reason {
#define WP_REASON(name, value, words) WP_##name,
#include "reasons.def"
#undef WP_REASON
    WP_REASONS_END
};

/* The verdict that goes with a reason, or for a choice the origin. */
int wp_value_of(enum wp_reason reason);
/* If they end in a blank, the text of an error follows. */
const char *wp_short_words(enum wp_reason reason);
/* Keeps the graver of two reasons in *WORST, if the second APPLIES. */
void wp_note(enum wp_reason *worst, enum wp_reason reason, bool applies);

#define wp_is_fake(reason) (wp_value_of(reason) == WP_FAKE)
/* An emulated O_DSYNC does sync. */
#define wp_works(reason) ((reason) <= WP_BLOCKS_WRITTEN)
/* It is real, or nothing is known against it. */
#define wp_is_worth_timing(reason) (wp_value_of(reason) != WP_EMULATED && (reason) < WP_CALL_FAILS)

#endif
