## ------------------ ##
## Gathering answers. ##
## ------------------ ##

# _WALPROBE_GATHER(NAMES, NEEDED, [PROBE-OPTION])
# Gives every one of NAMES an answer, running the probe if one of NEEDED has
# none.  The probe is built apart from confdefs.h, LIBS and warning flags, any
# of which may break it in an ordinary host.
AC_DEFUN([_WALPROBE_GATHER],
[AC_REQUIRE([AC_PROG_CC])dnl
AC_LANG_PUSH([C])
# Links conftest.c, and runs the command given while the program is there.
walprobe_fn_link ()
{
  AC_LINK_IFELSE([], ["$[@]"; walprobe_linked=0], [walprobe_linked=1])
  rm -f conftest.c
  return $walprobe_linked
}
walprobe_saved_LIBS=$LIBS walprobe_saved_CPPFLAGS=$CPPFLAGS
LIBS= CPPFLAGS="$CPPFLAGS -w"
dnl CPPFLAGS follows CFLAGS on the command line.  The probe waits on I/O and needs no optimiser.
test "x$GCC" != xyes || CPPFLAGS="$CPPFLAGS -O0 -g0"
walprobe_fn_gather "$1" "$2" $3
LIBS=$walprobe_saved_LIBS CPPFLAGS=$walprobe_saved_CPPFLAGS
AC_LANG_POP([C])])

