/* The writers of a sweep, and the axes that its two plots share. */
#ifndef WP_SWEEP_H
#define WP_SWEEP_H

#include "../../lib/format/formats.h"
#include "crossover.h"

wp_writer wp_write_sweep_text, wp_write_sweep_csv, wp_write_sweep_svg;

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

#endif
