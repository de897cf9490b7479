/* The writers of a comparison. */
#ifndef WP_COMPARISON_H
#define WP_COMPARISON_H

#include "../../lib/format/formats.h"
#include "compare.h"

typedef void wp_comparison_writer(struct wp_text *out, const struct wp_comparison *comparison);
wp_comparison_writer wp_write_comparison_text, wp_write_comparison_json, wp_write_comparison_tap;

#endif
