/* The slices of a long run as a picture. */
#include "latency.h"
#include "../chart/chart.h"

enum { LINES = 3, TIME_MARKS = 5 };

static double line_value(const struct wp_slice *slice, int line)
{
    return line == 0 ? slice->max_us : line == 1 ? slice->p99_us : slice->p50_us;
}

static struct wp_axes latency_axes(const struct wp_latency *latency)
{
    struct wp_axes axes = {1e6, 1, 1};
    double least_us = latency->limit_us > 0 ? latency->limit_us : 1e6;
    double top_us;

    for (unsigned i = 0; i < latency->slice_count; i++)
        least_us = WP_MIN(least_us, latency->slices[i].p50_us);
    while (axes.least_us > WP_MAX(least_us, 1))
        axes.least_us /= 10;
    for (top_us = 10 * axes.least_us; top_us < WP_MAX(latency->whole.max_us, latency->limit_us);
         axes.decades++)
        top_us *= 10;
    return axes;
}

static double time_x(const struct wp_latency *latency, double seconds)
{
    return LEFT + WP_MIN(seconds / WP_MAX(latency->whole.end_s, 1e-3), 1) * (RIGHT - LEFT);
}

/* One level step for each slice. Its label goes no higher than LABEL_Y; returns where it went. */
static double put_steps(struct wp_text *out, const struct wp_latency *latency,
                        const struct wp_axes *axes, int line, double label_y)
{
    static const char *const names[LINES] = {"longest", "p99", "median"};
    static const int line_pens[LINES] = {0, 3, 1};
    double y = BOTTOM;

    wp_put(out,
           "<g class=\"m%d\">\n<polyline fill=\"none\" stroke=\"currentColor\" stroke-width=\"2\" "
           "stroke-dasharray=\"%s\" points=\"",
           line_pens[line], wp_svg_dashes(line_pens[line]));
    for (unsigned i = 0; i < latency->slice_count; i++) {
        y = wp_svg_y(axes, line_value(&latency->slices[i], line));
        wp_put(out, " %s,%s %s,%s",
               WP_FIXED(time_x(latency, i > 0 ? latency->slices[i - 1].end_s : 0), 1),
               WP_FIXED(y, 1), WP_FIXED(time_x(latency, latency->slices[i].end_s), 1),
               WP_FIXED(y, 1));
    }
    wp_put(out, "\"/>\n");
    wp_svg_label(out, RIGHT + 8, WP_MAX(y, label_y) + 4, "font-weight=\"bold\"", names[line]);
    wp_put(out, "</g>\n");
    return WP_MAX(y, label_y);
}

void wp_write_latency_svg(struct wp_text *out, const struct wp_report *report,
                          const struct wp_style *style)
{
    const struct wp_latency *latency = &report->latency;
    const struct wp_axes axes = latency_axes(latency);
    const struct wp_setup setup = wp_timed_setup(report, &latency->traffic);
    char title[WP_LINE_MAX];
    char words[WP_LINE_MAX];
    double label_y = 0;

    (void)style;
    wp_judge_latency(report, title);
    wp_describe_storage(words, &report->system);
    WP_ADD(words, ", with %s and %s.", wp_word(WP_SYNC, setup.methods[WP_SYNC]),
           wp_word(WP_PREALLOC, setup.methods[WP_PREALLOC]));
    if (report->latency.commits_per_s > 0)
        WP_ADD(words, " %s commits a second.", WP_FIXED(report->latency.commits_per_s, 0));
    wp_svg_begin(out, title, words);
    wp_svg_time_axis(out, &axes);
    for (int mark = 0; mark <= TIME_MARKS; mark++) {
        double seconds = latency->whole.end_s * mark / TIME_MARKS;

        wp_svg_label(out, time_x(latency, seconds), BOTTOM + 20, "text-anchor=\"middle\"",
                     WP_FIXED(seconds, latency->whole.end_s < 20));
    }
    wp_svg_label(out, (LEFT + RIGHT) / 2.0, BOTTOM + 44, "text-anchor=\"middle\"", "seconds");
    wp_svg_time_caption(out);
    if (latency->limit_us > 0) {
        double y = wp_svg_y(&axes, latency->limit_us);

        wp_put(out, "<g class=\"m2\">\n<path stroke=\"currentColor\" d=\"M%d %sH%d\"/>\n", LEFT,
               WP_FIXED(y, 1), RIGHT);
        wp_svg_label(out, LEFT + 4, y - 4, "", "limit");
        wp_put(out, "</g>\n");
    }
    for (int line = 0; line < LINES && latency->slice_count > 0; line++)
        if (line_value(&latency->whole, line) >= 0)
            label_y = put_steps(out, latency, &axes, line, label_y) + LABEL_HEIGHT;
    wp_put(out, "</svg>\n");
}
