/* chart/: the axes and the SVG frame that the pictures of a sweep and of a long run share. */
#ifndef WP_CHART_H
#define WP_CHART_H

#include "../reports.h"

/* Both are logarithmic. Time runs over whole decades from LEAST_US, writes from 1. */
struct wp_axes {
    double least_us;
    int decades, doublings;
};
struct wp_axes wp_sweep_axes(const struct wp_report *report);
/* Positions from 0 to 1. */
double wp_axes_x(const struct wp_axes *axes, uint64_t writes);
double wp_axes_y(const struct wp_axes *axes, double time_us);
/* "10 ms" for the line DECADE decades up, in TO of WP_NUMBER_MAX bytes. */
const char *wp_axes_label(char *to, const struct wp_axes *axes, int decade);

enum {
    SVG_WIDTH = 760,
    SVG_HEIGHT = 460,
    LEFT = 84,
    RIGHT = 620,
    TOP = 76,
    BOTTOM = 404,
    LABEL_HEIGHT = 16
};

/* The caller ends it with "</svg>". The classes m0 to m5 have the colours of the pens. */
void wp_svg_begin(struct wp_text *out, const char *title, const char *subtitle);
const char *wp_svg_dashes(int pen);
void wp_svg_label(struct wp_text *out, double x, double y, const char *attributes,
                  const char *text);
void wp_svg_time_axis(struct wp_text *out, const struct wp_axes *axes);
void wp_svg_time_caption(struct wp_text *out);
double wp_svg_y(const struct wp_axes *axes, double time_us);

#endif
