/* From the words of an option to the settings. */
#include "settings.h"
#include "../util/quantity.h"
#include "../util/text.h"

static bool read_switch(void *to, int detail, const char *value, char *wanted)
{
    (void)detail;
    wp_format(wanted, WP_LINE_MAX, "no value, or yes or no");
    *(bool *)to = strcmp(value, "yes") == 0;
    return *(bool *)to || strcmp(value, "no") == 0;
}

enum { ALIGNED_SIZE, ALIGNMENT, ANY_SIZE, TIME_LIMIT, JSON_INTEGER };

static bool read_quantity(void *to, int kind, const char *value, char *wanted)
{
    static const struct {
        bool (*parse)(const char *text, uint64_t *result);
        uint64_t least, most, step;
        const char *wanted;
    } kinds[] = {
        [ALIGNED_SIZE] = {wp_parse_size, 512, WP_GIB, 512,
                          "a multiple of 512 bytes from 512 to 1GiB, such as 8k or 16MiB"},
        [ALIGNMENT] = {wp_parse_size, 1, WP_MIB, 1, "a size from 1 to 1MiB, such as 1 or 4k"},
        [ANY_SIZE] = {wp_parse_size, 1, UINT64_MAX, 1, "a size above 0, such as 64MiB"},
        [TIME_LIMIT] = {wp_parse_time, WP_MILLISECOND, 86400 * WP_SECOND, 1,
                        "a time from 1ms to 24h, such as 10 or 500ms"},
        /* The most that every JSON reader keeps exactly. */
        [JSON_INTEGER] = {wp_parse_count, 0, (UINT64_C(1) << 53) - 1, 1,
                          "a whole number from 0 to 9007199254740991"},
    };
    uint64_t *number = to;

    wp_format(wanted, WP_LINE_MAX, "%s", kinds[kind].wanted);
    return kinds[kind].parse(value, number) && *number >= kinds[kind].least &&
           *number <= kinds[kind].most && *number % kinds[kind].step == 0;
}

static bool read_rate(void *to, int detail, const char *value, char *wanted)
{
    char size[WP_NAME_MAX];
    const char *per = WP_SET(size, "%s", value) ? wp_split(size, '/') : "";
    uint64_t *rate = to;

    (void)detail;
    wp_format(wanted, WP_LINE_MAX, "auto, or from 1KiB to 16GiB a second, such as 50M");
    *rate = WP_AUTO_RATE;
    if (strcmp(value, "auto") == 0)
        return true;
    return (per == NULL || strcmp(per, "s") == 0) && wp_parse_size(size, rate) && *rate >= WP_KIB &&
           *rate <= 16 * WP_GIB;
}

static bool read_word(void *to, int vocabulary, const char *value, char *wanted)
{
    char words[WP_NAME_MAX];

    wp_format(wanted, WP_LINE_MAX, "one of %s", wp_words(words, (enum wp_vocabulary)vocabulary));
    return (*(int *)to = wp_word_value((enum wp_vocabulary)vocabulary, value)) != 0;
}

static bool read_method(void *to, int choice, const char *value, char *wanted)
{
    char names[WP_NAME_MAX];

    wp_format(wanted, WP_LINE_MAX, "one of %s", wp_method_names(names, choice));
    return (*(int *)to = wp_method_named(choice, value)) != 0;
}

static bool read_methods(void *to, int choice, const char *value, char *wanted)
{
    int *offered = memset(to, 0, WP_MAX_METHODS * sizeof *offered);
    char name[WP_NAME_MAX];

    while (wp_next_field(&value, ',', name, sizeof name)) {
        int *slot = offered;
        int method;

        if (!read_method(&method, choice, name, wanted))
            return false;
        while (*slot != 0 && *slot != method)
            slot++;
        *slot = method;
    }
    return true;
}

static bool read_commits(void *to, int detail, const char *value, char *wanted)
{
    struct wp_commit *kinds = memset(to, 0, WP_MAX_COMMIT_KINDS * sizeof *kinds);
    char item[WP_NAME_MAX];

    (void)detail;
    wp_format(wanted, WP_LINE_MAX,
              "up to 8 of BYTES[xWRITES][:WEIGHT], such as 400:90,4Mx512:1, with at most 64MiB, "
              "4096 writes of a byte or more, and a weight of 1000000");
    for (struct wp_commit *kind = kinds; wp_next_field(&value, ',', item, sizeof item); kind++) {
        char *weight = wp_split(item, ':');
        char *count = wp_split(item, 'x');
        uint64_t writes = 0;
        uint64_t often = 0;

        if (kind == kinds + WP_MAX_COMMIT_KINDS || !wp_parse_size(item, &kind->bytes) ||
            !wp_parse_count(count != NULL ? count : "1", &writes) ||
            !wp_parse_count(weight != NULL ? weight : "1", &often) || kind->bytes > 64 * WP_MIB ||
            writes < 1 || writes > WP_MIN(kind->bytes, 4096) || often < 1 || often > 1000000)
            return false;
        kind->writes = (unsigned)writes;
        kind->weight = (double)often;
    }
    return true;
}

