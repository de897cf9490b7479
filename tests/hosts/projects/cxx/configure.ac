dnl All that breaks an ordinary AC_RUN_IFELSE.
AC_INIT([cxx-host], [1])
m4_include([m4/walprobe.m4])
AC_PROG_CC
AC_PROG_CXX
AC_LANG([C++])
AC_DEFINE([fsync], [host_fsync])
CFLAGS="$CFLAGS -std=c89 -Wall -Wextra -Wtraditional -Werror"
CXXFLAGS="$CXXFLAGS -Wall -Wextra -Werror"
LIBS=libunbuilt.a
state_before="$CFLAGS|$CXXFLAGS|$CPPFLAGS|$LDFLAGS|$LIBS|$ac_ext|$ac_link"
WALPROBE_CHECK
WALPROBE_HEADER
test "$state_before" = "$CFLAGS|$CXXFLAGS|$CPPFLAGS|$LDFLAGS|$LIBS|$ac_ext|$ac_link" ||
  AC_MSG_ERROR([the flags or the language changed])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
