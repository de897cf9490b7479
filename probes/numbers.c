#include "base.h"

static const struct {
    enum wp_quantity quantity;
    const char *suffixes;
    uint64_t scale;
} units[] = {{WP_NUMBER, "", 1},
             {WP_BYTES, ",b", 1},
             {WP_BYTES, "k,kb,kib", WP_KIB},
             {WP_BYTES, "m,mb,mib", WP_MIB},
             {WP_BYTES, "g,gb,gib", WP_GIB},
             {WP_TIME, "us", WP_MICROSECOND},
             {WP_TIME, "ms", WP_MILLISECOND},
             {WP_TIME, ",s,sec", WP_SECOND},
             {WP_TIME, "m,min", 60 * WP_SECOND},
             {WP_TIME, "h", 3600 * WP_SECOND}};

bool wp_parse(const char *text, enum wp_quantity quantity, uint64_t *result)
{
    char suffix[8] = "";
    char *rest = NULL;
    uint64_t number = strtoull(text, &rest, 10);
    uint64_t divisor = 1;

    if (strspn(text, ".0123456789") == 0 || number > INT64_MAX / 100)
        return false;
    if (quantity != WP_NUMBER && rest[0] == '.' && isdigit((unsigned char)rest[1]))
        for (rest++; isdigit((unsigned char)*rest) && number < INT64_MAX / 100 && divisor < 1000000;
             rest++) {
            number = number * 10 + (uint64_t)(*rest - '0');
            divisor *= 10;
        }
    rest += rest[0] == ' ' && rest[1] != '\0';
    for (size_t i = 0; i + 1 < sizeof suffix && rest[i] != '\0'; i++)
        suffix[i] = (char)(rest[i] | ('a' - 'A'));
    for (size_t i = 0; i < WP_COUNT(units); i++) {
        if (units[i].quantity != quantity || !wp_is_among(suffix, units[i].suffixes))
            continue;
        *result = number * units[i].scale / divisor;
        return number <= INT64_MAX / units[i].scale && number * units[i].scale % divisor == 0;
    }
    return false;
}

uint64_t wp_random(uint64_t *state)
{
    *state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = (*state ^ *state >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

double wp_odds(unsigned won, unsigned lost)
{
    /* The mean likelihood ratio of these coins is a martingale, so Ville's inequality holds. */
    static const double biases[3] = {0.65, 0.8, 0.99};
    double sum = 0;

    for (size_t i = 0; i < WP_COUNT(biases); i++) {
        double ratio = 1;

        for (unsigned round = 0; round < won + lost; round++)
            ratio *= 2 * (round < won ? biases[i] : 1 - biases[i]);
        sum += ratio;
    }
    return sum / 3;
}
