/* What every part uses. A function that returns int gives a negative errno value on failure.
 * Nothing depends on the locale. */
#ifndef WP_BASE_H
#define WP_BASE_H

/* Under -std=c99, glibc and musl hide O_DSYNC, and macOS hides F_FULLFSYNC. */
#undef _GNU_SOURCE
#define _GNU_SOURCE 1
#define _DARWIN_C_SOURCE 1
/* On 64-bit glibc this would turn open into open64, which a database does not call. */
#if !defined(_FILE_OFFSET_BITS) && !defined(__LP64__)
#define _FILE_OFFSET_BITS 64
#endif

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __GNUC__
#define WP_PRINTF(string, first) __attribute__((__format__(__printf__, string, first)))
#else
#define WP_PRINTF(string, first)
#endif

#define WP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define WP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define wp_round_up(number, step) (((number) + (step)-1) / (step) * (step))
#define wp_is_same(one, other) (strcmp(one, other) == 0)
#define wp_starts_with(string, prefix) (strncmp(string, prefix, strlen(prefix)) == 0)
#define WP_KIB UINT64_C(1024)
#define WP_MIB (1024 * WP_KIB)
#define WP_GIB (1024 * WP_MIB)
/* Times are nanoseconds unless a name says otherwise. */
#define WP_MICROSECOND INT64_C(1000)
#define WP_MILLISECOND (1000 * WP_MICROSECOND)
#define WP_SECOND (1000 * WP_MILLISECOND)

enum { WP_NAME_MAX = 128, WP_LINE_MAX = 512, WP_PATH_MAX = 4096 };
/* Our own reasons to stop, numbered so that none is taken for a system's error. */
enum { WP_EKILLED = 4000, WP_ETIMELIMIT, WP_EBYTELIMIT, WP_ECLOCK, WP_EHUNG, WP_ENOCHILD };

/* These write into a fixed array, and return false if they had to cut the text short. */
bool wp_format(char *to, size_t size, const char *format, ...) WP_PRINTF(3, 4);
#define wp_append(to, size, ...) wp_format((to) + strlen(to), (size)-strlen(to), __VA_ARGS__)
#define WP_SET(array, ...) wp_format(array, sizeof(array), __VA_ARGS__)
#define WP_ADD(array, ...) wp_append(array, sizeof(array), __VA_ARGS__)
/* Copies the next SEPARATOR-delimited field of *CURSOR to TO and moves on; false after the last. */
bool wp_next_field(const char **cursor, char separator, char *to, size_t size);
/* Is WORD one of a LIST with commas between its members? */
bool wp_is_among(const char *word, const char *list);
const char *wp_error_text(int error);
/* Does ERROR mean "this cannot be done here", as opposed to "it failed this time"? */
bool wp_error_is_refusal(int error);

enum wp_quantity { WP_NUMBER, WP_BYTES, WP_TIME };
/* Reads "8192", "1.5MiB" or "500ms". A size's units are powers of 1024, as in PostgreSQL. */
bool wp_parse(const char *text, enum wp_quantity quantity, uint64_t *result);
/* Steele, Lea and Flood's SplitMix64. Any value will do as its STATE. */
uint64_t wp_random(uint64_t *state);
#define wp_random_below(state, limit) ((unsigned)(wp_random(state) % (limit)))

struct wp_score {
    unsigned won, lost;
};
/* A sign test that may be looked at after every round: the odds that the rounds come from a coin
 * that favours winning. With a fair coin they ever reach N at most once in N sequences. */
double wp_odds(unsigned won, unsigned lost);

#endif
