/* The model's files and their names. */
#include "kernel.h"

struct node *root;

struct node *new_node(struct node *parent, const char *name, mode_t kind)
{
    static ino_t inodes;
    struct node *node = calloc(1, sizeof *node);

    assert_non_null(node);
    WP_SET(node->name, "%s", name);
    node->kind = kind;
    node->inode = ++inodes;
    if (parent == NULL)
        return node;
    node->users = 1;
    node->number = parent->number;
    node->volume_size = parent->volume_size;
    node->parent = parent;
    node->next = parent->children;
    parent->children = node;
    return node;
}

void release_node(struct node *node)
{
    if (--node->users > 0)
        return;
    for (size_t page = 0; page < node->page_count; page++)
        free(node->pages[page].bytes);
    free(node->pages);
    free(node->text);
    free(node);
}

void remove_node(struct node *node) /* NOLINT(misc-no-recursion) */
{
    for (struct node *child = node->children, *next; child != NULL; child = next) {
        next = child->next;
        remove_node(child);
    }
    if (node->parent != NULL) {
        struct node **link = &node->parent->children;

        while (*link != node)
            link = &(*link)->next;
        *link = node->next;
    }
    node->parent = NULL;
    release_node(node);
}

static struct node *find_child(struct node *directory, const char *name, size_t length)
{
    struct node *child = directory->children;

    if (length == 0 || strncmp(name, ".", length) == 0)
        return directory;
    if (strncmp(name, "..", length) == 0)
        return directory == root ? root : directory->parent;
    while (child != NULL && (strncmp(child->name, name, length) != 0 || child->name[length] != 0))
        child = child->next;
    return child;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
struct node *find_node(struct node *from, const char *path, bool follows)
{
    struct node *node = path[0] == '/' ? root : from;

    errno = ENOENT;
    if (path[0] == '\0')
        return NULL;
    while (node != NULL && path[0] != '\0') {
        size_t length = strcspn(path, "/");

        if (!S_ISDIR(node->kind)) {
            errno = ENOTDIR;
            return NULL;
        }
        node = find_child(node, path, length);
        path += length + (path[length] == '/');
        if (node != NULL && S_ISLNK(node->kind) && (follows || path[0] != '\0'))
            node = find_node(node->parent, node->text, true);
    }
    return node;
}

struct node *find_parent(struct node *from, const char *path, const char **name)
{
    const char *slash = strrchr(path, '/');
    static char directory[WP_PATH_MAX];

    *name = slash != NULL ? slash + 1 : path;
    WP_SET(directory, "%.*s.", (int)(*name - path), path);
    return find_node(from, directory, true);
}

/* With a KIND of 0 it only removes. */
static struct node *put_node(const char *path, mode_t kind, const char *text)
{
    struct node *directory = root;
    char name[WP_NAME_MAX];

    while (wp_next_field(&path, '/', name, sizeof name) && path != NULL) {
        struct node *next = name[0] == '\0' ? directory : find_node(directory, name, true);

        directory = next != NULL ? next : new_node(directory, name, S_IFDIR);
    }
    struct node *node = find_node(directory, name, false);
    if (node != NULL)
        remove_node(node);
    if (kind == 0)
        return NULL;
    node = new_node(directory, name, kind);
    node->text = strdup(text);
    return node;
}

void sim_put(const char *path, const char *text)
{
    put_node(path, text != NULL ? S_IFREG : 0, text);
}

void sim_put_counters(const char *path, const char *head)
{
    put_node(path, S_IFREG, head)->has_counters = true;
}

void sim_link(const char *path, const char *target)
{
    put_node(path, S_IFLNK, target);
}

void sim_put_device(const char *path, dev_t number)
{
    put_node(path, S_IFBLK, "")->number = number;
}

void sim_put_volume(const char *path, dev_t number, uint64_t size)
{
    struct node *top = put_node(path, S_IFDIR, "");

    top->number = number;
    top->volume_size = size;
}
