AC_PREREQ([2.69])

dnl The macros that hosts get are made here as they are for hosts, and bring the version with them.
m4_define([WP_GENERATE],
[m4_esyscmd([${AWK:-awk} $1 -f m4/generate.awk m4/autoconf/walprobe.m4.in])dnl
m4_if(m4_sysval, [0], [], [m4_fatal([m4/generate.awk failed])])])
WP_GENERATE
dnl Autoconf's cache and Automake's rules learn what configure depends on by tracing m4_include,
dnl so it is called on each of the generator's inputs, but made to read none.
m4_define([WP_INPUTS], m4_normalize(WP_GENERATE([-v inputs=yes])))
m4_pushdef([m4_include])
m4_map_args_w(WP_INPUTS, [m4_include(], [)])
m4_popdef([m4_include])

AC_INIT([walprobe], _WALPROBE_VERSION)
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

dnl Without these, crash-test has no disk but NBD, and skips its tests of io_uring.
AC_ARG_WITH([fuse], [AS_HELP_STRING([--without-fuse], [do not link the command with libfuse3])])
AS_IF([test "$with_fuse" != no],
  [PKG_CHECK_MODULES([FUSE], [fuse3], [with_fuse=yes],
     [AS_IF([test "$with_fuse" = yes], [AC_MSG_ERROR([--with-fuse needs libfuse3 (libfuse3-dev)])])])])
AM_CONDITIONAL([HAVE_FUSE], [test "$with_fuse" = yes])
AC_ARG_WITH([liburing], [AS_HELP_STRING([--without-liburing], [do not link the command with liburing])])
AS_IF([test "$with_liburing" != no],
  [PKG_CHECK_MODULES([URING], [liburing], [with_liburing=yes],
     [AS_IF([test "$with_liburing" = yes], [AC_MSG_ERROR([--with-liburing needs liburing (liburing-dev)])])])])
AM_CONDITIONAL([HAVE_URING], [test "$with_liburing" = yes])

dnl Only the tests need it; without it the tests concerned skip.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
AM_CONDITIONAL([ON_LINUX], [case $host_os in linux*) true ;; *) false ;; esac])

AC_SUBST([GENERATOR_INPUTS], ["WP_INPUTS"])
dnl The probe is compiled from a copy, which must find the files that it includes.
wp_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS -I$srcdir/probes"
WALPROBE_CHECK([source=probes/walprobe-lean.c])
CPPFLAGS=$wp_saved_CPPFLAGS
WALPROBE_HEADER([include/walprobe_config.h])

AC_CONFIG_FILES([Makefile lib/api/walprobe.pc])
AC_OUTPUT
