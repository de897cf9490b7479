# ---- The options, substitutions and macros that the host gains ----

AC_DEFUN([_WALPROBE_DECLARE],
[walprobe_has_check=m4_ifdef([_WALPROBE_WORDS], [yes], [no[]m4_define([_WALPROBE_WORDS])])
walprobe_header=
AC_ARG_ENABLE([wal-probe],
  [AS_HELP_STRING([--enable-wal-probe@<:@=required@:>@],
     [measure the storage even under SOURCE_DATE_EPOCH; if required, stop when that fails])
AS_HELP_STRING([--disable-wal-probe], [measure nothing; take preset or default methods])],
  [AS_CASE([$enableval], [yes | no | required], [],
     [AC_MSG_ERROR([invalid --enable-wal-probe '$enableval'; valid values: yes no required])])])
AC_ARG_WITH([wal-probe-dir],
  [AS_HELP_STRING([--with-wal-probe-dir=DIR], [where to measure (default: the build directory)])],
  [AS_CASE([$withval], [no], [with_wal_probe_dir=],
     [yes | ''], [AC_MSG_ERROR([--with-wal-probe-dir needs the name of a directory])])])
@each setting@_WALPROBE_WITH([@option@], [@placeholder@], [@help@])
_WALPROBE_TEMPLATES([VERDICT], [@verdicts@], [A verdict.])dnl
m4_ifdef([_WALPROBE_CHOOSES], [_WALPROBE_CHOICES()])dnl
m4_ifval(_WALPROBE_WORD([source]), [],
  [m4_bmatch(_WALPROBE_WORD([installed]), [^\(=no\)?$], [_WALPROBE_AUX_FILE])])])

AC_DEFUN([_WALPROBE_CHOICES], [dnl
@each choice@_WALPROBE_CHOICE([@stem@], [@short@], [@option@], [@purpose@], [@methods@])
@each feature@_WALPROBE_FEATURE_TEMPLATES([@NAME@])dnl
m4_divert_text([HELP_WITH], [  To measure on a server, for configure CONFIG_SITE=FILE, run there:
    walprobe DIR --format=site --output=FILE[]dnl
m4_map_args_w(m4_defn([_WALPROBE_WORDS]), [[ --]m4_echo(], [)])])])

# _WALPROBE_CHOICE(STEM, SHORT-NAME, OPTION, PURPOSE, METHODS)
AC_DEFUN([_WALPROBE_CHOICE],
[_WALPROBE_TEMPLATES([$1], [$5], [One way to $4.])dnl
m4_ifval(_WALPROBE_USES([$2]),
[_WALPROBE_TEMPLATES([DEFAULT_$1], [METHOD METHOD_NAME], [The default way to $4.])dnl
AC_SUBST([WALPROBE_$1_METHOD])dnl
_WALPROBE_WITH([$3], [METHOD], [how to $4: ]m4_bmatch(_WALPROBE_WORD([$2-methods]), [^=[a-z_,]+$],
  [m4_translit(_WALPROBE_WORD([$2-methods]), [,=], [ ])], [[$5]])[ (default: measured)])])])

# _WALPROBE_WORD(NAME): "=" and the last value that the host gives that word, or nothing.
AC_DEFUN([_WALPROBE_WORD],
[m4_bregexp([ ]m4_defn([_WALPROBE_WORDS])[ ], [.* $1\(=\([^ ]*\)\)? ], [[=\2]])])

# _WALPROBE_USES(SHORT-NAME): "yes" if the host may use that choice. There is a choice of how to
# write only if it speaks of that, or names a log that does; a shell variable may name any.
AC_DEFUN([_WALPROBE_USES],
[m4_bmatch(_WALPROBE_WORD([choices]), [^$\|$1], [m4_if([$1], [write],
  [m4_bmatch(m4_defn([_WALPROBE_WORDS]), [write-method\|log=\(@write_logs/\|@\|\$\)], [yes])],
  [yes])])])

AC_DEFUN([_WALPROBE_WITH], [AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=$2], [$3])])])

# _WALPROBE_TEMPLATES(PREFIX, NAMES, COMMENT): tells autoheader of each WALPROBE_PREFIX_NAME.
AC_DEFUN([_WALPROBE_TEMPLATES],
[m4_map_args_w(m4_toupper([$2]), [AH_TEMPLATE([WALPROBE_$1_]], [, [$3])])])
AC_DEFUN([_WALPROBE_FEATURE_TEMPLATES],
[_WALPROBE_TEMPLATES([$1], [VERDICT], [The verdict on $1.])dnl
_WALPROBE_TEMPLATES([HAVE_REAL], [$1], [Defined if it was shown real; undefined is not fake.])dnl
_WALPROBE_TEMPLATES([HAVE_FAST], [$1], [Defined if it won its race.])])

# Automake distributes the file when it traces AC_REQUIRE_AUX_FILE. The call is made to do nothing
# else, since Autoconf 2.70 would stop configure if the file were missing.
AC_DEFUN([_WALPROBE_AUX_FILE],
[m4_pushdef([AC_REQUIRE_AUX_FILE])AC_REQUIRE_AUX_FILE([walprobe-probe.c])dnl
m4_popdef([AC_REQUIRE_AUX_FILE])])

# configure runs its site files, and the shell would take a byte order mark for part of a command.
# So such a file gives way to a copy without it, which configure removes as it ends.
AC_DEFUN([_WALPROBE_MEND_SITE_FILES],
[m4_divert_text([PARSE_ARGS], [walprobe_files= walprobe_count=0
for walprobe_file in $CONFIG_SITE; do
  AS_CASE([`od -An -N2 -tx1 2>/dev/null <"$walprobe_file"`], [*ef*bb* | *ff*fe* | *fe*ff*],
    [walprobe_count=$((walprobe_count + 1))
     LC_ALL=C tr -d '\000\015\273\277\357\376\377' <"$walprobe_file" >conf$$.site$walprobe_count
     walprobe_file=`pwd`/conf$$.site$walprobe_count]) 2>/dev/null
  walprobe_files=${walprobe_files:+$walprobe_files }$walprobe_file
done
test $walprobe_count = 0 || CONFIG_SITE=$walprobe_files])dnl
dnl Autoconf 2.70 skips a name that holds a blank, in silence.
m4_divert_text([INIT_PREPARE], [AS_CASE([$ac_site_files], [*' '*], [test ! -f "$ac_site_files" ||
  AC_MSG_WARN([walprobe: the site file $ac_site_files was not read: its name holds a blank])])])])
