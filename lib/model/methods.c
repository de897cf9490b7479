#include "methods.h"
#include "../util/text.h"

/* clang-format off */
#define CHOICE_ROW(stem, name, option, purpose) [WALPROBE_CHOICE_##stem] = {#stem, #name, purpose},
static const struct wp_choice choice_table[] = {WP_CHOICE_ROWS(CHOICE_ROW)};

#define METHOD_ROW(choice, constant, name, needs, traits, caveat, ...) \
    {WALPROBE_CHOICE_##choice, WALPROBE_##choice##_##constant, #name, WP_HAS_##needs, traits, caveat},
#define METHOD_ROWS(stem, ...) WP_##stem##_ROWS(METHOD_ROW)
static const struct wp_method method_table[] = {WP_CHOICE_ROWS(METHOD_ROWS)};

#define SYNC_CHECK_NAME(choice, constant, name, ...) #name,
#define OTHER_CHECK_NAME(constant, name) #name,
static const char *const check_names[] = {
    "", WP_SYNC_ROWS(SYNC_CHECK_NAME) WP_OTHER_CHECK_ROWS(OTHER_CHECK_NAME)
};
/* clang-format on */

const struct wp_choice *wp_choice(int choice)
{
    return &choice_table[choice];
}

const struct wp_method *wp_method(int choice, int value)
{
    for (size_t i = 0; i < WP_COUNT(method_table); i++)
        if (method_table[i].choice == choice && method_table[i].value == value)
            return &method_table[i];
    return NULL;
}

const char *wp_check_name(int check)
{
    return check_names[check];
}

int wp_method_named(int choice, const char *name)
{
    for (size_t i = 0; i < WP_COUNT(method_table); i++)
        if (method_table[i].choice == choice && strcmp(method_table[i].name, name) == 0)
            return method_table[i].value;
    return 0;
}

int wp_check_named(const char *name)
{
    int check = WP_CHECKS_END - 1;

    while (check > 0 && strcmp(check_names[check], name) != 0)
        check--;
    return check;
}

const char *wp_method_names(char *to, int choice)
{
    const struct wp_method *method;

    to[0] = '\0';
    for (int value = 1; (method = wp_method(choice, value)) != NULL; value++)
        wp_append(to, WP_NAME_MAX, "%s%s", value > 1 ? ", " : "", method->name);
    return to;
}

bool wp_method_is(int choice, int value, enum wp_trait trait)
{
    const struct wp_method *method = wp_method(choice, value);

    return method != NULL && (method->traits & trait) != 0;
}

int wp_platform_default(const struct wp_platform *platform, int choice)
{
    const struct wp_method *method;
    int found = 0;

    for (int value = 1; (method = wp_method(choice, value)) != NULL; value++)
        if (platform->has[method->needs] && (found == 0 || (method->traits & WP_PREFERRED) != 0))
            found = value;
    return found;
}

int wp_full_sync_method(const struct wp_platform *platform)
{
    return platform->has[WP_HAS_FULL_FSYNC] ? WALPROBE_SYNC_FSYNC_WRITETHROUGH
                                            : WALPROBE_SYNC_FSYNC;
}
