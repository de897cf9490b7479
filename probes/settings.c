/* The defaults, and what the options mean together. */
#include "settings.h"

bool wp_is_offered(const struct wp_settings *settings, int choice, int method)
{
    const int *offered = settings->preferences[choice].offered;

    for (int i = 0; offered[i] != 0; i++)
        if (offered[i] == method)
            return true;
    return offered[0] == 0 && !wp_method_is(choice, method, WP_IF_OFFERED);
}

int wp_choice_count(const struct wp_settings *settings)
{
    const struct wp_preference *last = &settings->preferences[WP_CHOICES];

    return last->offered[0] != 0 || last->pinned != 0 ? WP_CHOICES : WP_CHOICES - 1;
}

/* The named log's default, else the system's. If the host's list lacks that, its first. */
static int usual_method(const struct wp_settings *settings, int choice)
{
    const struct wp_preference *preference = &settings->preferences[choice];
    int usual = 0;

    WP_EACH_METHOD(choice, method)
        if (wp_method_is(choice, method, WP_EXISTS) &&
            (usual == 0 || wp_method_is(choice, method, WP_PREFERRED)))
            usual = method;
    if (wp_method_is(choice, preference->engine_default, WP_EXISTS))
        usual = preference->engine_default;
    if (wp_is_offered(settings, choice, usual))
        return usual;
    for (const int *method = preference->offered; *method != 0; method++)
        if (wp_method_is(choice, *method, WP_EXISTS))
            return *method;
    return preference->offered[0];
}

/* A pin or a default must be in the host's list, but may override that of a named log. */
static int check_method(const struct wp_settings *settings, int choice, int method, char *error)
{
    bool has_list = settings->preferences[choice].offered[0] != 0 && settings->log == 0;
    bool exists = wp_method_is(choice, method, WP_EXISTS);

    if (method == 0 || (exists && (!has_list || wp_is_offered(settings, choice, method))))
        return 0;
    return wp_refuse(error, "the %s %s %s", wp_word(WP_CHOICE_NAMES, choice),
                     wp_word(choice, method),
                     exists ? "is not among those listed" : "does not exist on this system");
}

int wp_settings_complete(struct wp_settings *settings, char *error)
{
    struct wp_preference *write = &settings->preferences[WP_WRITE];
    bool thorough = settings->effort == WP_THOROUGH;
    uint64_t most_blocks = thorough || settings->workload == WP_BULK ? 32768 : 8192;

    if (settings->align == 0)
        settings->align = settings->block_size;
    if (settings->commits[0].weight <= 0)
        settings->commits[0] = (struct wp_commit){settings->block_size, 1, 1};
    if (settings->max_time == 0)
        settings->max_time = (thorough || settings->background != 0 ? 60 : 10) * WP_SECOND;
    if (settings->max_bytes == 0)
        settings->max_bytes = WP_MIN(most_blocks * WP_MAX(settings->block_size, 8192), WP_GIB);
    if (settings->workload == WP_LOG && settings->align > settings->segment_size)
        return wp_refuse(error, "--align must not be more than --segment-size");
    if (settings->workload != WP_LOG && settings->segment_size % settings->block_size != 0)
        return wp_refuse(error, "--segment-size must be a multiple of --block-size");
    write->default_method = settings->direct ? WP_DIRECT : 0;
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        struct wp_preference *preference = &settings->preferences[choice];

        if (preference->default_method == 0)
            preference->default_method = usual_method(settings, choice);
        if (check_method(settings, choice, preference->default_method, error) < 0 ||
            check_method(settings, choice, preference->pinned, error) < 0)
            return -EINVAL;
    }
    settings->direct = (write->pinned != 0 ? write->pinned : write->default_method) == WP_DIRECT;
    return 0;
}
