/* What an error number means. Errors travel as negative errno values. */
#ifndef WP_ERRORS_H
#define WP_ERRORS_H

#include "base.h"

/* Reasons of our own to stop, numbered so that none is taken for a system's error. */
enum { WP_EKILLED = 4000, WP_ETIMELIMIT, WP_EBYTELIMIT, WP_ECLOCK };

const char *wp_error_text(int error);
/* Does ERROR mean "this cannot be done here", as opposed to "it failed this time"? */
bool wp_error_is_refusal(int error);

#endif
