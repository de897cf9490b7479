/* linux/: Linux's own calls, and its answers about storage, from /proc and /sys. The answers are
 * read through the table of calls, so they are plain C that a modelled kernel can drive. */
#ifndef WP_LINUX_H
#define WP_LINUX_H

#include "../os.h"
#include "../../util/text.h"

/* Reads a file of at most SIZE - 1 bytes as a string, without its last newline. */
int wp_read_text(const struct wp_os *os, const char *path, char *to, size_t size);
/* Without its last newline. The caller frees it; NULL if it is empty or cannot be read. */
char *wp_read_file(const struct wp_os *os, const char *path);
/* The line after the one that starts at LINE, or NULL. */
const char *wp_next_line(const char *line);

/* The answers, which storage.h describes. */
extern const struct wp_storage_questions wp_linux_storage;
void wp_what_lies_under(struct wp_survey *survey, int dir);
void wp_read_disk_counters(const struct wp_survey *survey, struct wp_counters *counters);
void wp_list_disks(const struct wp_survey *survey, wp_disk_fn *each, void *data);
bool wp_adopt_device(struct wp_survey *survey, const char *name);
void wp_find_io_limit(struct wp_survey *survey);
void wp_find_lossy_feature(struct wp_survey *survey);
struct wp_block_sizes wp_read_block_sizes(const struct wp_os *os, const char *disk);
bool wp_may_lack_journal(const struct wp_os *os, int dir);

struct wp_filesystem {
    struct wp_mount mount;
    char device[WP_NAME_MAX]; /* "8:1" */
    char source[WP_LINE_MAX], upper[WP_PATH_MAX], options[2 * WP_LINE_MAX];
    char text[WP_PATH_MAX]; /* room to work in */
};
/* By the mount table alone, so PATH need not be ours to open. FOUND starts zeroed. */
void wp_which_filesystem_holds(const struct wp_survey *survey, const char *path,
                               struct wp_filesystem *found);
/* The value of an option, in VALUE of WP_NAME_MAX bytes: "" if it has none, NULL if it is absent.
 */
const char *wp_mount_option(const char *options, const char *name, char *value);
/* For the open directory DIR, and with what the survey shows of it. */
void wp_which_filesystem_is(struct wp_survey *survey, int dir, struct wp_filesystem *found);
void wp_open_counters(struct wp_survey *survey, unsigned index);

#endif
