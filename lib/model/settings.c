#include "settings.h"
#include "../util/quantity.h"
#include "../util/text.h"

#define DEFAULT_BLOCK_SIZE (8 * WP_KIB)

static bool set_aligned_size(uint64_t *size, const char *value, char *wanted)
{
    wp_format(wanted, WP_LINE_MAX, "a multiple of 512 bytes from 512 to 1GiB, such as 8k or 16MiB");
    return wp_parse_size(value, size) && *size >= 512 && *size <= WP_GIB && *size % 512 == 0;
}

static bool set_word(int *result, enum wp_vocabulary vocabulary, int limit, const char *value,
                     char *wanted)
{
    char words[WP_NAME_MAX];

    wp_format(wanted, WP_LINE_MAX, "one of %s", wp_words(words, vocabulary, limit));
    *result = wp_word_value(vocabulary, value);
    return *result != 0 && *result <= limit;
}

static bool set_switch(bool *result, const char *value, char *wanted)
{
    wp_format(wanted, WP_LINE_MAX, "no value, or yes or no");
    *result = strcmp(value, "yes") == 0;
    return *result || strcmp(value, "no") == 0;
}

static bool set_method(int *result, int choice, const char *value, char *wanted)
{
    char names[WP_NAME_MAX];

    wp_format(wanted, WP_LINE_MAX, "one of %s", wp_method_names(names, choice));
    *result = wp_method_named(choice, value);
    return *result != 0;
}

#define SETTER(name)                                                                               \
    static bool name(struct wp_settings *settings, int choice, const char *value, char *wanted)

SETTER(set_workload)
{
    int workload = 0;
    bool valid = set_word(&workload, WP_WORKLOADS, WP_LAST_NAMEABLE, value, wanted);

    (void)choice;
    settings->workload = (enum wp_workload)workload;
    return valid;
}

SETTER(set_effort)
{
    int effort = 0;
    bool valid = set_word(&effort, WP_EFFORTS, WP_THOROUGH, value, wanted);

    (void)choice;
    settings->effort = (enum wp_effort)effort;
    return valid;
}

SETTER(set_no_timing)
{
    (void)choice;
    return set_switch(&settings->no_timing, value, wanted);
}

SETTER(set_direct)
{
    (void)choice;
    return set_switch(&settings->direct, value, wanted);
}

SETTER(set_block_size)
{
    (void)choice;
    return set_aligned_size(&settings->block_size, value, wanted);
}

SETTER(set_segment_size)
{
    (void)choice;
    return set_aligned_size(&settings->segment_size, value, wanted);
}

SETTER(set_max_time)
{
    uint64_t time = 0;
    bool valid = wp_parse_time(value, &time);

    (void)choice;
    wp_format(wanted, WP_LINE_MAX, "a time from 1ms to 24h, such as 10 or 500ms");
    settings->max_time = (int64_t)time;
    return valid && settings->max_time >= WP_MILLISECOND && settings->max_time <= 86400 * WP_SECOND;
}

SETTER(set_max_bytes)
{
    (void)choice;
    wp_format(wanted, WP_LINE_MAX, "a size above 0, such as 64MiB");
    return wp_parse_size(value, &settings->max_bytes) && settings->max_bytes > 0;
}

SETTER(set_seed)
{
    (void)choice;
    /* The most that every JSON reader keeps exactly. */
    wp_format(wanted, WP_LINE_MAX, "a whole number from 0 to 9007199254740991");
    return wp_parse_count(value, &settings->seed) && settings->seed < UINT64_C(1) << 53;
}

SETTER(set_pinned)
{
    return set_method(&settings->wishes[choice].pinned, choice, value, wanted);
}

SETTER(set_fallback)
{
    return set_method(&settings->wishes[choice].fallback, choice, value, wanted);
}

SETTER(set_offered)
{
    struct wp_wish *wish = &settings->wishes[choice];
    char name[WP_NAME_MAX];
    int method = 0;

    wish->offered = 0;
    while (wp_next_field(&value, ',', name, sizeof name)) {
        if (!set_method(&method, choice, name, wanted))
            return false;
        if (wish->offered == 0)
            wish->first_offered = method;
        wish->offered |= 1U << method;
    }
    return true;
}

