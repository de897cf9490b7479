#include "escape.h"

#include <stdio.h>

/* The length of the character at TEXT, or 0 if it is not well-formed UTF-8. */
size_t wp_utf8_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t code = bytes[0] & (0x7fU >> length);

    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    return code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0
                                                                                        : length;
}

bool wp_is_control(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;

    return bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

void wp_put_printable(struct wp_text *out, const char *string)
{
    while (*string != '\0') {
        size_t length = wp_utf8_length(string);

        if (length == 0 || wp_is_control(string)) {
            wp_put(out, "\\x%02x", (unsigned char)*string++);
        } else {
            wp_put_bytes(out, string, length);
            string += length;
        }
    }
}

char *wp_printable_line(const char *format, va_list arguments)
{
    const size_t room = 3 * WP_PATH_MAX; /* too much for the stack of a small thread */
    char *raw = malloc(room);
    struct wp_text text = {.failed = raw == NULL};
    char *line = NULL;

    if (raw != NULL && vsnprintf(raw, room, format, arguments) >= 0)
        wp_put_printable(&text, raw);
    free(raw);
    return wp_text_finish(&text, &line) == 0 ? line : NULL;
}

/* How much of TEXT goes on a line with ROOM bytes: up to a blank, or else to a whole character. */
static size_t line_length(const char *text, size_t room)
{
    size_t length = room;

    if (strlen(text) <= room)
        return strlen(text);
    while (length > 0 && text[length] != ' ')
        length--;
    if (length > 0)
        return length;
    for (length = room; ((unsigned char)text[length] & 0xc0) == 0x80;)
        length--;
    return length;
}

void wp_put_wrapped(struct wp_text *out, const char *first, const char *rest, const char *format,
                    ...)
{
    va_list arguments;
    char *whole;

    va_start(arguments, format);
    whole = wp_printable_line(format, arguments);
    va_end(arguments);
    out->failed |= whole == NULL;
    for (const char *text = whole; text != NULL && *text != '\0'; first = rest) {
        size_t length = line_length(text, WP_COLUMNS - strlen(first));

        wp_put(out, "%s%.*s\n", first, (int)length, text);
        text += length + (text[length] == ' ');
    }
    free(whole);
}
