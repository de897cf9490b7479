## ----------------------------------------------- ##
## The host's OPTIONS, and the packager's options. ##
## ----------------------------------------------- ##

# The words are set at the top of configure, so that the order of the macros
# does not matter.  m4 checks only their names and choices=, and keeps each value
# in _WALPROBE_HOST(WORD), to find the options and macros that the host gains.
AC_DEFUN([_WALPROBE_HOST_WORDS],
[m4_map_args_w([$1], [_WALPROBE_HOST_WORD(], [)])dnl
m4_divert_text([DEFAULTS],
  [walprobe_has_check=yes walprobe_host_words='m4_bpatsubst(m4_normalize([$1]), ['], ['\\''])'])])

AC_DEFUN([_WALPROBE_HOST_WORD],
[m4_bmatch([$1], [^\(source=.\|installed\(=yes\|=\$\|$\)\)], [m4_define([_WALPROBE_HAS_SOURCE])])dnl
m4_if(_WALPROBE_WORDS([_WALPROBE_IS_WORD], [$1]), [], [m4_fatal([walprobe: unknown option '$1'])])dnl
_WALPROBE_HOST_VALUE(m4_bpatsubst([[$1]], [^.\([^=]*\)=?\(.*\).$], [[\1], [\2]]))])

# _WALPROBE_HOST_VALUE(WORD, VALUE)
AC_DEFUN([_WALPROBE_HOST_VALUE],
[m4_define([_WALPROBE_HOST($1)], [$2])dnl
m4_case([$1],
  [choices], [m4_bmatch([$2,], [^\(\(@shorts/\|@\),\)+$], [],
    [m4_fatal([walprobe: invalid choices '$2': expected some of @shorts@, with commas between])])],
  [log], [m4_map_args_w([@logged_words@], [_WALPROBE_HOST_FORGET(], [)])dnl
m4_map_args_w(_WALPROBE_LOG_WORDS([$2]), [_WALPROBE_HOST_WORD(], [)])])])

AC_DEFUN([_WALPROBE_HOST_FORGET], [m4_define([_WALPROBE_HOST($1)])])
AC_DEFUN([_WALPROBE_HOST], [m4_ifdef([$0($1)], [m4_defn([$0($1)])])])

# These three take the arguments that _WALPROBE_CHOICES gives.  The first defines
# _WALPROBE_USES(NAME) if the host may use the choice; a log that is named by a
# shell variable may offer any.
AC_DEFUN([_WALPROBE_FIND_USE],
[m4_define([_WALPROBE_USES($1)])dnl
m4_bmatch([,]_WALPROBE_HOST([choices])[,], [^,,$\|,$2,], [], [m4_undefine([_WALPROBE_USES($1)])])dnl
m4_bmatch([$4:]_WALPROBE_HOST([$3])_WALPROBE_HOST([$3s])[:]_WALPROBE_HOST([log]), [^yes::\([^$]\|$\)],
  [m4_ifdef([_WALPROBE_USES($1)], [m4_undefine([_WALPROBE_USES($1)])])])])

AC_DEFUN([_WALPROBE_ARG_WITH_CHOICE],
[m4_ifdef([_WALPROBE_USES($1)], [_WALPROBE_ARG_WITH([$5], [$1], [method], [METHOD],
  [how to $6: ]m4_bmatch(_WALPROBE_HOST([$3s]), [^[a-z_,]+$],
    [m4_translit(_WALPROBE_HOST([$3s]), [,], [ ])], [[$7]])[ (default: measured)])])])

AC_DEFUN([_WALPROBE_SUBST_CHOICE],
[m4_ifdef([_WALPROBE_USES($1)], [AC_SUBST([WALPROBE_$8_METHOD], [$walprobe_value_$1])
])])

