/* A host that was written for release 0.1.0, and is compiled with that release's header. It calls
 * every function in the current directory, and prints each call that goes otherwise than it did. */
#include "../fixtures/walprobe-0.1.0.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int failures;
#define EXPECT(condition) ((condition) ? 0 : (failures++, puts(#condition)))

static void count_line(void *lines, const char *line)
{
    *(int *)lines += line[0] != '\0';
}

static void use_the_probe(void)
{
    walprobe *probe = NULL;
    char *text = NULL;
    int origin = 0;
    int lines = 0;

    EXPECT(walprobe_version()[0] != '\0');
    EXPECT(walprobe_new(&probe) == 0);
    EXPECT(walprobe_set_option(probe, "workload", "huge") == -EINVAL);
    EXPECT(strstr(walprobe_get_error(probe), "huge") != NULL);
    EXPECT(walprobe_set_option(probe, "no-timing", NULL) == 0);
    EXPECT(walprobe_set_option(probe, "sync-method", "fsync") == 0);
    walprobe_set_log(probe, count_line, &lines);
    walprobe_set_progress(probe, NULL, NULL);
    walprobe_set_cancel(probe, NULL, NULL);
    EXPECT(walprobe_run(probe, ".") >= 0 && lines > 0);
    EXPECT(walprobe_get_verdict(probe, "fsync", NULL, NULL) >= WALPROBE_VERDICT_REAL);
    EXPECT(walprobe_get_choice(probe, WALPROBE_CHOICE_SYNC, &origin, NULL) == WALPROBE_SYNC_FSYNC);
    EXPECT(origin == WALPROBE_ORIGIN_PINNED);
    EXPECT(walprobe_get_warning(probe, 1000) == NULL);
    EXPECT(walprobe_format_report(probe, "json", &text) == 0 && strstr(text, "\"format\": 1"));
    free(text);
    walprobe_free(probe);
}

static void use_the_methods(void)
{
    const int zeros = WALPROBE_PREALLOC_WRITE_ZEROS;
    int fd;

    EXPECT(walprobe_method_value(WALPROBE_CHOICE_PREALLOC, "write_zeros") == zeros);
    EXPECT(strcmp(walprobe_method_name(WALPROBE_CHOICE_PREALLOC, zeros), "write_zeros") == 0);
    EXPECT(walprobe_segment_create("log", 8192, 0600, zeros) == zeros);
    EXPECT(walprobe_segment_create("log", 8192, 0600, zeros) == -EEXIST);
    fd = open("log", O_RDWR | walprobe_sync_open_flags(WALPROBE_SYNC_OPEN_SYNC));
    EXPECT(walprobe_file_extend(fd, 16384, WALPROBE_EXTEND_POSIX_FALLOCATE) > 0);
    EXPECT(walprobe_sync(fd, WALPROBE_SYNC_OPEN_SYNC) == 0 && lseek(fd, 0, SEEK_END) == 16384);
    EXPECT(walprobe_tree_note_file(fd, WALPROBE_TREE_SYNC_HINTED) == 0 && close(fd) == 0);
    EXPECT(walprobe_tree_sync(".", WALPROBE_TREE_SYNC_HINTED, WALPROBE_TREE_FILES_NOTED) == 0);
}

int main(void)
{
    use_the_probe();
    use_the_methods();
    return failures != 0;
}
