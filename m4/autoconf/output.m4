## ----------------------------------------------------------------------- ##
## Messages, and the definitions for the host's config header and our own. ##
## ----------------------------------------------------------------------- ##

# These three take the arguments that _WALPROBE_DEFINES gives.
AC_DEFUN([_WALPROBE_AC_DEFINE],
[m4_bmatch([$4:$2], [^:[0-9]+$], [AC_DEFINE([$1], [$2], [$5])],
  [walprobe_fn_macro_value '$2' '$3' '$4'
AS_IF([test -n "$walprobe_text"], [AC_DEFINE_UNQUOTED([$1], [$walprobe_text], [$5])])])
])

# Only the macros of one verdict, and the constants that they use.
AC_DEFUN([_WALPROBE_AC_DEFINE_FOR], [m4_case([$3], [], [_WALPROBE_AC_DEFINE($@)], [$6], [_WALPROBE_AC_DEFINE($@)])])

AC_DEFUN([_WALPROBE_HEADER_DEFINE], [walprobe_fn_add_to_header $1 '$2' '$3' '$4' '$5'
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

walprobe_fn_check_site ()
{
  test -n "$walprobe_site_block_size" || return 0
  walprobe_theirs="block-size=$walprobe_site_block_size segment-size=$walprobe_site_segment_size workload=$walprobe_site_workload direct=$walprobe_site_direct"
  walprobe_ours="block-size=$walprobe_amount_block_size segment-size=$walprobe_amount_segment_size workload=${walprobe_host_workload:-any} direct=${walprobe_host_direct:-no}"
  test "$walprobe_theirs" = "$walprobe_ours" ||
    AC_MSG_WARN([walprobe: the site file was measured with $walprobe_theirs, but this build has $walprobe_ours])
}

# Warns of a bad method that stands because it is pinned or has no rival, unless the probe has warned.
walprobe_fn_check_verdicts ()
{
  for walprobe_each in $walprobe_choices; do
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
  AS_CASE([$[1]], [*{ANSWER}*], [walprobe_value=`echo "$walprobe_value" | tr "$as_cr_letters" "$as_cr_LETTERS"`])
  AS_CASE([$[1]], [*{*], [walprobe_text=$[]{1%\{*}$walprobe_value$[]{1@%:@*\}}], [walprobe_text=$[1]])
  test "x$[]{3:-$walprobe_value}" = "x$walprobe_value" || walprobe_text=
}

# walprobe_fn_add_to_header NAME VALUE ANSWER ONLY-IF COMMENT
walprobe_fn_add_to_header ()
{
  walprobe_fn_macro_value "$[2]" "$[3]" "$[4]"
  walprobe_line="@%:@define $[1] $walprobe_text"
  test -n "$walprobe_text" || walprobe_line="/* @%:@undef $[1] */"
  walprobe_header="$walprobe_header$as_nl$as_nl/* $[5] */$as_nl$walprobe_line"
}
])
