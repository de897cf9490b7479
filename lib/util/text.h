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

/* Into a fixed array, cut short if need be. Both return false if they had to cut. */
bool wp_format(char *to, size_t size, const char *format, ...) WP_PRINTF(3, 4);
bool wp_append(char *to, size_t size, const char *format, ...) WP_PRINTF(3, 4);
/* Puts a message in ERROR, of WP_LINE_MAX bytes, and returns -EINVAL. */
int wp_refuse(char *error, const char *format, ...) WP_PRINTF(2, 3);
#define WP_SET(array, ...) wp_format(array, sizeof(array), __VA_ARGS__)
#define WP_ADD(array, ...) wp_append(array, sizeof(array), __VA_ARGS__)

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
bool wp_starts_with(const char *string, const char *prefix);

/* Copies the next SEPARATOR-delimited field of *CURSOR to TO and moves on; false after the last. */
bool wp_next_field(const char **cursor, char separator, char *to, size_t size);
/* Ends TEXT at its first SEPARATOR, and returns what followed; NULL if it has none. */
char *wp_split(char *text, char separator);

#endif
