/* What an error number means. Errors travel as negative errno values. */
#ifndef WP_ERRORS_H
#define WP_ERRORS_H

#include "base.h"

/* Reasons of our own to stop, numbered so that none is taken for a system's error. */
enum { WP_EKILLED = 4000, WP_ETIMELIMIT, WP_EBYTELIMIT, WP_ECLOCK };

/* "the filesystem is corrupt (EUCLEAN)", in TO of WP_NAME_MAX bytes. Unlike strerror, it is the
 * same in every locale and libc. The macro's result lives until the end of the enclosing block. */
const char *wp_error_text(char *to, int error);
#define WP_ERROR_TEXT(error) wp_error_text((char[WP_NAME_MAX]){0}, error)
/* Does ERROR mean "this cannot be done here", as opposed to "it failed this time"? */
bool wp_error_is_refusal(int error);

#endif
