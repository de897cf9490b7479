AC_PREREQ([2.69])
AC_INIT([walprobe], [0.1.0])
AC_CONFIG_SRCDIR([include/walprobe.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
dnl It takes the macros' definitions off the command line; the library does not include it.
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AC_PROG_SED
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_CACHE_CHECK([whether the linker takes a version script], [wp_cv_version_script],
  [wp_saved_LDFLAGS=$LDFLAGS
   LDFLAGS="$LDFLAGS -Wl,--version-script=conftest.map"
   echo 'V1 { global: *; };' >conftest.map
   AC_LINK_IFELSE([AC_LANG_PROGRAM([], [])], [wp_cv_version_script=yes], [wp_cv_version_script=no])
   rm -f conftest.map
   LDFLAGS=$wp_saved_LDFLAGS])
AM_CONDITIONAL([HAVE_VERSION_SCRIPT], [test "$wp_cv_version_script" = yes])

AC_ARG_ENABLE([command],
  [AS_HELP_STRING([--disable-command], [do not build the walprobe command, which needs Jansson])],
  [], [enable_command=yes])
AS_IF([test "$enable_command" != no],
  [PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11], [],
     [AC_MSG_ERROR([the walprobe command needs Jansson (libjansson-dev); install it, or use --disable-command])])])
AM_CONDITIONAL([BUILD_COMMAND], [test "$enable_command" != no])

dnl Only the tests need these; without them the tests concerned skip.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
PKG_CHECK_MODULES([FUSE], [fuse3], [have_fuse=yes], [have_fuse=no])
AM_CONDITIONAL([HAVE_FUSE], [test "$have_fuse" = yes])
AM_CONDITIONAL([ON_LINUX], [case $host_os in linux*) true ;; *) false ;; esac])

WALPROBE_CHECK([source=probes/walprobe-probe.c])
WALPROBE_HEADER([include/walprobe_config.h])

AC_CONFIG_FILES([Makefile lib/api/walprobe.pc])
AC_OUTPUT
