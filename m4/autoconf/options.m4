## ----------------------------------------------- ##
## The host's OPTIONS, and the packager's options. ##
## ----------------------------------------------- ##

# Only the names of the words are checked in m4.  They are set at the top of
# configure, so that the order of the macros does not matter.
AC_DEFUN([_WALPROBE_HOST_WORDS],
[m4_map_args_w([$1], [_WALPROBE_HOST_WORD(], [)])dnl
m4_divert_text([DEFAULTS],
  [walprobe_has_check=yes walprobe_host_words='m4_bpatsubst(m4_normalize([$1]), ['], ['\\''])'])])

AC_DEFUN([_WALPROBE_HOST_WORD],
[m4_bmatch([$1], [^source=.], [m4_define([_WALPROBE_HAS_SOURCE])])dnl
m4_if(_WALPROBE_WORDS([_WALPROBE_IS_WORD], [$1]), [], [m4_fatal([walprobe: unknown option '$1'])])])

AC_DEFUN([_WALPROBE_IS_WORD], [m4_if([$2], [limit], [], [m4_bmatch([$3], [^$1\(=\|$\)], [yes])])])

AC_DEFUN([_WALPROBE_ARG_WITH],
[AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=$4], [$5])],
  [walprobe_option_$2=--with-$1 walprobe_given_$2=$withval], [walprobe_option_$2= walprobe_given_$2=])
])
AC_DEFUN([_WALPROBE_ARG_WITH_IF_TIME], [m4_if([$3], [time], [_WALPROBE_ARG_WITH($@)])])
AC_DEFUN([_WALPROBE_ARG_WITH_UNLESS_TIME], [m4_if([$3], [time], [], [_WALPROBE_ARG_WITH($@)])])

# What every host gains.
AC_DEFUN([_WALPROBE_PROBE_OPTIONS],
[AC_ARG_ENABLE([wal-probe],
  [AS_HELP_STRING([--enable-wal-probe], [measure the storage even under SOURCE_DATE_EPOCH])
AS_HELP_STRING([--disable-wal-probe], [measure nothing; take preset or default methods])],
  [walprobe_fn_validate --enable-wal-probe "$enableval" 'yes no'])
AC_ARG_WITH([wal-probe-dir],
  [AS_HELP_STRING([--with-wal-probe-dir=DIR], [measure the storage of DIR (default: the build directory)])],
  [AS_CASE([$withval], [no], [AS_UNSET([with_wal_probe_dir])],
     [yes | ''], [AC_MSG_ERROR([--with-wal-probe-dir needs the name of a directory])])])
_WALPROBE_OPTIONS([_WALPROBE_ARG_WITH_IF_TIME])])

# What a host gains that asks for choices, and not only for verdicts.
AC_DEFUN([_WALPROBE_CHOICE_OPTIONS],
[AC_REQUIRE([_WALPROBE_SETUP])dnl
m4_divert_text([INIT_PREPARE], [_WALPROBE_OPTIONS([_WALPROBE_ARG_WITH_UNLESS_TIME])])])

