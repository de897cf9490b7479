/* Text from outside (paths, mount options, stored reports), made inert for each kind of output. */
#ifndef WP_ESCAPE_H
#define WP_ESCAPE_H

#include "text.h"

#include <stdarg.h>

enum { WP_COLUMNS = 80 };

/* The bytes of the character that STRING begins with; 0 if that is not UTF-8. */
size_t wp_utf8_length(const char *string);
bool wp_is_control(const char *string);
/* On one line: control characters and bytes that are not UTF-8 become \xNN. */
void wp_put_printable(struct wp_text *out, const char *string);
/* The same, formatted. The caller frees it; NULL if memory ran out. */
char *wp_printable_line(const char *format, va_list arguments) WP_PRINTF(1, 0);
/* Printable, as lines of at most 80 columns: the first begins with FIRST, the others with REST. */
void wp_put_wrapped(struct wp_text *out, const char *first, const char *rest, const char *format,
                    ...) WP_PRINTF(4, 5);
/* The same, as a comment in shell, postgresql.conf or TAP. */
#define WP_PUT_COMMENT(out, ...) wp_put_wrapped(out, "# ", "# ", __VA_ARGS__)

#endif
