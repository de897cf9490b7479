/* Turns walprobe's choices into the defaults of PostgreSQL's settings. Include it after all of
 * PostgreSQL's own headers. A choice that was not made leaves its default alone.
 *
 * Copyright (c) 2026 The walprobe authors. SPDX-License-Identifier: MIT */
#ifndef WALPROBE_POSTGRESQL_H
#define WALPROBE_POSTGRESQL_H

#ifdef WALPROBE_DEFAULT_SYNC_METHOD
#if WALPROBE_DEFAULT_SYNC_METHOD == WALPROBE_SYNC_FDATASYNC
#define WALPROBE_PG_SYNC(prefix) prefix##FDATASYNC
#elif WALPROBE_DEFAULT_SYNC_METHOD == WALPROBE_SYNC_FSYNC
#define WALPROBE_PG_SYNC(prefix) prefix##FSYNC
#elif WALPROBE_DEFAULT_SYNC_METHOD == WALPROBE_SYNC_OPEN_DATASYNC
#define WALPROBE_PG_SYNC(prefix) prefix##OPEN_DSYNC
#elif WALPROBE_DEFAULT_SYNC_METHOD == WALPROBE_SYNC_OPEN_SYNC
#define WALPROBE_PG_SYNC(prefix) prefix##OPEN
#else
#define WALPROBE_PG_SYNC(prefix) prefix##FSYNC_WRITETHROUGH
#endif
/* Older releases use the first name. */
#undef DEFAULT_SYNC_METHOD
#undef DEFAULT_WAL_SYNC_METHOD
#define DEFAULT_SYNC_METHOD WALPROBE_PG_SYNC(SYNC_METHOD_)
#define DEFAULT_WAL_SYNC_METHOD WALPROBE_PG_SYNC(WAL_SYNC_METHOD_)
#endif

#ifdef WALPROBE_DEFAULT_PREALLOC_METHOD
#define DEFAULT_WAL_INIT_ZERO (WALPROBE_DEFAULT_PREALLOC_METHOD != WALPROBE_PREALLOC_SPARSE)
#else
#define DEFAULT_WAL_INIT_ZERO true
#endif

/* PostgreSQL's own default is posix_fallocate wherever it has that method. */
#ifdef WALPROBE_DEFAULT_EXTEND_METHOD
#if WALPROBE_DEFAULT_EXTEND_METHOD == WALPROBE_EXTEND_WRITE_ZEROS
#undef DEFAULT_FILE_EXTEND_METHOD
#define DEFAULT_FILE_EXTEND_METHOD FILE_EXTEND_METHOD_WRITE_ZEROS
#endif
#endif

#endif
