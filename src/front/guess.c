/* Which name did a user mean by a word that is none? */
#include "cli.h"

#include <ctype.h>

enum { LONGEST_GUESSED = 32, SHORTEST_GUESSED = 3 };

static bool is_same_letter(char typed, char wanted)
{
    return tolower((unsigned char)typed) == wanted || (typed == '_' && wanted == '-');
}

/* The fewest letters to add, drop, change or swap with the next. */
static size_t count_slips(const char *typed, const char *name)
{
    size_t slips[LONGEST_GUESSED + 1]
                [LONGEST_GUESSED + 1]; /* between their first I and J letters */
    size_t typed_length = strlen(typed);
    size_t name_length = strlen(name);

    for (size_t i = 0; i <= typed_length; i++) {
        for (size_t j = 0; j <= name_length; j++) {
            size_t changed;

            if (i == 0 || j == 0) {
                slips[i][j] = i + j;
                continue;
            }
            changed = slips[i - 1][j - 1] + !is_same_letter(typed[i - 1], name[j - 1]);
            slips[i][j] = WP_MIN(changed, 1 + WP_MIN(slips[i - 1][j], slips[i][j - 1]));
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                slips[i][j] = WP_MIN(slips[i][j], 1 + slips[i - 2][j - 2]);
        }
    }
    return slips[typed_length][name_length];
}

void cli_consider(struct cli_guess *guess, const char *typed, const char *name)
{
    size_t length = strlen(typed);
    size_t distance;

    if (length < SHORTEST_GUESSED || length > LONGEST_GUESSED || strlen(name) > LONGEST_GUESSED)
        return;
    distance = count_slips(typed, name);
    if (distance > length / 3 && strstr(name, typed) == NULL)
        return;
    if (guess->best == NULL || distance < guess->distance)
        *guess = (struct cli_guess){name, distance};
}