AC_DEFUN([_WALPROBE_FUNCTIONS_ANSWERS],
[# walprobe_fn_answer NAME VALUE ORIGIN DETAIL
walprobe_fn_answer ()
{
  eval "walprobe_value_$[1]=\$[2] walprobe_origin_$[1]=\$[3] walprobe_detail_$[1]=\$[4]"
}

# Loads what is known of the answer NAME, and the checksum of all that it depends on.
walprobe_fn_load ()
{
  walprobe_name=$[1]
  eval "walprobe_value=\$walprobe_value_$[1] walprobe_origin=\$walprobe_origin_$[1]
    walprobe_detail=\$walprobe_detail_$[1] walprobe_valid=\$walprobe_valid_$[1]"
  walprobe_key=$walprobe_choice_key
  AS_CASE([$walprobe_name],
    [verdict_*], [walprobe_valid='@verdicts@' walprobe_key=$walprobe_place_key],
    [fast_*], [walprobe_valid='yes no'])
}

# Is the loaded answer the probe's to give?  If it runs, it replaces cached
# answers too, so that they all fit together.
walprobe_fn_is_open ()
{
  test -z "$walprobe_value" || test "x$walprobe_detail" = xcached
}

# walprobe_fn_checksum VARIABLE TEXT
walprobe_fn_checksum ()
{
  set x $[1] `printf '%s\n' "$[2]" | cksum`
  eval "$[2]=\$[3]"
}

# A verdict depends on the place and its filesystem alone, and a choice on the words and pins too.
walprobe_fn_make_keys ()
{
  AS_CASE([$with_wal_probe_dir],
    [/*], [walprobe_place=$with_wal_probe_dir], [walprobe_place=`pwd -P`/$with_wal_probe_dir])
  walprobe_settings=$walprobe_host_choices
  for walprobe_each in $walprobe_words; do
    walprobe_fn_load_word $walprobe_each
    test $walprobe_use != probe ||
      eval "walprobe_settings=\$walprobe_settings\${walprobe_host_$walprobe_variable:+\" $walprobe_each=\$walprobe_host_$walprobe_variable\"}"
  done
  for walprobe_each in $walprobe_used; do
    eval "walprobe_settings=\$walprobe_settings:\$walprobe_given_$walprobe_each"
  done
  walprobe_text=
  test "x$cache_file" = x/dev/null || walprobe_text=`(cd "$walprobe_place" && { @filesystem_id@; }) 2>/dev/null`
  walprobe_fn_checksum walprobe_place_key "$walprobe_place $walprobe_text $walprobe_host_direct"
  # A recheck keeps its answers even if the build directory has moved.
  walprobe_fn_checksum walprobe_recheck_key "$with_wal_probe_dir $walprobe_settings"
}

walprobe_fn_uncache ()
{
  AS_UNSET([walprobe_cv_$walprobe_name])
  AS_UNSET([walprobe_cv_basis_$walprobe_name])
}

# A measured value is cached with walprobe_cv_basis_NAME=KEY:VALUE, which tells
# it from a site's value, and tells when it was measured on something else.
walprobe_fn_recall_cached ()
{
  eval "walprobe_value=\${walprobe_cv_$walprobe_name-unset} walprobe_basis=\$walprobe_cv_basis_$walprobe_name"
  test "x$walprobe_value" != xunset || return 0
  # A site file with CRLF leaves a carriage return.
  walprobe_value=${walprobe_value%@<:@@<:@:cntrl:@:>@@:>@}
  test -z "$walprobe_site_block_size" || walprobe_basis=
  AS_CASE([$walprobe_basis],
    ["$walprobe_key:$walprobe_value"],
      [walprobe_fn_answer "$walprobe_name" "$walprobe_value" measured cached],
    [*":$walprobe_value"],
      [walprobe_fn_uncache; return 0],
    [walprobe_fn_answer "$walprobe_name" "$walprobe_value" preset "from walprobe_cv_$walprobe_name"
     # A site's value must not outlive the site file in the cache; one that someone put there stays.
     grep -E "walprobe_cv_$walprobe_name='?$walprobe_value" "$cache_file" >/dev/null 2>&1 || walprobe_fn_uncache])
  walprobe_fn_validate "walprobe_cv_$walprobe_name" "$walprobe_value" "$walprobe_valid"
}

# Finds the answer NAME in the last run, if this is a recheck, or in its cache variable.
walprobe_fn_recall ()
{
  walprobe_fn_load "$[1]"
  test -z "$walprobe_value" || return 0
  for walprobe_entry in $walprobe_earlier; do
    walprobe_value=${walprobe_entry@%:@"$[1]:$walprobe_recheck_key:"}
    walprobe_fn_is_among "${walprobe_value%:*}" "$walprobe_valid" || continue
    walprobe_fn_answer "$[1]" "${walprobe_value%:*}" "${walprobe_value@%:@*:}" 'kept from the last run'
    return
  done
  walprobe_fn_recall_cached
}

# Finds those of NAMES that need no run.  The verdicts come first, since they bear on the rest.
walprobe_fn_recall_all ()
{
  for walprobe_each in $walprobe_verdicts; do
    walprobe_fn_recall $walprobe_each
  done
  walprobe_fn_find_ruled_out
  walprobe_fn_checksum walprobe_choice_key "$walprobe_place_key $walprobe_settings $walprobe_ruled_out"
  for walprobe_each
  do
    AS_CASE([$walprobe_each],
      [verdict_*], [],
      [fast_*],
        [walprobe_fn_recall $walprobe_each
         if walprobe_fn_is_among ${walprobe_each@%:@fast_} "$walprobe_ruled_out"; then
           walprobe_fn_answer $walprobe_each no default 'a preset verdict rules it out'
         fi],
      [walprobe_fn_read_offered $walprobe_each
       walprobe_fn_is_among $walprobe_each "$walprobe_used" || { walprobe_fn_settle_unused $walprobe_each; continue; }
       walprobe_fn_read_pin $walprobe_each
       walprobe_fn_recall $walprobe_each
       walprobe_fn_check_choice $walprobe_each
       walprobe_fn_narrow $walprobe_each])
  done
}

walprobe_fn_answer_by_default ()
{
  AS_CASE([$[1]],
    [verdict_*], [walprobe_found=unverified],
    [fast_*], [walprobe_found=no],
    [walprobe_fn_find_default $[1]])
  walprobe_fn_answer $[1] $walprobe_found default "$walprobe_why"
}

# Adds to walprobe_needed the choices that the host uses, and the verdicts in their
# macros.  Needing any other verdict would make older site files start the probe.
walprobe_fn_find_needed ()
{
  walprobe_fn_read_options
  for walprobe_each in $walprobe_used; do
    AS_CASE([$walprobe_each],
@each feature@      [@choice@], [walprobe_needed="$walprobe_needed @choice@ verdict_@method@"],
      [tree_sync_method], [test "x$walprobe_host_effort" != xthorough || walprobe_needed="$walprobe_needed $walprobe_each"],
      [walprobe_needed="$walprobe_needed $walprobe_each"])
  done
}

# walprobe_fn_gather NAMES NEEDED [PROBE-OPTION]
walprobe_fn_gather ()
{
  walprobe_fn_read_options
  walprobe_fn_take_log_methods
  walprobe_fn_make_keys
  walprobe_fn_recall_all $[1]
  walprobe_fn_why_not_run $[2]
  if test -z "$walprobe_why"; then
    walprobe_fn_probe "$[1]" $[3]
  elif test -z "$walprobe_earlier"; then
    walprobe_fn_check_dir
  fi
  for walprobe_each in $[1]; do
    walprobe_fn_load $walprobe_each
    test -n "$walprobe_value" || walprobe_fn_answer_by_default $walprobe_each
    walprobe_fn_load $walprobe_each
    walprobe_answers="$walprobe_answers $walprobe_name:$walprobe_recheck_key:$walprobe_value:$walprobe_origin"
  done
}
])
