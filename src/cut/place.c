#include "place.h"
#include "../front/find_log.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Of a segment that walprobe_segment_create had not finished. */
#define DRAFT_PREFIX ".walprobe-draft-"
#define SEARCH_TIME (10 * WP_SECOND)

void cut_leave_place(struct cut_place *place)
{
    if (place->dir >= 0)
        close(place->dir);
    if (place->parent >= 0)
        close(place->parent);
    place->dir = -1;
    place->parent = -1;
}

static int enter(struct cut_place *place, const char *path)
{
    struct stat status;

    cut_leave_place(place);
    if (realpath(path, place->path) == NULL || stat(place->path, &status) < 0)
        return -errno;
    if (!S_ISDIR(status.st_mode))
        strrchr(place->path, '/')[1] = '\0';
    place->parent = open(place->path, O_RDONLY | O_DIRECTORY);
    if (place->parent < 0)
        return -errno;
    place->dir = openat(place->parent, CUT_DIRECTORY, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    return place->dir < 0 && errno != ENOENT ? -errno : 0;
}

typedef bool place_test(const struct cut_place *place, uint64_t identity);

/* cut-write may have followed any engine to its log. Moves PLACE to the first parent that IS_RIGHT,
 * or else to the directory asked for. */
static int visit_parents(struct cut_place *place, place_test *is_right, uint64_t identity)
{
    int result = enter(place, place->asked);

    if (result < 0 || is_right(place, identity))
        return result;
    for (int log = 0; log == 0 || wp_word(WP_LOGS, log)[0] != '\0'; log++) {
        struct cli_found_log found;
        const char *const parents[] = {found.directory, found.aside};

        cli_find_log(place->asked, log, SEARCH_TIME, &found);
        for (size_t i = 0; i < WP_COUNT(parents); i++) {
            result = enter(place, parents[i]);
            if (place->parent >= 0 && (result < 0 || is_right(place, identity)))
                return result;
        }
    }
    return enter(place, place->asked);
}

static bool holds_test(const struct cut_place *place, uint64_t identity)
{
    (void)identity;
    return place->dir >= 0;
}

static bool has_identity(const struct cut_place *place, uint64_t identity)
{
    return cut_identity(place->parent) == identity;
}

static bool is_ours(const char *name)
{
    return cut_segment_number(name) != 0 || strcmp(name, CUT_PLAN_FILE) == 0 ||
           strcmp(name, CUT_CONTROL_FILE) == 0 || strcmp(name, CUT_DRAFT_FILE) == 0 ||
           wp_starts_with(name, DRAFT_PREFIX);
}

static void note_if_ours(void *data, const char *name)
{
    struct cut_place *place = data;

    place->has_files |= is_ours(name);
}

/* The plan file is one receipt, and its writer holds a lock on it. */
static int read_plan(struct cut_place *place)
{
    int fd = openat(place->dir, CUT_PLAN_FILE, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    struct cut_receipts stored = {0};
    FILE *file;
    int result;

    if (fd < 0)
        return errno == ENOENT ? 0 : -errno;
    file = fdopen(fd, "r");
    if (file == NULL) {
        close(fd);
        return -ENOMEM;
    }
    if (flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        result = -EWOULDBLOCK;
    else
        result = cut_read_receipts(file, &stored);
    place->plan = stored.plan;
    fclose(file);
    return result;
}

int cut_find_test(struct cut_place *place, const char *asked)
{
    int result;

    *place = (struct cut_place){.asked = asked, .parent = -1, .dir = -1};
    result = visit_parents(place, holds_test, 0);
    if (result < 0 || place->dir < 0)
        return result;
    result = cut_list(place->dir, note_if_ours, place);
    return result < 0 ? result : read_plan(place);
}

bool cut_find_by_identity(struct cut_place *place, uint64_t identity)
{
    return visit_parents(place, has_identity, identity) == 0 && has_identity(place, identity);
}

static void remove_if_ours(void *data, const char *name)
{
    const struct cut_place *place = data;

    if (is_ours(name))
        (void)unlinkat(place->dir, name, 0);
}

int cut_remove_test(struct cut_place *place)
{
    int result = cut_list(place->dir, remove_if_ours, place);

    if (result == 0 && unlinkat(place->parent, CUT_DIRECTORY, AT_REMOVEDIR) < 0)
        return -errno;
    return result;
}
