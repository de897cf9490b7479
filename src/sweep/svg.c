/* A sweep as a picture. Dashes tell the lines apart where they coincide. */
#include "sweep.h"
#include "../chart/chart.h"

#include <inttypes.h>

static double svg_x(const struct wp_axes *axes, uint64_t writes)
{
    return LEFT + wp_axes_x(axes, writes) * (RIGHT - LEFT);
}

static void put_axes(struct wp_text *out, const struct wp_report *report,
                     const struct wp_axes *axes)
{
    char label[WP_LINE_MAX];

    wp_svg_time_axis(out, axes);
    for (int doubling = 0; doubling <= axes->doublings; doubling++) {
        double x = svg_x(axes, UINT64_C(1) << doubling);

        wp_put(out, "<path class=\"grid\" d=\"M%s %dV%d\"/>\n", WP_FIXED(x, 1), TOP, BOTTOM);
        WP_SET(label, "%" PRIu64, UINT64_C(1) << doubling);
        wp_svg_label(out, x, BOTTOM + 20, "text-anchor=\"middle\"", label);
    }
    WP_SET(label, "%swrites of %s per commit (log scale)",
           report->settings.direct ? "O_DIRECT " : "", WP_SIZE(report->settings.block_size));
    if (wp_is_by_clients(report))
        WP_SET(label, "clients (log scale); at the end of each line, its commits a second");
    wp_svg_label(out, (LEFT + RIGHT) / 2.0, BOTTOM + 44, "text-anchor=\"middle\"", label);
    wp_svg_time_caption(out);
}

static void put_vertex(struct wp_text *out, const struct wp_report *report,
                       const struct wp_axes *axes, const struct wp_timing *point, double time_us)
{
    wp_put(out, " %s,%s", WP_FIXED(svg_x(axes, wp_sweep_writes(report, point)), 1),
           WP_FIXED(wp_svg_y(axes, time_us), 1));
}

static void put_curve(struct wp_text *out, const struct wp_report *report,
                      const struct wp_axes *axes, int method, double label_y)
{
    const struct wp_timing *points[WP_MAX_TIMINGS];
    unsigned count = wp_sweep_curve(report, method, points);
    char label[WP_NAME_MAX];

    if (count == 0)
        return;
    WP_SET(label, "%s", wp_timing_name(points[0]));
    if (wp_is_by_clients(report))
        WP_ADD(label, " %s", WP_FIXED(points[count - 1]->commits_per_s, 0));
    wp_put(out, "<g class=\"m%d\">\n<polygon fill=\"currentColor\" opacity=\"0.2\" points=\"",
           method);
    for (unsigned i = 0; i < count; i++)
        put_vertex(out, report, axes, points[i], points[i]->p75_us);
    for (unsigned i = count; i-- > 0;)
        put_vertex(out, report, axes, points[i], points[i]->p25_us);
    wp_put(out,
           "\"/>\n<polyline fill=\"none\" stroke=\"currentColor\" stroke-width=\"2\" "
           "stroke-dasharray=\"%s\" points=\"",
           wp_svg_dashes(method));
    for (unsigned i = 0; i < count; i++)
        put_vertex(out, report, axes, points[i], points[i]->p50_us);
    wp_put(out, "\"/>\n");
    wp_svg_label(out, RIGHT + 8, label_y + 4, "font-weight=\"bold\"", label);
    wp_put(out, "</g>\n");
}

/* From the highest line down, so that each label can be pushed clear of the one above. */
static void put_curves(struct wp_text *out, const struct wp_report *report,
                       const struct wp_axes *axes)
{
    double ends[WP_SYNC_METHODS + 1];
    double label_y = 0;

    for (int method = 0; method <= WP_SYNC_METHODS; method++) {
        const struct wp_timing *points[WP_MAX_TIMINGS];
        unsigned count = wp_sweep_curve(report, method, points);

        ends[method] = count > 0 ? wp_svg_y(axes, points[count - 1]->p50_us) : SVG_HEIGHT;
    }
    for (;;) {
        int highest = 0;

        for (int method = 1; method <= WP_SYNC_METHODS; method++)
            if (ends[method] < ends[highest])
                highest = method;
        if (ends[highest] >= SVG_HEIGHT)
            return;
        label_y = WP_MAX(ends[highest], label_y + LABEL_HEIGHT);
        put_curve(out, report, axes, highest, label_y);
        ends[highest] = SVG_HEIGHT;
    }
}

void wp_write_sweep_svg(struct wp_text *out, const struct wp_report *report,
                        const struct wp_style *style)
{
    const struct wp_axes axes = wp_sweep_axes(report);
    const char *title = report->timing_count == 0 ? "Nothing was timed"
                        : report->notes.count > 0 && !wp_is_by_clients(report)
                            ? report->notes.lines[0]
                            : "Time per commit";
    char storage[WP_LINE_MAX];

    (void)style;
    wp_describe_storage(storage, &report->system);
    WP_ADD(storage, ". Lines are medians; bands span the middle half of the samples.");
    wp_svg_begin(out, title, storage);
    put_axes(out, report, &axes);
    put_curves(out, report, &axes);
    wp_put(out, "</svg>\n");
}
