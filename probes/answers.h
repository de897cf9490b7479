#ifndef WP_ANSWERS_H
#define WP_ANSWERS_H

#include "run.h"

/* Prints one line, in which no control character can begin another. */
void wp_print_line(FILE *out, const char *format, ...) WP_PRINTF(2, 3);
/* False if nothing could be tested, or a site file can recommend nothing. */
bool wp_print_answers(const struct wp_run *run, bool as_site);

#endif
