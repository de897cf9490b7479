/* Building strings. Nothing here depends on the locale. */
#ifndef WP_TEXT_H
#define WP_TEXT_H

#include "base.h"

/* A growing string; start it zeroed. After a failed allocation it swallows all input. */
struct wp_text {
    char *data;
    size_t length, room;
    bool failed;
};

void wp_put(struct wp_text *text, const char *format, ...) WP_PRINTF(2, 3);
void wp_put_bytes(struct wp_text *text, const char *bytes, size_t size);
/* Hands the string to the caller, or frees it and fails with -ENOMEM. */
int wp_text_finish(struct wp_text *text, char **out);

/* Numbers as words. The macros' results live until the end of the enclosing block. */
#define WP_NUMBER_MAX 32
const char *wp_fixed(char *to, double value, int decimals);
const char *wp_duration(char *to, double microseconds);
const char *wp_size(char *to, uint64_t bytes);
#define WP_FIXED(value, decimals) wp_fixed((char[WP_NUMBER_MAX]){0}, value, decimals)
#define WP_DURATION(microseconds) wp_duration((char[WP_NUMBER_MAX]){0}, microseconds)
#define WP_SIZE(bytes) wp_size((char[WP_NUMBER_MAX]){0}, bytes)

/* WORD in capitals or in small letters, of ASCII. */
const char *wp_in_case(char *to, const char *word, bool capitals);
#define WP_IN_CASE(word, capitals) wp_in_case((char[WP_NAME_MAX]){0}, word, capitals)
/* The ending of a plural noun. */
const char *wp_plural(uint64_t count);
/* Ends TEXT at its first SEPARATOR, and returns what followed; NULL if it has none. */
char *wp_split(char *text, char separator);

#endif
