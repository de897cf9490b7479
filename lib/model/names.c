#include "names.h"

/* The core does not include walprobe.h, but must number all as that does. */
#define SAME(ours, public) (WP_##ours == WALPROBE_##public)
typedef char
    wp_numbers_agree[SAME(WRITE, CHOICE_WRITE) && SAME(EXTEND, CHOICE_EXTEND) &&
                             SAME(SYNC_METHODS, SYNC_FSYNC_WRITETHROUGH) &&
                             SAME(SPARSE, PREALLOC_SPARSE) && SAME(RECYCLE, PREALLOC_RECYCLE) &&
                             SAME(SYNCFS, TREE_SYNC_SYNCFS) && SAME(DIRECT, WRITE_DIRECT) &&
                             SAME(FAKE, VERDICT_FAKE) && SAME(UNVERIFIED, VERDICT_UNVERIFIED) &&
                             SAME(PINNED, ORIGIN_PINNED)
                         ? 1
                         : -1];

const struct wp_choice *wp_choice(int choice)
{
#define WP_CHOICE(stem, name, option, purpose) {#stem, name, option, purpose},
    static const struct wp_choice choices[] = {
#include "../../probes/choices.def"
    };

    return &choices[choice - 1];
}

bool wp_is_method(int choice, int method)
{
    return choice >= 1 && choice <= WP_CHOICES && method >= 1 && wp_word(choice, method)[0] != '\0';
}

const char *wp_words(char *to, int list)
{
    wp_format(to, WP_NAME_MAX, "%s", wp_word(list, 1));
    for (int value = 2; wp_word(list, value)[0] != '\0'; value++)
        wp_append(to, WP_NAME_MAX, ", %s", wp_word(list, value));
    return to;
}

const char *wp_workload_name(const struct wp_settings *settings)
{
    return settings->workload == WP_ANY_WORKLOAD ? "any"
                                                 : wp_word(WP_WORKLOADS, settings->workload);
}

const char *wp_describe_commits(char *to, const struct wp_settings *settings)
{
    to[0] = '\0';
    for (const struct wp_commit *kind = settings->commits; kind->weight > 0; kind++)
        wp_append(to, WP_LINE_MAX, "%s%ux%u:%u", to[0] != '\0' ? "," : "", (unsigned)kind->bytes,
                  kind->writes, (unsigned)kind->weight);
    return to;
}

bool wp_is_same_setup(const struct wp_setup *one, const struct wp_setup *other)
{
    return memcmp(one->methods, other->methods, sizeof one->methods) == 0;
}

const char *wp_setup_name(char *to, const struct wp_setup *setup, const struct wp_setup *other)
{
    to[0] = '\0';
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        if (setup->methods[choice] != other->methods[choice])
            wp_append(to, WP_NAME_MAX, "%s%s", to[0] != '\0' ? " with " : "",
                      wp_word(choice, setup->methods[choice]));
    return to;
}
