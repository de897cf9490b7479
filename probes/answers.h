/* The answers, as text for a build. */
#ifndef WP_ANSWERS_H
#define WP_ANSWERS_H

#include "run.h"

/* Prints one line, in which no control character can begin another. */
void wp_print_line(FILE *out, const char *format, ...) WP_PRINTF(2, 3);
/* The method of CHOICE of which the header says whether it won, or 0. */
int wp_featured_method(int choice);
/* Did that beat a default which is sound? */
bool wp_has_won(const struct wp_run *run, int choice);
/* Each begins with PREFIX. */
void wp_print_warnings(const struct wp_run *run, const char *prefix);
void wp_print_reply(const struct wp_run *run);
void wp_print_site(const struct wp_run *run);

#endif
