#!/bin/sh
# GDBM takes the thin macro, and carries no C file. It extends its file by writing zeros; with this, by
# posix_fallocate where that was measured faster or is pinned. Run it at the top of its tree.
# shellcheck disable=SC1004
set -e
walprobize --command >/dev/null
walprobe --no-probe --format=header --choices=extend --default-extend-method=write_zeros |
    grep '^#' >src/walprobe_config.h.default
sed -i '/^AC_OUTPUT/i\
WALPROBE_COMMAND([src/walprobe_config.h], [choices=extend default-extend-method=write_zeros])' configure.ac
sed -i 's/^EXTRA_DIST = .*/& walprobe_config.h.default\nDISTCLEANFILES = walprobe_config.h/' src/Makefile.am
sed -i -e '/^#include "gdbmdefs.h"/a #include "walprobe_config.h"' -e '/^  size -= file_end;/a\
#if WALPROBE_DEFAULT_EXTEND_METHOD == WALPROBE_EXTEND_POSIX_FALLOCATE\
  dbf->file_size = -1;\
  if (size > 0 && posix_fallocate (dbf->desc, file_end, size) == 0)\
    return 0;\
#endif' src/fullio.c
autoreconf -fi
