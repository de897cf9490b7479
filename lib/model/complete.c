/* From what the caller asked to the settings of a run on this platform. */
#include "settings.h"
#include "../util/text.h"

/* The named log's default, else the platform's; if the host's list lacks that, its first. */
static int usual_method(const struct wp_settings *settings, const struct wp_platform *platform,
                        int choice)
{
    const struct wp_preference *preference = &settings->preferences[choice];
    int usual = preference->engine_default;

    if (usual == 0)
        usual = wp_platform_default(platform, choice);
    if (wp_is_offered(settings, choice, usual))
        return usual;
    return wp_first_present(platform, choice, preference->offered);
}

/* A pin or a default overrides the list that came with a named log. */
static int check_preferred(const struct wp_settings *settings, const struct wp_platform *platform,
                           int choice, int value, char *error)
{
    const struct wp_method *method = wp_method(choice, value);

    if (method == NULL || (platform->has[method->needs] &&
                           (settings->preferences[choice].offered[0] == 0 || settings->log != 0 ||
                            wp_is_offered(settings, choice, value))))
        return 0;
    return wp_refuse(error, "the %s %s %s", wp_choice(choice)->name, method->name,
                     platform->has[method->needs] ? "is not among those listed"
                                                  : "does not exist on this system");
}

int wp_settings_complete(struct wp_settings *settings, const struct wp_platform *platform,
                         char *error)
{
    bool thorough = settings->effort == WP_THOROUGH;
    uint64_t block_scale = WP_MAX(1, settings->block_size / WP_DEFAULT_BLOCK_SIZE);
    struct wp_preference *write = &settings->preferences[WALPROBE_CHOICE_WRITE];

    if (settings->align == 0)
        settings->align = settings->block_size;
    if (settings->commits[0].weight <= 0)
        settings->commits[0] = (struct wp_commit){settings->block_size, 1, 1, false};
    if (settings->workload == WP_LOG && settings->align > settings->segment_size)
        return wp_refuse(error, "--align must not be more than --segment-size");
    if (settings->workload != WP_LOG && settings->segment_size % settings->block_size != 0)
        return wp_refuse(error, "--segment-size (%s) must be a multiple of --block-size (%s)",
                         WP_SIZE(settings->segment_size), WP_SIZE(settings->block_size));
    if (settings->direct && platform->flags[WP_O_DIRECT] == 0)
        return wp_refuse(error, "--direct: this system has no O_DIRECT");
    if (settings->log != 0)
        wp_take_log_methods(settings, platform);
    write->default_method = settings->direct ? WALPROBE_WRITE_DIRECT : 0;
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        struct wp_preference *preference = &settings->preferences[choice];

        if (preference->default_method == 0)
            preference->default_method = usual_method(settings, platform, choice);
        if (check_preferred(settings, platform, choice, preference->default_method, error) < 0 ||
            check_preferred(settings, platform, choice, preference->pinned, error) < 0)
            return -EINVAL;
    }
    settings->direct =
        (write->pinned != 0 ? write->pinned : write->default_method) == WALPROBE_WRITE_DIRECT;
    if (settings->max_time == 0)
        settings->max_time = (thorough || settings->background != 0 ? 60 : 10) * WP_SECOND;
    if (settings->max_bytes == 0)
        settings->max_bytes = WP_MIN(
            WP_GIB, (thorough || settings->workload == WP_BULK ? 256 : 64) * WP_MIB * block_scale);
    return 0;
}
