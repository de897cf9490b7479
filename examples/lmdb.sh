#!/bin/sh
# LMDB has a plain Makefile, and commits with fdatasync or fsync. Run this in libraries/liblmdb.
# shellcheck disable=SC2016,SC1004
set -e
walprobize --make
cat >>Makefile <<'END'

WALPROBE_OPTIONS = choices=sync block-size=4k sync-methods=fdatasync,fsync
include walprobe/walprobe.mk
mdb.o mdb.lo: walprobe_config.h
clean: walprobe-clean
END
sed -i '/^#ifndef.*FDATASYNC$/i\
#include "walprobe_config.h"\
#if !defined(MDB_FDATASYNC) && WALPROBE_DEFAULT_SYNC_METHOD == WALPROBE_SYNC_FSYNC\
#define MDB_FDATASYNC fsync\
#endif' mdb.c
