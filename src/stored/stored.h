/* stored/: reading stored reports, with Jansson, and walprobe show. A file goes through load.c,
 * json.c, parse.c and doubt.c in that order. */
#ifndef WP_STORED_H
#define WP_STORED_H

#include "../front/cli.h"
#include "batch.h"

#include <jansson.h>

enum { STORED_MAX_BYTES = 1024 * 1024 };

/* NULL with the cause in ERROR, of WP_LINE_MAX bytes. */
json_t *stored_json(char *bytes, size_t size, char *error);
/* From the bytes of a file to a report; false with the cause in ERROR. SKIPPED says what was left
 * out, if anything. Both have WP_LINE_MAX bytes. */
bool stored_parse(char *bytes, size_t size, struct wp_report *report, char *error, char *skipped);

/* Makes unverified whatever REPORT calls real without having seen its flush. */
void stored_doubt_unseen_flushes(struct wp_report *report);

/* Both print the error if they fail. PATH may be "-". */
enum cli_status stored_load(const char *path, struct wp_report *report);
/* PATH may also be a directory of *.json. The caller frees BATCH->reports, even on failure. If PATH
 * is the report of a crash-test, that goes to CRASH_TEST instead, for the caller to release. */
enum cli_status stored_load_batch(const char *path, struct wp_batch *batch, json_t **crash_test);

extern const struct cli_command cli_show_command;

#endif