AC_DEFUN([_WALPROBE_FUNCTIONS_OPTIONS],
[# walprobe_fn_is_among WORD WORDS
walprobe_fn_is_among ()
{
  for walprobe_word in $[2]; do
    test "x$walprobe_word" != "x$[1]" || return 0
  done
  return 1
}

# walprobe_fn_validate SOURCE VALUE VALID-VALUES
walprobe_fn_validate ()
{
  walprobe_fn_is_among "$[2]" "$[3]" && return
  walprobe_text="invalid $[1] '$[2]'; valid values: $[3]"
  AC_MSG_ERROR([$walprobe_text])
}

# walprobe_fn_wrong warn|stop MESSAGE
# Nothing will be measured; with "stop", configure ends where the probe would run.
walprobe_fn_wrong ()
{
  walprobe_unmeasurable=$[2]
  test $[1] = warn || walprobe_refused=$[2]
  AC_MSG_WARN([walprobe: $walprobe_unmeasurable])
}

# walprobe_fn_read_quantity KIND TEXT
# Sets walprobe_amount, or fails.  expr, unlike the shell, reads 08 as decimal.
walprobe_fn_read_quantity ()
{
  walprobe_fn_load_quantity $[1]
  set x `printf '%s\n' "$[2]" | tr "$as_cr_LETTERS" "$as_cr_letters" |
    sed -n 's/^\(@<:@0-9@:>@*\)\(\.\(@<:@0-9@:>@\{1,6\}\)\)\{0,1\} \{0,1\}\(@<:@a-z@:>@*\)$/0\1\3 1\3 0\3 \4:/p'`
  test $[@%:@] = 5 || return 1
  # Now the digits are in $[2], and $[3] - $[4] is the power of ten that divides them.
  for walprobe_unit in $walprobe_units; do
    test "${walprobe_unit%:*}:" = "$[5]" || continue
    walprobe_amount=`expr $[2] \* ${walprobe_unit@%:@*:} / \( $[3] - $[4] \) 2>/dev/null` || return 1
    expr $walprobe_amount \>= $walprobe_least \& $walprobe_amount \<= $walprobe_most \
      \& $walprobe_amount % $walprobe_step = 0 >/dev/null
    return
  done
  return 1
}

# walprobe_fn_take_word SOURCE VALUE
# Gives the loaded word that value in walprobe_host_VARIABLE, if it is of the right kind.
walprobe_fn_take_word ()
{
  walprobe_amount=
  if AS_CASE([$walprobe_kind],
       [size | time], [walprobe_fn_read_quantity $walprobe_kind "$[2]"],
       [method | text], [test -n "$[2]"],
       [methods], [test -n "`printf '%s\n' "$[2]" | tr -d ,`"],
       [walprobe_fn_is_among "$[2]" "$walprobe_values"])
  then
    eval "walprobe_host_$walprobe_variable=\$[2] walprobe_amount_$walprobe_variable=\$walprobe_amount"
  else
    walprobe_fn_wrong $walprobe_if_wrong "invalid $[1] '$[2]': expected $walprobe_expected"
  fi
}

walprobe_fn_read_host_words ()
{
  set -f
  set x $walprobe_host_words
  set +f
  shift
  for walprobe_entry
  do
    walprobe_fn_load_word "${walprobe_entry%%=*}"
    AS_CASE([$walprobe_kind:$walprobe_entry],
      [*=*], [walprobe_fn_take_word "${walprobe_entry%%=*}" "${walprobe_entry@%:@*=}"],
      [switch:*], [walprobe_fn_take_word "$walprobe_entry" yes],
      [walprobe_fn_take_word "$walprobe_entry" ''])
  done
}

# A later word replaces an earlier one, and the packager has the last.  The
# packager's pins are read with their choices.
walprobe_fn_read_options ()
{
  test -z "$walprobe_options_read" || return 0
  walprobe_options_read=yes
  walprobe_amount_block_size=@block_size@ walprobe_amount_segment_size=@segment_size@
  walprobe_fn_read_host_words
  for walprobe_entry in $walprobe_words; do
    walprobe_fn_load_word $walprobe_entry
    eval "walprobe_option=\$walprobe_option_$walprobe_variable walprobe_given=\$walprobe_given_$walprobe_variable"
    test -n "$walprobe_option" && test $walprobe_kind != method || continue
    test -z "$walprobe_values" || walprobe_fn_validate $walprobe_option "$walprobe_given" "$walprobe_values"
    walprobe_fn_take_word $walprobe_option "$walprobe_given"
  done
  expr $walprobe_amount_segment_size % $walprobe_amount_block_size = 0 >/dev/null ||
    walprobe_fn_wrong warn "segment-size ($walprobe_amount_segment_size) must be a multiple of block-size ($walprobe_amount_block_size)"
}
])
