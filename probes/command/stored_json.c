/* From the bytes of a file to JSON. */
#include "stored.h"

/* Drops a byte-order mark. UTF-16, which PowerShell's ">" writes, becomes JSON's own escapes. */
static void decode(struct wp_text *out, const unsigned char *bytes, size_t size)
{
    bool little = size >= 2 && bytes[0] == 0xff && bytes[1] == 0xfe;
    size_t mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

    if (!little && !(size >= 2 && bytes[0] == 0xfe && bytes[1] == 0xff)) {
        wp_put_bytes(out, (const char *)bytes + mark, size - mark);
        return;
    }
    wp_put_bytes(out, "", 0);
    for (size_t i = 2; i + 1 < size; i += 2) {
        unsigned unit = (unsigned)bytes[i + little] << 8 | bytes[i + !little];

        wp_put(out, unit < 0x80 ? "%c" : "\\u%04x", unit);
    }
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
        wp_format(error, WP_LINE_MAX, "%s", wp_error_text(-ENOMEM));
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

json_t *stored_json(const char *bytes, size_t size, char *error)
{
    struct wp_text text = {0};
    json_t *root;

    decode(&text, (const unsigned char *)bytes, size);
    root = load_json(&text, error);
    free(text.data);
    return root;
}
