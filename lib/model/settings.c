#include "settings.h"
#include "../util/text.h"

void wp_settings_init(struct wp_settings *settings)
{
    *settings = (struct wp_settings){.block_size = WP_DEFAULT_BLOCK_SIZE,
                                     .segment_size = WP_DEFAULT_SEGMENT_SIZE,
                                     .seed = 1,
                                     .effort = WP_NORMAL};
}

const char *wp_workload_name(const struct wp_settings *settings)
{
    return settings->workload == WP_ANY_WORKLOAD ? "any" : wp_workload(settings->workload)->name;
}

bool wp_is_offered(const struct wp_settings *settings, int choice, int method)
{
    const int *offered = settings->preferences[choice].offered;

    for (size_t i = 0; i < WP_MAX_METHODS; i++)
        if (offered[i] == method)
            return true;
    return offered[0] == 0;
}

static int check_preferred(const struct wp_settings *settings, const struct wp_platform *platform,
                           int choice, int value, char *error)
{
    const struct wp_method *method = wp_method(choice, value);

    if (method == NULL || (platform->has[method->needs] && wp_is_offered(settings, choice, value)))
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

    if (settings->segment_size % settings->block_size != 0)
        return wp_refuse(error, "--segment-size (%s) must be a multiple of --block-size (%s)",
                         WP_SIZE(settings->segment_size), WP_SIZE(settings->block_size));
    if (settings->direct && platform->flags[WP_O_DIRECT] == 0)
        return wp_refuse(error, "--direct: this system has no O_DIRECT");
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        struct wp_preference *preference = &settings->preferences[choice];
        int usual = wp_platform_default(platform, choice);

        if (preference->default_method == 0)
            preference->default_method =
                wp_is_offered(settings, choice, usual) ? usual : preference->offered[0];
        if (check_preferred(settings, platform, choice, preference->default_method, error) < 0 ||
            check_preferred(settings, platform, choice, preference->pinned, error) < 0)
            return -EINVAL;
    }
    if (settings->max_time == 0)
        settings->max_time = (thorough ? 60 : 10) * WP_SECOND;
    if (settings->max_bytes == 0)
        settings->max_bytes = WP_MIN(
            WP_GIB, (thorough || settings->workload == WP_BULK ? 256 : 64) * WP_MIB * block_scale);
    return 0;
}
