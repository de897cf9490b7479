/* The frame of a picture of times. */
#ifndef WP_SVG_H
#define WP_SVG_H

#include "sweep.h"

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
