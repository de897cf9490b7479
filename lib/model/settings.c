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
    return offered[0] == 0 && !wp_method_is(choice, method, WP_IF_OFFERED);
}

int wp_choice_count(const struct wp_settings *settings)
{
    const struct wp_preference *last = &settings->preferences[WP_CHOICES];

    return WP_CHOICES - (last->offered[0] == 0 && last->pinned == 0);
}

const char *wp_describe_commits(char *to, const struct wp_settings *settings)
{
    to[0] = '\0';
    for (const struct wp_commit *kind = settings->commits; kind->weight > 0; kind++)
        wp_append(to, WP_LINE_MAX, "%s%ux%u:%u", to[0] != '\0' ? "," : "", (unsigned)kind->bytes,
                  kind->writes, (unsigned)kind->weight);
    return to;
}

enum wp_family wp_family_of(const struct wp_platform *platform)
{
    if (platform->has[WP_HAS_FULL_FSYNC])
        return WP_ON_MACOS;
    return platform->has[WP_HAS_LINUX] ? WP_ON_LINUX : WP_ON_BSD;
}

int wp_first_present(const struct wp_platform *platform, int choice, const int *methods)
{
    for (const int *method = methods; *method != 0; method++)
        if (platform->has[wp_method(choice, *method)->needs])
            return *method;
    return methods[0];
}
