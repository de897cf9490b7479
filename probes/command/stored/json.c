/* From the bytes of a file to JSON. */
#include "stored.h"

#include <iconv.h>

/* PowerShell's ">" writes UTF-16, with a byte-order mark. False if BYTES are not whole UTF-16. */
static bool convert_utf16(char *bytes, size_t size, struct wp_text *out)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    size_t room = 2 * size;
    char *end = out->data = calloc(room + 1, 1);
    bool whole;

    if ((intptr_t)converter == -1)
        return false;
    whole = end != NULL && iconv(converter, &bytes, &size, &end, &room) != (size_t)-1;
    out->length = (size_t)(end - out->data);
    iconv_close(converter);
    return whole;
}

/* Checked first, since Jansson recurses. */
static bool nests_too_deep(const struct wp_text *text)
{
    bool in_string = false;
    int depth = 0;

    for (size_t i = 0; i < text->length && depth <= STORED_MAX_DEPTH; i++) {
        char c = text->data[i];

        if (c == '"')
            in_string = !in_string;
        else if (in_string)
            i += c == '\\';
        else
            depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    }
    return depth > STORED_MAX_DEPTH;
}

static json_t *load_json(const struct wp_text *text, char *error)
{
    json_error_t problem;
    json_t *root = NULL;

    if (text->failed)
        wp_format(error, WP_LINE_MAX, "%s", WP_ERROR_TEXT(-ENOMEM));
    else if (strspn(text->data, " \t\r\n") == text->length)
        wp_format(error, WP_LINE_MAX, "it is empty");
    else if (nests_too_deep(text))
        wp_format(error, WP_LINE_MAX, "it nests deeper than %d levels", STORED_MAX_DEPTH);
    else if ((root = json_loadb(text->data, text->length,
                                JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem)) ==
             NULL)
        wp_format(error, WP_LINE_MAX, "%s at line %d: %s",
                  json_error_code(&problem) == json_error_premature_end_of_input
                      ? "it is truncated"
                      : "it is not JSON as --format=json writes it",
                  problem.line, problem.text);
    return root;
}

json_t *stored_json(char *bytes, size_t size, char *error)
{
    bool utf16 =
        size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    size_t mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    struct wp_text text = {0};
    json_t *root = NULL;

    if (!utf16)
        wp_put_bytes(&text, bytes + mark, size - mark);
    if (utf16 && !convert_utf16(bytes, size, &text))
        wp_format(error, WP_LINE_MAX, "its UTF-16 is truncated or damaged; save it as UTF-8");
    else
        root = load_json(&text, error);
    free(text.data);
    return root;
}
