## ----------------------------------------------------------------------- ##
## Messages, and the definitions for the host's config header and our own. ##
## ----------------------------------------------------------------------- ##

# These four take the arguments that _WALPROBE_DEFINES gives.
AC_DEFUN([_WALPROBE_AC_DEFINE],
[m4_bmatch([$4:$2], [^:[0-9]+$], [AC_DEFINE([$1], [$2], [$5])],
  [walprobe_fn_macro_value '$2' '$3' '$4'
AS_IF([test -n "$walprobe_text"], [AC_DEFINE_UNQUOTED([$1], [$walprobe_text], [$5])])])
])

AC_DEFUN([_WALPROBE_AC_DEFINE_IF_USED],
[m4_if([$6], [], [_WALPROBE_AC_DEFINE($@)],
  [m4_ifdef([_WALPROBE_USES($6)], [AS_IF([walprobe_fn_is_wanted $6 $7], [_WALPROBE_AC_DEFINE($@)])
])])])

# Only the macros of one verdict, and the constants that they use.
AC_DEFUN([_WALPROBE_AC_DEFINE_FOR], [m4_case([$3], [], [_WALPROBE_AC_DEFINE($@)], [$8], [_WALPROBE_AC_DEFINE($@)])])

AC_DEFUN([_WALPROBE_HEADER_DEFINE], [walprobe_fn_add_to_header $1 '$2' '$3' '$4' '$5' '$6' '$7'
])

AC_DEFUN([_WALPROBE_HEADER_TEXT],
[walprobe_header='/* @title@ */
@%:@ifndef @guard@
/* @guard_comment@ */
@%:@define @guard@'
_WALPROBE_DEFINES([_WALPROBE_HEADER_DEFINE])dnl
walprobe_header="$walprobe_header$as_nl$as_nl@%:@endif"])

AC_DEFUN([_WALPROBE_FUNCTIONS_OUTPUT],
[walprobe_fn_show ()
{
  for walprobe_each
  do
    walprobe_fn_load "$walprobe_each"
    AS_CASE([$walprobe_name],
      [verdict_*], [AC_MSG_CHECKING([whether ${walprobe_name@%:@verdict_} is real])],
      [AC_MSG_CHECKING([which $walprobe_name to use])])
    AC_MSG_RESULT([$walprobe_value ($walprobe_origin${walprobe_detail:+: }$walprobe_detail)])
  done
}

# Shows the choices that the host uses, and every verdict but those on the other choices' methods.
walprobe_fn_show_used ()
{
  walprobe_shown= walprobe_hidden=
  for walprobe_each in $walprobe_choices; do
    walprobe_fn_load_choice $walprobe_each
    walprobe_hidden="$walprobe_hidden $walprobe_methods"
    if walprobe_fn_is_wanted $walprobe_each; then walprobe_shown="$walprobe_shown $walprobe_methods"; fi
  done
  for walprobe_check in @checks@; do
    if walprobe_fn_is_among $walprobe_check "$walprobe_shown" || ! walprobe_fn_is_among $walprobe_check "$walprobe_hidden"; then
      walprobe_fn_show verdict_$walprobe_check
    fi
  done
  walprobe_fn_show $walprobe_used
}

walprobe_fn_check_site ()
{
  test -n "$walprobe_site_block_size" || return 0
  walprobe_text=${walprobe_host_direct:-no}
  if walprobe_fn_is_among write_method "$walprobe_made"; then
    AS_CASE([$walprobe_value_write_method], [direct], [walprobe_text=yes], [walprobe_text=no])
  fi
  walprobe_theirs="block-size=$walprobe_site_block_size segment-size=$walprobe_site_segment_size workload=$walprobe_site_workload direct=$walprobe_site_direct"
  walprobe_ours="block-size=$walprobe_amount_block_size segment-size=$walprobe_amount_segment_size workload=${walprobe_host_workload:-any} direct=$walprobe_text"
  test -z "$walprobe_site_log" ||
    walprobe_theirs="log=$walprobe_site_log commits=$walprobe_site_commits align=$walprobe_site_align recycled=$walprobe_site_recycled $walprobe_theirs"
  test -z "$walprobe_host_log" && test "x$walprobe_host_workload" != xlog ||
    walprobe_ours="log=${walprobe_host_log:-none} commits=${walprobe_amount_commits:-${walprobe_amount_block_size}x1:1} align=$walprobe_amount_align recycled=${walprobe_host_recycled:-no} $walprobe_ours"
  test "$walprobe_theirs" = "$walprobe_ours" ||
    AC_MSG_WARN([walprobe: the site file was measured with $walprobe_theirs, but this build has $walprobe_ours])
}

# Warns of a bad method that stands because it is pinned or has no rival, unless the probe has warned.
walprobe_fn_check_verdicts ()
{
  for walprobe_each in $walprobe_used; do
    walprobe_fn_load $walprobe_each
    walprobe_fn_is_bad $walprobe_value || continue
    test -z "$walprobe_warned" || walprobe_fn_is_among $walprobe_value "$walprobe_ruled_out" || continue
    AC_MSG_WARN([walprobe: the $walprobe_each $walprobe_value was found to be $walprobe_verdict])
  done
}

# walprobe_fn_macro_value VALUE ANSWER ONLY-IF
# Sets walprobe_text, which is empty if the macro stays undefined.
walprobe_fn_macro_value ()
{
  eval "walprobe_value=\$walprobe_value_$[2]"
  AS_CASE([$[1]], [*{ANSWER}*], [eval "walprobe_value=\$walprobe_capitals_$walprobe_value"])
  AS_CASE([$[1]], [*{*], [walprobe_text=$[]{1%\{*}$walprobe_value$[]{1@%:@*\}}], [walprobe_text=$[1]])
  test "x$[]{3:-$walprobe_value}" = "x$walprobe_value" || walprobe_text=
}

# walprobe_fn_is_wanted CHOICE [METHOD]
# Does the host use CHOICE, and is METHOD listed, the default or chosen?
walprobe_fn_is_wanted ()
{
  walprobe_fn_is_among $[1] "$walprobe_used" || return 1
  eval "walprobe_text=,,\$walprobe_host_$[1]s,\$walprobe_host_default_$[1],\$walprobe_value_$[1],"
  AS_CASE([$walprobe_text], [*,$[2],*], [return 0], [return 1])
}

# walprobe_fn_add_to_header NAME VALUE ANSWER ONLY-IF COMMENT CHOICE IF-NAMED
walprobe_fn_add_to_header ()
{
  test -z "$[6]" || walprobe_fn_is_wanted $[6] $[7] || return 0
  walprobe_fn_macro_value "$[2]" "$[3]" "$[4]"
  walprobe_line="@%:@define $[1] $walprobe_text"
  test -n "$walprobe_text" || walprobe_line="/* @%:@undef $[1] */"
  walprobe_header="$walprobe_header$as_nl$as_nl/* $[5] */$as_nl$walprobe_line"
}
])
