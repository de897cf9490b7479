/* SQLite has no directory of its own, so its databases are known by their first bytes. */
#ifndef WP_FIND_SQLITE_H
#define WP_FIND_SQLITE_H

#include "found_log.h"

bool cli_is_sqlite_database(const char *file);
/* The log of the database FILE lies beside it, once its links are followed. */
void cli_find_sqlite_log(const char *file, struct cli_found_log *found);
/* The logs of all the databases in DIRECTORY. False if it has none. */
bool cli_find_sqlite_logs(const char *directory, struct cli_found_log *found);

#endif
