/* From the words of an option to the settings. walprobe(1) says what each means. */
#include "settings.h"

enum kind { SWITCH, WORD, METHODS, COMMITS, RATE, BLOCKS, ALIGNMENT, SIZE, TIME, SEED };

static const struct {
    const char *expected;
    enum wp_quantity quantity;
    uint64_t least, most;
} kinds[] = {
    [SWITCH] = {.expected = "no value, or yes or no"},
    [WORD] = {.expected = "one of "},
    [METHODS] = {.expected = "one of "},
    [COMMITS] = {.expected = "up to 8 of BYTES[xWRITES][:WEIGHT], such as 400:90,4Mx512:1, with at "
                             "most 64MiB, 4096 writes of a byte or more, and a weight of 1000000"},
    [RATE] = {"auto, or from 1KiB to 16GiB a second, such as 50M", WP_BYTES, WP_KIB, 16 * WP_GIB},
    [BLOCKS] = {"a multiple of 512 bytes from 512 to 1GiB, such as 8k", WP_BYTES, 512, WP_GIB},
    [ALIGNMENT] = {"a size from 1 to 1MiB, such as 1 or 4k", WP_BYTES, 1, WP_MIB},
    [SIZE] = {"a size above 0, such as 64MiB", WP_BYTES, 1, UINT64_MAX},
    [TIME] = {"a time from 1ms to 24h, such as 500ms", WP_TIME, WP_MILLISECOND, 86400 * WP_SECOND},
    /* The most that every JSON reader keeps exactly. */
    [SEED] = {"a whole number from 0 to 9007199254740991", WP_NUMBER, 0, 9007199254740991}};

#define SETS(member) offsetof(struct wp_settings, member)
#define PREFERS(choice, member) SETS(preferences[choice].member), choice
static const struct option_row {
    const char *option;
    enum kind kind;
    size_t offset;
    int list;
} option_table[] = {{"workload", WORD, SETS(workload), WP_NAMEABLE_WORKLOADS},
                    {"effort", WORD, SETS(effort), WP_EFFORTS},
                    {"log", WORD, SETS(log), WP_LOGS},
                    {"no-timing", SWITCH, SETS(no_timing), 0},
                    {"direct", SWITCH, SETS(direct), 0},
                    {"recycled", SWITCH, SETS(recycled), 0},
                    {"block-size", BLOCKS, SETS(block_size), 0},
                    {"segment-size", BLOCKS, SETS(segment_size), 0},
                    {"commits", COMMITS, SETS(commits), 0},
                    {"align", ALIGNMENT, SETS(align), 0},
                    {"background", RATE, SETS(background), 0},
                    {"max-time", TIME, SETS(max_time), 0},
                    {"max-bytes", SIZE, SETS(max_bytes), 0},
                    {"seed", SEED, SETS(seed), 0},
                    {"sync-method", WORD, PREFERS(WP_SYNC, pinned)},
                    {"prealloc-method", WORD, PREFERS(WP_PREALLOC, pinned)},
                    {"extend-method", WORD, PREFERS(WP_EXTEND, pinned)},
                    {"tree-sync-method", WORD, PREFERS(WP_TREE_SYNC, pinned)},
                    {"write-method", WORD, PREFERS(WP_WRITE, pinned)},
                    {"sync-methods", METHODS, PREFERS(WP_SYNC, offered)},
                    {"prealloc-methods", METHODS, PREFERS(WP_PREALLOC, offered)},
                    {"extend-methods", METHODS, PREFERS(WP_EXTEND, offered)},
                    {"write-methods", METHODS, PREFERS(WP_WRITE, offered)},
                    {"default-sync-method", WORD, PREFERS(WP_SYNC, default_method)},
                    {"default-prealloc-method", WORD, PREFERS(WP_PREALLOC, default_method)},
                    {"default-extend-method", WORD, PREFERS(WP_EXTEND, default_method)}};

enum { ON_ANY = true, ON_MACOS = WP_HAS_F_FULLFSYNC, ON_BSD = !WP_HAS_LINUX && !ON_MACOS };
#define WP_LOG(log, system, words) {log, ON_##system ? (words) : NULL},
static const char *const log_words[][2] = {
#include "logs.def"
};

static bool read_methods(int *offered, int choice, char *rest)
{
    memset(offered, 0, WP_MAX_METHODS * sizeof *offered);
    while (rest != NULL) {
        int method = wp_word_value(choice, strsep(&rest, ","));
        int *slot = offered;

        if (method == 0)
            return false;
        while (*slot != 0 && *slot != method)
            slot++;
        *slot = method;
    }
    return true;
}