# These two take the arguments that _WALPROBE_DEFINES gives, and tell autoheader of a macro:
# of those of the choices that the host uses, or of one verdict with the constants that it takes.
AC_DEFUN([_WALPROBE_TEMPLATE_IF_USED],
[m4_if([$4], [], [AH_TEMPLATE([$1], [$3])], [m4_ifdef([_WALPROBE_USES($4)], [AH_TEMPLATE([$1], [$3])])])])
AC_DEFUN([_WALPROBE_TEMPLATE_FOR],
[m4_if([$4], [], [AH_TEMPLATE([$1], [$3])], [$2], [$5], [AH_TEMPLATE([$1], [$3])])])

AC_DEFUN([_WALPROBE_IS_WORD], [m4_if([$2], [limit], [], [m4_bmatch([$3], [^$1\(=\|$\)], [yes])])])

AC_DEFUN([_WALPROBE_ARG_WITH],
[AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=$4], [$5])])
])
AC_DEFUN([_WALPROBE_ARG_WITH_IF_TIME], [m4_if([$3], [time], [_WALPROBE_ARG_WITH($@)])])
AC_DEFUN([_WALPROBE_ARG_WITH_OTHER], [m4_case([$3], [time], [], [method], [], [_WALPROBE_ARG_WITH($@)])])

# What every host gains.
AC_DEFUN([_WALPROBE_PROBE_OPTIONS],
[AC_ARG_ENABLE([wal-probe],
  [AS_HELP_STRING([--enable-wal-probe], [measure the storage even under SOURCE_DATE_EPOCH])
AS_HELP_STRING([--disable-wal-probe], [measure nothing; take preset or default methods])],
  [AS_CASE([$enableval], [yes | no], [],
     [AC_MSG_ERROR([invalid --enable-wal-probe '$enableval'; valid values: yes no])])])
AC_ARG_WITH([wal-probe-dir],
  [AS_HELP_STRING([--with-wal-probe-dir=DIR], [measure the storage of DIR (default: the build directory)])],
  [AS_CASE([$withval], [no], [AS_UNSET([with_wal_probe_dir])],
     [yes | ''], [AC_MSG_ERROR([--with-wal-probe-dir needs the name of a directory])])])
_WALPROBE_OPTIONS([_WALPROBE_ARG_WITH_IF_TIME])])

# _WALPROBE_WORDS(MACRO, [ARGUMENT])
# Calls MACRO(WORD, USE, ARGUMENT) for each word.
AC_DEFUN([_WALPROBE_WORDS],
[dnl
@each word@$1([@word@], [@use@], [$2])[]dnl
])

# _WALPROBE_OPTIONS(MACRO)
# Calls MACRO(OPTION, VARIABLE, KIND, PLACEHOLDER, HELP) for each of the packager's options.
AC_DEFUN([_WALPROBE_OPTIONS],
[dnl
@each option@$1([@option@], [@variable@], [@kind@], [@placeholder@], [@help@])[]dnl
])

# _WALPROBE_CHOICES(MACRO)
# Calls MACRO(NAME, SHORT-NAME, WORD, OPTIONAL, OPTION, PURPOSE, USUAL-METHODS, STEM) for each choice.
AC_DEFUN([_WALPROBE_CHOICES],
[dnl
@each choice@$1([@name@], [@short@], [@word@], [@optional@], [@option@], [@purpose@], [@usual@], [@stem@])[]dnl
])

# _WALPROBE_LOG_WORDS(NAME)
AC_DEFUN([_WALPROBE_LOG_WORDS],
[m4_case([$1],
@each log@  [@name@], [[@words@]],
  [])])

# _WALPROBE_DEFINES(MACRO, [ARGUMENT])
# Calls MACRO(NAME, ANSWER, COMMENT, CHOICE, ARGUMENT) for each macro of the header.
AC_DEFUN([_WALPROBE_DEFINES],
[dnl
@each define@$1([@macro@], [@answer@], [@comment@], [@choice@], [$2])[]dnl
])