/* clang-format off */
#define SETS(member, read, detail) read, offsetof(struct wp_settings, member), detail
#define PREFERS(choice, member, read) \
    SETS(preferences[WALPROBE_CHOICE_##choice].member, read, WALPROBE_CHOICE_##choice)
static const struct wp_option option_table[] = {
    {"workload", "NAME", "judge by this workload alone",
     SETS(workload, read_word, WP_NAMEABLE_WORKLOADS)},
    {"effort", "LEVEL", "quick, normal (default) or thorough", SETS(effort, read_word, WP_EFFORTS)},
    {"no-timing", NULL, "only find out what is real", SETS(no_timing, read_switch, 0)},
    {"block-size", "SIZE", "size of one write (default 8k)",
     SETS(block_size, read_quantity, ALIGNED_SIZE)},
    {"segment-size", "SIZE", "size of a log segment (default 16M)",
     SETS(segment_size, read_quantity, ALIGNED_SIZE)},
    {"direct", NULL, "write with O_DIRECT", SETS(direct, read_switch, 0)},
    {"log", "NAME", "time the log of this engine", SETS(log, read_word, WP_LOGS)},
    {"commits", "SIZE[xN][:WEIGHT],...", "time commits of these sizes, in N writes",
     SETS(commits, read_commits, 0)},
    {"align", "SIZE", "pad their writes to this (default: a block)",
     SETS(align, read_quantity, ALIGNMENT)},
    {"recycled", NULL, "the log's segments are reused", SETS(recycled, read_switch, 0)},
    {"background", "RATE", "race beside so many bytes a second, or auto",
     SETS(background, read_rate, 0)},
    {"max-time", "TIME", "time limit (default 10s)", SETS(max_time, read_quantity, TIME_LIMIT)},
    {"max-bytes", "SIZE", "most to write (default 64M)", SETS(max_bytes, read_quantity, ANY_SIZE)},
    {"seed", "N", "seed of the workloads (default 1)", SETS(seed, read_quantity, JSON_INTEGER)},
    {"sync-method", "NAME", "pin the sync method", PREFERS(SYNC, pinned, read_method)},
    {"prealloc-method", "NAME", "pin the segment method", PREFERS(PREALLOC, pinned, read_method)},
    {"extend-method", "NAME", "pin the extension method", PREFERS(EXTEND, pinned, read_method)},
    {"tree-sync-method", "NAME", "pin the tree method", PREFERS(TREE_SYNC, pinned, read_method)},
    {"write-method", "NAME", "pin the write method", PREFERS(WRITE, pinned, read_method)},
    {"sync-methods", "A,B", "choose among these only", PREFERS(SYNC, offered, read_methods)},
    {"prealloc-methods", "A,B", "choose among these only", PREFERS(PREALLOC, offered, read_methods)},
    {"extend-methods", "A,B", "choose among these only", PREFERS(EXTEND, offered, read_methods)},
    {"write-methods", "A,B", "choose among these too", PREFERS(WRITE, offered, read_methods)},
    {"default-sync-method", "NAME", "keep this unless another wins",
     PREFERS(SYNC, default_method, read_method)},
    {"default-prealloc-method", "NAME", "keep this unless another wins",
     PREFERS(PREALLOC, default_method, read_method)},
    {"default-extend-method", "NAME", "keep this unless another wins",
     PREFERS(EXTEND, default_method, read_method)},
};
/* clang-format on */

const struct wp_option *wp_option_at(size_t index)
{
    return index < WP_COUNT(option_table) ? &option_table[index] : NULL;
}

const struct wp_option *wp_option_named(const char *name)
{
    const struct wp_option *option;

    for (size_t i = 0; (option = wp_option_at(i)) != NULL; i++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

static int set_option(struct wp_settings *settings, const char *name, const char *value,
                      char *error)
{
    const struct wp_option *option = wp_option_named(name);
    struct wp_settings changed = *settings;
    char wanted[WP_LINE_MAX];

    if (option == NULL)
        return wp_refuse(error, "unknown option '%.200s'", name);
    if (value == NULL)
        value = option->argument == NULL ? "yes" : "";
    if (!option->read((char *)&changed + option->offset, option->detail, value, wanted))
        return wp_refuse(error, "invalid --%s '%.200s': expected %s", name, value, wanted);
    *settings = changed;
    if (option->read == read_methods)
        settings->preferences[option->detail].listed_by_log = false;
    if (strcmp(name, "commits") == 0 || strcmp(name, "align") == 0)
        settings->workload = WP_LOG;
    if (strcmp(name, "align") == 0)
        settings->aligned_by_log = false;
    return 0;
}

/* Takes the words of a log's row, which are known to be valid. */
static void take_row_words(struct wp_settings *settings, const char *words)
{
    char word[WP_NAME_MAX];
    char error[WP_LINE_MAX];

    while (wp_next_field(&words, ' ', word, sizeof word)) {
        const char *value = wp_split(word, '=');

        (void)set_option(settings, word, value, error);
    }
}

/* The words of a named log replace those of an earlier one. */
static void take_log_words(struct wp_settings *settings)
{
    settings->recycled = false;
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        memset(settings->preferences[choice].offered, 0, sizeof(int[WP_MAX_METHODS]));
    take_row_words(settings, wp_log(settings->log)->words);
    settings->aligned_by_log = true;
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        settings->preferences[choice].listed_by_log = true;
}

void wp_take_log_methods(struct wp_settings *settings, const struct wp_platform *platform)
{
    const struct wp_log *log = wp_log(settings->log);
    struct wp_settings row = {0};

    take_row_words(&row, log->words);
    if (wp_family_of(platform) == WP_ON_MACOS)
        take_row_words(&row, log->macos_words);
    if (wp_family_of(platform) == WP_ON_BSD)
        take_row_words(&row, log->bsd_words);
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        struct wp_preference *preference = &settings->preferences[choice];
        const int *methods = row.preferences[choice].offered;

        preference->engine_default = wp_first_present(platform, choice, methods);
        if (preference->listed_by_log)
            memcpy(preference->offered, methods, sizeof preference->offered);
    }
}

int wp_settings_set(struct wp_settings *settings, const char *name, const char *value, char *error)
{
    int result = set_option(settings, name, value, error);

    if (result == 0 && strcmp(name, "log") == 0)
        take_log_words(settings);
    return result;
}
