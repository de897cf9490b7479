#!/bin/sh
# dqlite uses Automake and Libtool. It fallocates each segment of its log wherever that works; with this,
# only if the header says so too. Run it at the top of its tree.
# shellcheck disable=SC2016,SC1004
set -e
walprobize
sed -i '/^AC_OUTPUT/i\
WALPROBE_CHECK([choices=prealloc direct block-size=4k segment-size=8M sync-methods=open_datasync\
                prealloc-methods=posix_fallocate,write_zeros default-prealloc-method=posix_fallocate])\
WALPROBE_HEADER' configure.ac
echo 'DISTCLEANFILES = walprobe_config.h' >>Makefile.am
sed -i -e '1i #include "walprobe_config.h"' \
    -e 's/->fallocate/& \&\& WALPROBE_DEFAULT_PREALLOC_METHOD == WALPROBE_PREALLOC_POSIX_FALLOCATE/' src/raft/uv_prepare.c
autoreconf -i
