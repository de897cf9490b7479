/* What libc builds on those calls by ways of its own: streams, directories and patterns. */
#include "kernel.h"

#include <dirent.h>
#include <fnmatch.h>
#include <glob.h>

static ssize_t read_stream(void *fd, char *to, size_t size)
{
    return read(*(int *)fd, to, size);
}

static int close_stream(void *fd)
{
    int result = close(*(int *)fd);

    free(fd);
    return result;
}

LIBC FILE *fopen(const char *path, const char *mode)
{
    int fd = open(path, O_RDONLY);
    int *cookie = fd >= 0 ? malloc(sizeof *cookie) : NULL;

    assert_int_equal(mode[0], 'r');
    if (cookie == NULL)
        return NULL;
    *cookie = fd;
    return fopencookie(cookie, "r", (cookie_io_functions_t){read_stream, .close = close_stream});
}

LIBC FILE *setmntent(const char *path, const char *mode)
{
    return fopen(path, mode);
}

/* It keeps the name that comes next, since the last may have been removed. */
struct listing {
    int fd;
    char next[WP_NAME_MAX];
    struct dirent entry;
};

LIBC DIR *opendir(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY);
    struct listing *listing = fd >= 0 ? calloc(1, sizeof *listing) : NULL;

    if (listing == NULL)
        return NULL;
    const struct node *first = descriptor_of(fd)->node->children;
    listing->fd = fd;
    WP_SET(listing->next, "%s", first != NULL ? first->name : "");
    return (DIR *)listing;
}

LIBC struct dirent *readdir(DIR *entries)
{
    struct listing *listing = (struct listing *)entries;
    struct descriptor *directory = begin_call("readdir", listing->fd);
    struct node *node = directory != NULL ? find_node(directory->node, listing->next, false) : NULL;

    if (node == NULL)
        return NULL;
    WP_SET(listing->entry.d_name, "%s", node->name);
    WP_SET(listing->next, "%s", node->next != NULL ? node->next->name : "");
    return &listing->entry;
}

LIBC int closedir(DIR *entries)
{
    return close_stream(entries);
}

static void add_path(glob_t *paths, const char *path)
{
    char **list = realloc(paths->gl_pathv, (paths->gl_pathc + 1) * sizeof *list);
    size_t place = paths->gl_pathc++;

    assert_non_null(list);
    for (; place > 0 && strcmp(list[place - 1], path) > 0; place--)
        list[place] = list[place - 1];
    list[place] = strdup(path);
    paths->gl_pathv = list;
}

/* Adds the paths that begin with HEAD, and whose REST matches. NOLINTNEXTLINE(misc-no-recursion) */
static void add_matches(glob_t *paths, const char *head, const char *rest)
{
    struct node *directory = find_node(root, head[0] != '\0' ? head : "/", rest != NULL);
    char pattern[WP_NAME_MAX];
    char path[WP_LINE_MAX];

    if (!wp_next_field(&rest, '/', pattern, sizeof pattern)) {
        add_path(paths, head);
        return;
    }
    for (struct node *node = directory != NULL ? directory->children : NULL; node != NULL;
         node = node->next)
        if (fnmatch(pattern, node->name, 0) == 0 && WP_SET(path, "%s/%s", head, node->name))
            add_matches(paths, path, rest);
}

/* A directory that cannot be read is passed over, unless the flags say otherwise. */
LIBC int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *paths)
{
    (void)on_error;
    *paths = (glob_t){0};
    if (is_refused("glob", pattern, 0))
        return (flags & GLOB_ERR) != 0 ? GLOB_ABORTED : GLOB_NOMATCH;
    if (pattern[0] == '/')
        add_matches(paths, "", pattern + 1);
    errno = ENOENT;
    return paths->gl_pathc > 0 ? 0 : GLOB_NOMATCH;
}

LIBC void globfree(glob_t *paths)
{
    for (size_t i = 0; i < paths->gl_pathc; i++)
        free(paths->gl_pathv[i]);
    free(paths->gl_pathv);
}
