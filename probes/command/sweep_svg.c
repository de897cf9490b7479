/* A sweep as a self-contained picture. It paints its own background, light or dark as the viewer
 * prefers, so it is legible on any page. Dashes tell the lines apart where they coincide. */
#include "sweep.h"

#include <inttypes.h>

enum {
    SVG_WIDTH = 760,
    SVG_HEIGHT = 460,
    LEFT = 84,
    RIGHT = 620,
    TOP = 76,
    BOTTOM = 404,
    LABEL_HEIGHT = 16
};

static const struct {
    const char *light, *dark, *dashes;
} pens[] = {
    {"#6b6b6b", "#a5a5a5", "2 4"},  {"#0b62b0", "#6cb6ff", "none"}, {"#0a7d55", "#52d1a0", "8 4"},
    {"#c4480a", "#ff9a5c", "none"}, {"#9c3d8c", "#e39ad6", "8 4"},  {"#7a6500", "#e0c850", "4 3"},
};

static void put_xml_text(struct wp_text *out, const char *string)
{
    struct wp_text printable = {0};

    wp_put_printable(&printable, string);
    out->failed |= printable.failed;
    for (size_t i = 0; i < printable.length; i++) {
        const char *at = printable.data + i;

        /* U+FFFE and U+FFFF are valid UTF-8, but not XML. */
        if (wp_starts_with(at, "\xef\xbf\xbe") || wp_starts_with(at, "\xef\xbf\xbf"))
            i += 2;
        else if (strchr("<>&", *at) != NULL)
            wp_put(out, "&#%d;", *at);
        else
            wp_put_bytes(out, at, 1);
    }
    free(printable.data);
}

static void put_label(struct wp_text *out, double x, double y, const char *attributes,
                      const char *text)
{
    wp_put(out, "<text x=\"%s\" y=\"%s\" %s>", WP_FIXED(x, 1), WP_FIXED(y, 1), attributes);
    put_xml_text(out, text);
    wp_put(out, "</text>\n");
}

static double svg_x(const struct wp_axes *axes, uint64_t writes)
{
    return LEFT + wp_axes_x(axes, writes) * (RIGHT - LEFT);
}

static double svg_y(const struct wp_axes *axes, double time_us)
{
    return BOTTOM - wp_axes_y(axes, time_us) * (BOTTOM - TOP);
}

static void put_styles(struct wp_text *out)
{
    wp_put(out, "<style>\ntext{fill:#1f2328}.paper{fill:#fff}.grid{stroke:#dde1e6}\n");
    for (int method = 0; method <= WP_SYNC_METHODS; method++)
        wp_put(out, ".m%d{color:%s}", method, pens[(size_t)method % WP_COUNT(pens)].light);
    wp_put(out, "\ng text{fill:currentColor}\n@media (prefers-color-scheme:dark){\n"
                "text{fill:#e6edf3}.paper{fill:#0d1117}.grid{stroke:#30363d}\n");
    for (int method = 0; method <= WP_SYNC_METHODS; method++)
        wp_put(out, ".m%d{color:%s}", method, pens[(size_t)method % WP_COUNT(pens)].dark);
    wp_put(out, "\n}\n</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n");
}

static void put_axes(struct wp_text *out, const struct wp_report *report,
                     const struct wp_axes *axes)
{
    char label[WP_LINE_MAX];

    for (int decade = 0; decade <= axes->decades; decade++) {
        double y = BOTTOM - (double)decade / axes->decades * (BOTTOM - TOP);

        wp_put(out, "<path class=\"grid\" d=\"M%d %sH%d\"/>\n", LEFT, WP_FIXED(y, 1), RIGHT);
        put_label(out, LEFT - 8, y + 4, "text-anchor=\"end\"", wp_axes_label(label, axes, decade));
    }
    for (int doubling = 0; doubling <= axes->doublings; doubling++) {
        double x = svg_x(axes, UINT64_C(1) << doubling);

        wp_put(out, "<path class=\"grid\" d=\"M%s %dV%d\"/>\n", WP_FIXED(x, 1), TOP, BOTTOM);
        WP_SET(label, "%" PRIu64, UINT64_C(1) << doubling);
        put_label(out, x, BOTTOM + 20, "text-anchor=\"middle\"", label);
    }
    WP_SET(label, "%swrites of %s per commit (log scale)",
           report->settings.direct ? "O_DIRECT " : "", WP_SIZE(report->settings.block_size));
    put_label(out, (LEFT + RIGHT) / 2.0, BOTTOM + 44, "text-anchor=\"middle\"", label);
    put_label(out, -(TOP + BOTTOM) / 2.0, 20, "text-anchor=\"middle\" transform=\"rotate(-90)\"",
              "time per commit (log scale)");
}

static void put_vertex(struct wp_text *out, const struct wp_report *report,
                       const struct wp_axes *axes, const struct wp_timing *point, double time_us)
{
    wp_put(out, " %s,%s", WP_FIXED(svg_x(axes, wp_sweep_writes(report, point)), 1),
           WP_FIXED(svg_y(axes, time_us), 1));
}

static void put_curve(struct wp_text *out, const struct wp_report *report,
                      const struct wp_axes *axes, int method, double label_y)
{
    const struct wp_timing *points[WP_MAX_TIMINGS];
    unsigned count = wp_sweep_curve(report, method, points);

    if (count == 0)
        return;
    wp_put(out, "<g class=\"m%d\">\n<polygon fill=\"currentColor\" opacity=\"0.2\" points=\"",
           method);
    for (unsigned i = 0; i < count; i++)
        put_vertex(out, report, axes, points[i], points[i]->p75_us);
    for (unsigned i = count; i-- > 0;)
        put_vertex(out, report, axes, points[i], points[i]->p25_us);
    wp_put(out,
           "\"/>\n<polyline fill=\"none\" stroke=\"currentColor\" stroke-width=\"2\" "
           "stroke-dasharray=\"%s\" points=\"",
           pens[(size_t)method % WP_COUNT(pens)].dashes);
    for (unsigned i = 0; i < count; i++)
        put_vertex(out, report, axes, points[i], points[i]->p50_us);
    wp_put(out, "\"/>\n");
    put_label(out, RIGHT + 8, label_y + 4, "font-weight=\"bold\"", wp_timing_name(points[0]));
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

        ends[method] = count > 0 ? svg_y(axes, points[count - 1]->p50_us) : SVG_HEIGHT;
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
                        : report->notes.count > 0 ? report->notes.lines[0]
                                                  : "Time per commit";
    char storage[WP_LINE_MAX];

    (void)style;
    wp_put(out,
           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
           "%d\" role=\"img\" "
           "font-family=\"sans-serif\" font-size=\"13\">\n<title>",
           SVG_WIDTH, SVG_HEIGHT, SVG_WIDTH, SVG_HEIGHT);
    put_xml_text(out, title);
    wp_put(out, "</title>\n");
    put_styles(out);
    put_label(out, 16, 28,
              strlen(title) > 76 ? "font-weight=\"bold\"" : "font-size=\"15\" font-weight=\"bold\"",
              title);
    wp_describe_storage(storage, &report->system);
    WP_ADD(storage, ". Lines are medians; bands span the middle half of the samples.");
    put_label(out, 16, 50, "font-size=\"12\"", storage);
    put_axes(out, report, &axes);
    put_curves(out, report, &axes);
    wp_put(out, "</svg>\n");
}
