/* What the pictures share. Each is self-contained, and paints its own background, light or dark as
 * the viewer prefers, so it is legible on any page. */
#include "chart.h"

static const struct {
    const char *light, *dark, *dashes;
} pens[] = {
    {"#6b6b6b", "#a5a5a5", "2 4"},  {"#0b62b0", "#6cb6ff", "none"}, {"#0a7d55", "#52d1a0", "8 4"},
    {"#c4480a", "#ff9a5c", "none"}, {"#9c3d8c", "#e39ad6", "8 4"},  {"#7a6500", "#e0c850", "4 3"},
};

const char *wp_svg_dashes(int pen)
{
    return pens[(size_t)pen % WP_COUNT(pens)].dashes;
}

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

void wp_svg_label(struct wp_text *out, double x, double y, const char *attributes, const char *text)
{
    wp_put(out, "<text x=\"%s\" y=\"%s\" %s>", WP_FIXED(x, 1), WP_FIXED(y, 1), attributes);
    put_xml_text(out, text);
    wp_put(out, "</text>\n");
}

double wp_svg_y(const struct wp_axes *axes, double time_us)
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

void wp_svg_begin(struct wp_text *out, const char *title, const char *subtitle)
{
    wp_put(out,
           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
           "%d\" role=\"img\" "
           "font-family=\"sans-serif\" font-size=\"13\">\n<title>",
           SVG_WIDTH, SVG_HEIGHT, SVG_WIDTH, SVG_HEIGHT);
    put_xml_text(out, title);
    wp_put(out, "</title>\n");
    put_styles(out);
    wp_svg_label(out, 16, 28,
                 strlen(title) > 76 ? "font-weight=\"bold\""
                                    : "font-size=\"15\" font-weight=\"bold\"",
                 title);
    wp_svg_label(out, 16, 50, "font-size=\"12\"", subtitle);
}

void wp_svg_time_axis(struct wp_text *out, const struct wp_axes *axes)
{
    char label[WP_LINE_MAX];

    for (int decade = 0; decade <= axes->decades; decade++) {
        double y = BOTTOM - (double)decade / axes->decades * (BOTTOM - TOP);

        wp_put(out, "<path class=\"grid\" d=\"M%d %sH%d\"/>\n", LEFT, WP_FIXED(y, 1), RIGHT);
        wp_svg_label(out, LEFT - 8, y + 4, "text-anchor=\"end\"",
                     wp_axes_label(label, axes, decade));
    }
}

void wp_svg_time_caption(struct wp_text *out)
{
    wp_svg_label(out, -(TOP + BOTTOM) / 2.0, 20, "text-anchor=\"middle\" transform=\"rotate(-90)\"",
                 "time per commit (log scale)");
}
