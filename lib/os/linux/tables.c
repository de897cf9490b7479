/* The files of /sys, and the tables of /proc, which may have any length. */
#include "linux.h"

int wp_read_text(const struct wp_os *os, const char *path, char *to, size_t size)
{
    int fd = os->open_path(os, path, O_RDONLY);
    int count = fd < 0 ? fd : wp_read_all(os, fd, to, size - 1, 0);

    wp_close(os, &fd);
    if (count > 0 && to[count - 1] == '\n')
        count--;
    to[count > 0 ? count : 0] = '\0';
    return count < 0 ? count : 0;
}

char *wp_read_file(const struct wp_os *os, const char *path)
{
    struct wp_text text = {0};
    char part[WP_PATH_MAX];
    int fd = os->open_path(os, path, O_RDONLY);
    int count = fd;

    while (fd >= 0 && !text.failed &&
           (count = os->read_at(os, fd, part, sizeof part, text.length)) > 0)
        wp_put_bytes(&text, part, (size_t)count);
    wp_close(os, &fd);
    if (count == 0 && text.length > 0) {
        text.data[text.length - (text.data[text.length - 1] == '\n')] = '\0';
        return text.data;
    }
    free(text.data);
    return NULL;
}

const char *wp_next_line(const char *line)
{
    line = strchr(line, '\n');
    return line != NULL ? line + 1 : NULL;
}
