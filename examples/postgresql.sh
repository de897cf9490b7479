#!/bin/sh
# Makes the three files that hold PostgreSQL's defaults take them from walprobe. Run it at the top of the
# source tree, with GNU sed, and then postgresql-autoconf.sh or postgresql-meson.sh.
#
#   wal-sync-method      becomes wal_sync_method
#   wal-prealloc-method  wal_init_zero: on for write_zeros, off for sparse; PostgreSQL cannot fallocate its log
#   file-extend-method   file_extend_method, in releases that have it
#
# Leave HAVE_POSIX_FALLOCATE alone: shared memory needs it. A server's site file comes from
#   walprobe DIR --log=postgresql --write-method=buffered --format=site
# shellcheck disable=SC2016,SC1004
set -e
cp "$(dirname "$(command -v walprobize)")/../share/walprobe/walprobe-postgresql.h" src/include
include='i #include "walprobe-postgresql.h"'
sed -i -e "/^bool.*wal_init_zero =/$include" -e '/^bool.*wal_init_zero =/s/true/DEFAULT_WAL_INIT_ZERO/' \
    src/backend/access/transam/xlog.c
sed -i "/^int.*file_extend_method =/$include" src/backend/storage/file/fd.c
sed -i -e "/config_bool ConfigureNamesBool.. =/$include" -e '/&wal_init_zero,/{n;s/true/DEFAULT_WAL_INIT_ZERO/}' \
    src/backend/utils/misc/guc*.c