static bool read_commits(struct wp_commit *commits, char *rest)
{
    memset(commits, 0, WP_MAX_COMMIT_KINDS * sizeof *commits);
    for (int i = 0; rest != NULL && i < WP_MAX_COMMIT_KINDS; i++) {
        char *weight_text = strsep(&rest, ",");
        char *writes_text = strsep(&weight_text, ":");
        uint64_t bytes = 0;
        uint64_t writes = 1;
        uint64_t weight = 1;

        if (!wp_parse(strsep(&writes_text, "x"), WP_BYTES, &bytes) || bytes > 64 * WP_MIB)
            return false;
        if (writes_text != NULL && !wp_parse(writes_text, WP_NUMBER, &writes))
            return false;
        if (weight_text != NULL && !wp_parse(weight_text, WP_NUMBER, &weight))
            return false;
        if (writes < 1 || writes > WP_MIN(bytes, 4096) || weight < 1 || weight > 1000000)
            return false;
        commits[i] = (struct wp_commit){bytes, (unsigned)writes, (double)weight};
    }
    return rest == NULL;
}

static bool read_value(void *to, enum kind kind, int list, char *text)
{
    uint64_t *number = to;

    switch (kind) {
    case SWITCH:
        *(bool *)to = wp_is_same(text, "yes");
        return wp_is_among(text, "yes,no");
    case WORD:
        *(int *)to = wp_word_value(list, text);
        return *(int *)to != 0;
    case METHODS:
        return read_methods(to, list, text);
    case COMMITS:
        return read_commits(to, text);
    default:
        *number = WP_AUTO_RATE;
    }
    if (kind == RATE && wp_is_same(text, "auto"))
        return true;
    if (kind == RATE && wp_is_same(text + strcspn(text, "/"), "/s"))
        text = strsep(&text, "/");
    return wp_parse(text, kinds[kind].quantity, number) && *number >= kinds[kind].least &&
           *number <= kinds[kind].most && (kind != BLOCKS || *number % 512 == 0);
}

static int set_option(struct wp_settings *settings, const char *name, const char *value,
                      char *error)
{
    const struct option_row *row = NULL;
    struct wp_settings changed = *settings;
    char text[WP_LINE_MAX];

    for (size_t i = 0; i < WP_COUNT(option_table); i++)
        if (wp_is_same(option_table[i].option, name))
            row = &option_table[i];
    if (row == NULL)
        return wp_refuse(error, "unknown option '%.200s'", name);
    if (value == NULL)
        value = row->kind == SWITCH ? "yes" : "";
    if (!WP_SET(text, "%s", value) ||
        !read_value((char *)&changed + row->offset, row->kind, row->list, text)) {
        WP_SET(text, "%s", kinds[row->kind].expected);
        for (int word = 1; wp_word(row->list, word)[0] != '\0'; word++)
            WP_ADD(text, "%s%s", word > 1 ? ", " : "", wp_word(row->list, word));
        return wp_refuse(error, "invalid --%s '%.200s': expected %s", name, value, text);
    }
    *settings = changed;
    if (wp_is_among(name, "commits,align"))
        settings->workload = WP_LOG;
    settings->align_follows_disk &= !wp_is_same(name, "align");
    settings->writes_follow_disk &= !wp_is_same(name, "write-methods");
    return 0;
}

int wp_settings_set(struct wp_settings *settings, const char *name, const char *value, char *error)
{
    int result = set_option(settings, name, value, error);
    char word[WP_NAME_MAX];

    if (result < 0 || !wp_is_same(name, "log"))
        return result;
    /* The words of a named log replace those of an earlier one. */
    settings->recycled = false;
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        memset(settings->preferences[choice].offered, 0, sizeof(int[WP_MAX_METHODS]));
    for (size_t i = 0; i < WP_COUNT(log_words); i++) {
        const char *words = wp_is_same(log_words[i][0], value) ? log_words[i][1] : NULL;

        while (wp_next_field(&words, ' ', word, sizeof word)) {
            char *its_value = word;
            const char *its_name = strsep(&its_value, "=");

            (void)set_option(settings, its_name, its_value, error);
        }
    }
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        settings->preferences[choice].engine_default = settings->preferences[choice].offered[0];
    settings->align_follows_disk = wp_is_same(value, "innodb");
    settings->writes_follow_disk = settings->align_follows_disk;
    return 0;
}