/* clang-format off */
static const struct wp_option option_table[] = {
    {"workload", "NAME", "judge by commit, mixed or bulk alone", set_workload, 0},
    {"effort", "LEVEL", "quick, normal (default) or thorough", set_effort, 0},
    {"no-timing", NULL, "only find out what is real", set_no_timing, 0},
    {"block-size", "SIZE", "size of one write (default 8k)", set_block_size, 0},
    {"segment-size", "SIZE", "size of a log segment (default 16M)", set_segment_size, 0},
    {"direct", NULL, "write with O_DIRECT", set_direct, 0},
    {"max-time", "TIME", "time limit (default 10s)", set_max_time, 0},
    {"max-bytes", "SIZE", "most to write (default 64M)", set_max_bytes, 0},
    {"seed", "N", "seed of the workloads (default 1)", set_seed, 0},
    {"sync-method", "NAME", "pin the sync method", set_pinned, WALPROBE_CHOICE_SYNC},
    {"prealloc-method", "NAME", "pin the segment method", set_pinned, WALPROBE_CHOICE_PREALLOC},
    {"extend-method", "NAME", "pin the extension method", set_pinned, WALPROBE_CHOICE_EXTEND},
    {"tree-sync-method", "NAME", "pin the tree method", set_pinned, WALPROBE_CHOICE_TREE_SYNC},
    {"sync-methods", "A,B", "choose among these only", set_offered, WALPROBE_CHOICE_SYNC},
    {"prealloc-methods", "A,B", "choose among these only", set_offered, WALPROBE_CHOICE_PREALLOC},
    {"default-sync-method", "NAME", "keep this unless another wins", set_fallback,
     WALPROBE_CHOICE_SYNC},
    {"default-prealloc-method", "NAME", "keep this unless another wins", set_fallback,
     WALPROBE_CHOICE_PREALLOC},
};
/* clang-format on */

void wp_settings_init(struct wp_settings *settings)
{
    memset(settings, 0, sizeof *settings);
    settings->block_size = DEFAULT_BLOCK_SIZE;
    settings->segment_size = 16 * WP_MIB;
    settings->seed = 1;
    settings->effort = WP_NORMAL;
}

const struct wp_option *wp_option_at(size_t index)
{
    return index < WP_COUNT(option_table) ? &option_table[index] : NULL;
}

const struct wp_option *wp_option_named(const char *name)
{
    for (size_t i = 0; i < WP_COUNT(option_table); i++)
        if (strcmp(option_table[i].name, name) == 0)
            return &option_table[i];
    return NULL;
}

int wp_settings_set(struct wp_settings *settings, const char *name, const char *value, char *error)
{
    const struct wp_option *option = wp_option_named(name);
    struct wp_settings changed = *settings;
    char wanted[WP_LINE_MAX];

    if (option == NULL) {
        wp_format(error, WP_LINE_MAX, "unknown option '%.200s'", name);
        return -EINVAL;
    }
    if (value == NULL)
        value = option->argument == NULL ? "yes" : "";
    if (!option->set(&changed, option->choice, value, wanted)) {
        wp_format(error, WP_LINE_MAX, "invalid --%s '%.200s': expected %s", name, value, wanted);
        return -EINVAL;
    }
    *settings = changed;
    return 0;
}

const char *wp_workload_name(const struct wp_settings *settings)
{
    return settings->workload == WP_ANY_WORKLOAD ? "any"
                                                 : wp_word(WP_WORKLOADS, (int)settings->workload);
}

bool wp_is_offered(const struct wp_settings *settings, int choice, int method)
{
    unsigned offered = settings->wishes[choice].offered;

    return offered == 0 || (offered & 1U << method) != 0;
}

static bool check_wished(const struct wp_settings *settings, const struct wp_traits *traits,
                         int choice, int value, char *error)
{
    const struct wp_method *method = wp_method(choice, value);
    const char *problem = !wp_method_exists(traits, method) ? "does not exist on this system"
                          : !wp_is_offered(settings, choice, value) ? "is not among those listed"
                                                                    : NULL;

    if (problem != NULL)
        wp_format(error, WP_LINE_MAX, "the %s %s %s", wp_choice_info(choice)->name, method->name,
                  problem);
    return problem == NULL;
}

static bool complete_wish(struct wp_settings *settings, const struct wp_traits *traits, int choice,
                          char *error)
{
    struct wp_wish *wish = &settings->wishes[choice];
    int platform = wp_platform_default(traits, choice);

    if (wish->fallback == 0)
        wish->fallback = wp_is_offered(settings, choice, platform) ? platform : wish->first_offered;
    return check_wished(settings, traits, choice, wish->fallback, error) &&
           (wish->pinned == 0 || check_wished(settings, traits, choice, wish->pinned, error));
}

int wp_settings_complete(struct wp_settings *settings, const struct wp_traits *traits, char *error)
{
    bool thorough = settings->effort == WP_THOROUGH;
    uint64_t block_scale = WP_MAX(1, settings->block_size / DEFAULT_BLOCK_SIZE);

    if (settings->segment_size % settings->block_size != 0) {
        wp_format(error, WP_LINE_MAX, "--segment-size (%s) must be a multiple of --block-size (%s)",
                  WP_SIZE(settings->segment_size), WP_SIZE(settings->block_size));
        return -EINVAL;
    }
    if (settings->direct && traits->o_direct == 0) {
        wp_format(error, WP_LINE_MAX, "--direct: this system has no O_DIRECT");
        return -EINVAL;
    }
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        if (!complete_wish(settings, traits, choice, error))
            return -EINVAL;
    if (settings->max_time == 0)
        settings->max_time = (thorough ? 60 : 10) * WP_SECOND;
    if (settings->max_bytes == 0)
        settings->max_bytes = WP_MIN(
            WP_GIB, (thorough || settings->workload == WP_BULK ? 256 : 64) * WP_MIB * block_scale);
    return 0;
}
