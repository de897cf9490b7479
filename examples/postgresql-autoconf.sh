#!/bin/sh
# After postgresql.sh: adds the probe to configure, with Autoconf 2.69 under Debian's names.
# wal_sync repeats each port's own default; only Linux has been tried.
# shellcheck disable=SC2016,SC1004
set -e
walprobize
echo 'm4_include([config/walprobe.m4])' >>aclocal.m4
choices=sync,prealloc
if grep -q file_extend_method src/include/storage/fd.h; then choices=$choices,extend; fi
sed -i '/^AC_OUTPUT/i\
case $PORTNAME in darwin|netbsd|solaris) wal_sync=open_datasync ;; *) wal_sync=fdatasync ;; esac\
if test "$PORTNAME" != win32; then\
  WALPROBE_CHECK([log=postgresql choices='$choices' prealloc-methods=write_zeros,sparse\
    block-size=$XLOG_BLCKSZ align=$XLOG_BLCKSZ default-sync-method=$wal_sync])\
fi' configure.ac
autoconf2.69
autoheader2.69
