#include "text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static bool text_reserve(struct wp_text *text, size_t more)
{
    size_t room = 2 * (text->length + more + 1);
    char *data;

    if (text->failed || text->length + more < text->room)
        return !text->failed;
    data = realloc(text->data, room);
    text->failed = data == NULL;
    if (data != NULL) {
        text->data = data;
        text->room = room;
    }
    return !text->failed;
}

void wp_put_bytes(struct wp_text *text, const char *bytes, size_t size)
{
    if (!text_reserve(text, size))
        return;
    memcpy(text->data + text->length, bytes, size);
    text->length += size;
    text->data[text->length] = '\0';
}

void wp_put(struct wp_text *text, const char *format, ...)
{
    va_list arguments;
    int size;

    va_start(arguments, format);
    size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (size < 0 || !text_reserve(text, (size_t)size))
        return;
    va_start(arguments, format);
    vsnprintf(text->data + text->length, (size_t)size + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)size;
}

int wp_text_finish(struct wp_text *text, char **out)
{
    wp_put_bytes(text, "", 0);
    *out = text->failed ? NULL : text->data;
    if (text->failed)
        free(text->data);
    memset(text, 0, sizeof *text);
    return *out == NULL ? -ENOMEM : 0;
}

const char *wp_fixed(char *to, double value, int decimals)
{
    double magnitude = value < 0 ? -value : value;
    uint64_t scale = 1;
    uint64_t scaled;

    for (int i = 0; i < decimals; i++)
        scale *= 10;
    scaled = (uint64_t)((magnitude < 1e15 ? magnitude : 1e15) * (double)scale + 0.5);
    wp_format(to, WP_NUMBER_MAX, "%s%" PRIu64, value < 0 && scaled > 0 ? "-" : "", scaled / scale);
    if (decimals > 0)
        wp_append(to, WP_NUMBER_MAX, ".%0*" PRIu64, decimals, scaled % scale);
    return to;
}

const char *wp_duration(char *to, double microseconds)
{
    const char *unit = microseconds < 1e3 ? "us" : microseconds < 1e6 ? "ms" : "s";
    double value = microseconds / (microseconds < 1e3 ? 1 : microseconds < 1e6 ? 1e3 : 1e6);

    wp_format(to, WP_NUMBER_MAX, "%s %s", WP_FIXED(value, value < 100 ? 1 : 0), unit);
    return to;
}

const char *wp_size(char *to, uint64_t bytes)
{
    static const char *const prefixes[] = {"B", "KiB", "MiB", "GiB"};
    uint64_t scale = 1;
    size_t unit = 0;

    for (; unit + 1 < WP_COUNT(prefixes) && bytes / scale >= 1024; unit++)
        scale *= 1024;
    wp_format(to, WP_NUMBER_MAX, "%s %s",
              WP_FIXED((double)bytes / (double)scale, bytes % scale != 0), prefixes[unit]);
    return to;
}

const char *wp_in_case(char *to, const char *word, bool capitals)
{
    char from = capitals ? 'a' : 'A';

    wp_format(to, WP_NAME_MAX, "%s", word);
    for (char *letter = to; *letter != '\0'; letter++)
        if (*letter >= from && *letter <= from + ('z' - 'a'))
            *letter = (char)(*letter ^ ('a' ^ 'A'));
    return to;
}

const char *wp_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

char *wp_split(char *text, char separator)
{
    char *rest = strchr(text, separator);

    if (rest != NULL)
        *rest++ = '\0';
    return rest;
}
