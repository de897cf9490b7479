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
  [log], [m4_map_args_w([@logged@], [_WALPROBE_HOST_FORGET(], [)])dnl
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

AC_DEFUN([_WALPROBE_IS_WORD], [m4_if([$2], [limit], [], [m4_bmatch([$3], [^$1\(=\|$\)], [yes])])])

AC_DEFUN([_WALPROBE_ARG_WITH],
[AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=$4], [$5])],
  [walprobe_option_$2=--with-$1 walprobe_given_$2=$withval], [walprobe_option_$2= walprobe_given_$2=])
])
AC_DEFUN([_WALPROBE_ARG_WITH_IF_TIME], [m4_if([$3], [time], [_WALPROBE_ARG_WITH($@)])])
AC_DEFUN([_WALPROBE_ARG_WITH_OTHER], [m4_case([$3], [time], [], [method], [], [_WALPROBE_ARG_WITH($@)])])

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

# Sets walprobe_amount to the commits given, spelt as a site file spells them, or fails.
walprobe_fn_read_commits ()
{
  walprobe_rest=$[1], walprobe_commits= walprobe_count=0
  while test -n "$walprobe_rest"; do
    walprobe_item=${walprobe_rest%%,*} walprobe_rest=${walprobe_rest@%:@*,}
    walprobe_count=$((walprobe_count + 1)) walprobe_writes=1 walprobe_weight=1
    AS_CASE([$walprobe_item], [*x*.* | *:*.*], [return 1])
    AS_CASE([$walprobe_item], [*:*], [walprobe_fn_read_quantity weight "${walprobe_item@%:@*:}" || return 1
      walprobe_weight=$walprobe_amount walprobe_item=${walprobe_item%%:*}])
    AS_CASE([$walprobe_item], [*x*], [walprobe_fn_read_quantity writes "${walprobe_item@%:@*x}" || return 1
      walprobe_writes=$walprobe_amount walprobe_item=${walprobe_item%%x*}])
    walprobe_fn_read_quantity bytes "$walprobe_item" && test $walprobe_writes -le $walprobe_amount || return 1
    walprobe_commits=$walprobe_commits,${walprobe_amount}x$walprobe_writes:$walprobe_weight
  done
  walprobe_amount=${walprobe_commits@%:@,}
  test $walprobe_count -le @most_commits@
}

# walprobe_fn_take_word SOURCE VALUE
# Gives the loaded word that value in walprobe_host_VARIABLE, if it is of the right kind.
walprobe_fn_take_word ()
{
  walprobe_amount=
  if AS_CASE([$walprobe_kind],
       [size | time | alignment], [walprobe_fn_read_quantity $walprobe_kind "$[2]"],
       [commits], [walprobe_fn_read_commits "$[2]"],
       [method | text | choices], [test -n "$[2]"],
       [methods], [test -n "`printf '%s\n' "$[2]" | tr -d ,`"],
       [walprobe_fn_is_among "$[2]" "$walprobe_values"])
  then
    eval "walprobe_host_$walprobe_variable=\$[2] walprobe_amount_$walprobe_variable=\$walprobe_amount"
    eval "walprobe_logged_$walprobe_variable=\$walprobe_in_log"
    AS_CASE([$walprobe_kind],
      [commits | alignment], [walprobe_host_workload=log walprobe_logged_workload=yes],
      [log], [walprobe_fn_take_log "$[2]"])
  else
    walprobe_fn_wrong $walprobe_if_wrong "invalid $[1] '$[2]': expected $walprobe_expected"
  fi
}

# Takes the words of the log given, in place of an earlier log's.  They are marked
# in walprobe_logged_VARIABLE, since the probe knows them from the log's name.
walprobe_fn_take_log ()
{
  for walprobe_each in @logged@; do
    walprobe_fn_load_word $walprobe_each
    eval "walprobe_host_$walprobe_variable="
  done
  walprobe_fn_load_log $[1]
  walprobe_in_log=yes
  walprobe_fn_take_words $walprobe_log_words
  walprobe_in_log=
  for walprobe_each in $walprobe_choices; do
    eval "walprobe_engine_$walprobe_each=\${walprobe_host_${walprobe_each}s%%,*}"
  done
}

