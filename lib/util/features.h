/* Feature-test macros. Every source file includes this before any system header. */
#ifndef WP_OS_FEATURES_H
#define WP_OS_FEATURES_H

/* Under -std=c99, glibc and musl hide O_DSYNC, and macOS hides F_FULLFSYNC. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif
#ifndef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE 1
#endif

/* Only where a database would set it too: on 64-bit glibc it would turn open into open64, an entry
 * point that a preloaded library may treat differently. */
#if !defined(_FILE_OFFSET_BITS) && !defined(__LP64__)
#define _FILE_OFFSET_BITS 64
#endif

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GNUC__
#define WP_PRINTF(string, first) __attribute__((__format__(__printf__, string, first)))
#else
#define WP_PRINTF(string, first)
#endif

#endif
