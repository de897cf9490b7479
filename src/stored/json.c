/* From the bytes of a file to JSON. */
#include "stored.h"

static bool begins_with(const char *bytes, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

json_t *stored_json(char *bytes, size_t size, char *error)
{
    static const char utf8_mark[] = "\xef\xbb\xbf";
    size_t mark = begins_with(bytes, size, utf8_mark) ? strlen(utf8_mark) : 0;
    json_error_t problem;
    json_t *root = json_loadb(bytes + mark, size - mark,
                              JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem);

    if (root != NULL)
        return root;
    if (size == mark)
        wp_format(error, WP_LINE_MAX, "it is empty");
    else if (begins_with(bytes, size, "\xff\xfe") || begins_with(bytes, size, "\xfe\xff"))
        wp_format(error, WP_LINE_MAX, "it is in UTF-16; save it as UTF-8, or use iconv -f UTF-16");
    else
        wp_format(error, WP_LINE_MAX, "%s at line %d: %s",
                  json_error_code(&problem) == json_error_premature_end_of_input
                      ? "it is truncated"
                      : "it is not JSON as --format=json writes it",
                  problem.line, problem.text);
    return NULL;
}
