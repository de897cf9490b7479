AC_INIT([autoconf-host], [1])
m4_include([m4/walprobe.m4])
AC_PROG_CC
WALPROBE_HEADER
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
