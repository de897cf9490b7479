#include "findings.h"

#include <stdarg.h>
#include <stdio.h>

struct wp_finding *wp_add_finding(struct wp_comparison *comparison, enum wp_topic topic,
                                  const char *name)
{
    struct wp_finding *finding = &comparison->findings[comparison->finding_count++];

    finding->topic = topic;
    WP_SET(finding->name, "%s", name);
    return finding;
}

void wp_add_timing_gap(struct wp_comparison *comparison, const char *format, ...)
{
    char line[WP_LINE_MAX];
    va_list arguments;

    if (!comparison->wants_timing)
        return;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    wp_remark(&comparison->gaps, "%s", line);
}

void wp_note_fewer_flushes(struct wp_comparison *comparison, const char *whose, double before,
                           double after)
{
    if (comparison->has_fewer_flushes)
        return;
    comparison->has_fewer_flushes = true;
    wp_remark(&comparison->unseen,
              "whether commits survive with fewer flushes (%s: %s -> %s); crash-test tells that",
              whose, WP_FIXED(before, 1), WP_FIXED(after, 1));
}

void wp_conclude_comparison(struct wp_comparison *comparison)
{
    if (comparison->gaps.count > 0)
        comparison->outcome = WP_CANNOT_TELL;
    for (unsigned i = 0; i < comparison->finding_count; i++)
        comparison->outcome = WP_MAX(comparison->outcome, comparison->findings[i].outcome);
}
