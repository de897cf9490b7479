/* Saying what went wrong. */
#include "supervise.h"
#include "../../lib/util/escape.h"

#include <stdio.h>

enum cli_status cli_fail(enum cli_status status, const char *format, ...)
{
    va_list arguments;
    char *line;

    va_start(arguments, format);
    line = wp_printable_line(format, arguments);
    va_end(arguments);
    fprintf(stderr, "walprobe: %s\n", line != NULL ? line : "out of memory");
    free(line);
    return status;
}
