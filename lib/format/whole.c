#include "whole.h"

static const struct wp_format format_table[] = {
    {"text", wp_write_text, false, false},          {"json", wp_write_json, false, false},
    {"header", wp_write_header, false, false},      {"site", wp_write_site, true, false},
    {"conf", wp_write_conf, true, false},           {"tap", wp_write_tap, false, false},
    {"configure", wp_write_configure, false, true}, {NULL, NULL, false, false},
};

const struct wp_format *wp_formats(void)
{
    return format_table;
}

const struct wp_format *wp_format_named(const char *name)
{
    for (const struct wp_format *format = format_table; format->name != NULL; format++)
        if (strcmp(format->name, name) == 0)
            return format;
    return NULL;
}
