#include "quantity.h"
#include "text.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool read_digits(const char **text, uint64_t *value)
{
    const char *start = *text;

    for (*value = 0; is_digit(**text); (*text)++) {
        uint64_t digit = (uint64_t)(**text - '0');

        if (*value > (UINT64_MAX - digit) / 10)
            return false;
        *value = *value * 10 + digit;
    }
    return *text > start;
}

bool wp_parse_quantity(const char *text, const struct wp_unit *unit, uint64_t *result)
{
    uint64_t whole = 0;
    uint64_t fraction = 0;
    uint64_t divisor = 1;

    if (!read_digits(&text, &whole) && !(text[0] == '.' && is_digit(text[1])))
        return false;
    if (*text == '.') {
        const char *digit = ++text;

        if (!read_digits(&text, &fraction) || text - digit > 6)
            return false;
        for (; digit < text; digit++)
            divisor *= 10;
    }
    if (text[0] == ' ' && text[1] != '\0')
        text++;
    while (unit->suffix != NULL && strcmp(WP_IN_CASE(text, false), unit->suffix) != 0)
        unit++;
    if (unit->suffix == NULL || whole >= (uint64_t)INT64_MAX / unit->scale ||
        fraction * unit->scale % divisor != 0)
        return false;
    *result = whole * unit->scale + fraction * unit->scale / divisor;
    return true;
}

bool wp_parse_count(const char *text, uint64_t *count)
{
    return read_digits(&text, count) && *text == '\0';
}

bool wp_parse_size(const char *text, uint64_t *bytes)
{
    static const struct wp_unit units[] = {
        {"", 1},         {"b", 1},       {"k", WP_KIB},   {"kb", WP_KIB},
        {"kib", WP_KIB}, {"m", WP_MIB},  {"mb", WP_MIB},  {"mib", WP_MIB},
        {"g", WP_GIB},   {"gb", WP_GIB}, {"gib", WP_GIB}, {NULL, 0},
    };

    return wp_parse_quantity(text, units, bytes);
}

bool wp_parse_time(const char *text, uint64_t *nanoseconds)
{
    static const struct wp_unit units[] = {
        {"", WP_SECOND},         {"us", WP_MICROSECOND},  {"ms", WP_MILLISECOND},
        {"s", WP_SECOND},        {"sec", WP_SECOND},      {"m", 60 * WP_SECOND},
        {"min", 60 * WP_SECOND}, {"h", 3600 * WP_SECOND}, {NULL, 0},
    };

    return wp_parse_quantity(text, units, nanoseconds);
}