# Sets walprobe_text to the value given, or to that of the shell variable that it
# names: alone, or in braces before a unit.
walprobe_fn_expand ()
{
  walprobe_text=$[1] walprobe_unit=
  AS_CASE([$[1]],
    ['${'*'}'*], [walprobe_name=$[]{1@%:@??} walprobe_unit=$[]{1@%:@*\}}
      walprobe_name=${walprobe_name%%\}*}],
    ['$'*], [walprobe_name=$[]{1@%:@?}],
    [return 0])
  AS_CASE([$walprobe_name], ['' | @<:@0-9@:>@* | *@<:@!_$as_cr_alnum@:>@*], [],
    [eval "walprobe_text=\$$walprobe_name\$walprobe_unit"])
}

walprobe_fn_take_words ()
{
  for walprobe_entry
  do
    walprobe_fn_load_word "${walprobe_entry%%=*}"
    AS_CASE([$walprobe_kind:$walprobe_entry],
      [*=*], [walprobe_fn_expand "${walprobe_entry@%:@*=}"], [switch:*], [walprobe_text=yes], [walprobe_text=])
    walprobe_fn_take_word "${walprobe_entry%%=*}" "$walprobe_text"
  done
}

# Sets walprobe_made to the choices that the probe makes for these words, and
# walprobe_used to those of them that the host uses.
walprobe_fn_find_used ()
{
  walprobe_made= walprobe_used=
  for walprobe_each in $walprobe_choices; do
    walprobe_fn_load_choice $walprobe_each
    eval "walprobe_text=\$walprobe_host_$walprobe_each\$walprobe_host_${walprobe_each}s"
    test "x$walprobe_optional$walprobe_text" != xyes || continue
    walprobe_made="$walprobe_made $walprobe_each"
    AS_CASE([,$walprobe_host_choices,], [,, | *,$walprobe_short,*], [walprobe_used="$walprobe_used $walprobe_each"])
  done
  walprobe_host_default_write_method=
  test "x$walprobe_host_direct" != xyes || ! walprobe_fn_is_among write_method "$walprobe_made" ||
    walprobe_host_default_write_method=direct
}

# A later word replaces an earlier one, and the packager has the last.  The
# packager's pins are read with their choices.
walprobe_fn_read_options ()
{
  test -z "$walprobe_options_read" || return 0
  walprobe_options_read=yes
  walprobe_amount_block_size=@block_size@ walprobe_amount_segment_size=@segment_size@
  walprobe_in_log=
  set -f
  set x $walprobe_host_words
  set +f
  shift
  walprobe_fn_take_words "$[@]"
  for walprobe_entry in $walprobe_words; do
    walprobe_fn_load_word $walprobe_entry
    eval "walprobe_option=\$walprobe_option_$walprobe_variable walprobe_given=\$walprobe_given_$walprobe_variable"
    test -n "$walprobe_option" && test $walprobe_kind != method || continue
    test -z "$walprobe_values" || walprobe_fn_validate $walprobe_option "$walprobe_given" "$walprobe_values"
    walprobe_fn_take_word $walprobe_option "$walprobe_given"
  done
  test -n "$walprobe_host_align" || walprobe_amount_align=$walprobe_amount_block_size
  if test "x$walprobe_host_workload" = xlog; then
    test $walprobe_amount_align -le $walprobe_amount_segment_size ||
      walprobe_fn_wrong warn "align ($walprobe_amount_align) must not be more than segment-size ($walprobe_amount_segment_size)"
  elif test $((walprobe_amount_segment_size % walprobe_amount_block_size)) != 0; then
    walprobe_fn_wrong warn "segment-size ($walprobe_amount_segment_size) must be a multiple of block-size ($walprobe_amount_block_size)"
  fi
  walprobe_fn_find_used
}
])
