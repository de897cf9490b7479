#!/bin/sh
# LevelDB uses CMake, and commits with fdatasync or fsync. Run this at the top of its tree.
set -e
walprobize --cmake
cat >>CMakeLists.txt <<'END'

include(cmake/walprobe/walprobe-config.cmake)
walprobe_check(OPTIONS choices=sync sync-methods=fdatasync,fsync)
if(WALPROBE_SYNC_METHOD STREQUAL "fsync")
  set_property(SOURCE util/env_posix.cc APPEND PROPERTY COMPILE_DEFINITIONS HAVE_FDATASYNC=0)
endif()
END
