## ---------------------------------------------------------- ##
## Which methods a choice may take, and which is its default. ##
## ---------------------------------------------------------- ##

# For each CHOICE, walprobe_valid_CHOICE holds the methods that it can be given,
# and walprobe_usable_CHOICE those among which the probe is to choose, or
# nothing if it is not restricted.  Each question to the target costs a link.  So
# the first is whether it has just the methods that the rows presume, as Linux
# does, and any other is asked only when it matters.
AC_DEFUN([_WALPROBE_FUNCTIONS_METHODS],
[# walprobe_fn_links SYMBOL:present|SYMBOL:absent...
# Links a program that needs each function or macro that is to be present, and
# fails on a macro that is to be absent.
walprobe_fn_links ()
{
  {
    printf '%s\n' '@%:@define _GNU_SOURCE 1' '@%:@define _DARWIN_C_SOURCE 1' '@%:@include <fcntl.h>' \
      '@%:@include <unistd.h>' 'int main (void) {' 'void (*volatile used) (void);'
    for walprobe_pair
    do
      AS_CASE([$walprobe_pair],
        [*:absent], [printf '%s\n' "@%:@ifdef ${walprobe_pair%:*}" '@%:@error present' '@%:@endif'],
        [printf '%s\n' "@%:@ifndef ${walprobe_pair%:*}" "used = (void (*) (void)) ${walprobe_pair%:*}; used ();" '@%:@endif'])
    done
    echo 'return 0; }'
  } >conftest.c
  walprobe_fn_link :
}

# Does the target have METHOD?  If nothing links at all, its row says what to presume.
walprobe_fn_has ()
{
  walprobe_fn_load_method "$[1]" || return 0
  if test -z "$walprobe_as_presumed"; then
    walprobe_as_presumed=no
    if walprobe_fn_links $walprobe_presumptions; then walprobe_as_presumed=yes; fi
  fi
  eval "walprobe_state=\$walprobe_state_$walprobe_symbol"
  if test -n "$walprobe_state"; then
    :
  elif test $walprobe_as_presumed = yes; then
    walprobe_state=$walprobe_presumed
  elif walprobe_fn_links $walprobe_symbol:present; then
    walprobe_state=present
  elif test $walprobe_presumed = absent || walprobe_fn_links; then
    walprobe_state=absent
  else
    walprobe_state=present
  fi
  eval "walprobe_state_$walprobe_symbol=\$walprobe_state"
  test $walprobe_state = present
}

# walprobe_fn_find CANDIDATES METHODS
# Sets walprobe_found to the first candidate that is among METHODS and on the target, or fails.
walprobe_fn_find ()
{
  for walprobe_found in $[1]; do
    if walprobe_fn_is_among $walprobe_found "$[2]" && walprobe_fn_has $walprobe_found; then return 0; fi
  done
  return 1
}

# walprobe_fn_check_method SOURCE METHOD
# Fails, with a message in walprobe_text, unless the loaded choice can take METHOD.
walprobe_fn_check_method ()
{
  walprobe_fn_is_among "$[2]" "$walprobe_valid" && walprobe_fn_has "$[2]" && return
  walprobe_text="invalid $[1] '$[2]'; valid values:"
  for walprobe_other in $walprobe_valid; do
    if walprobe_fn_has $walprobe_other; then walprobe_text="$walprobe_text $walprobe_other"; fi
  done
  return 1
}

# Takes the lists that the named log has on a target other than Linux, unless the host gave its own.
walprobe_fn_take_log_methods ()
{
  test -n "$walprobe_host_log" || return 0
  walprobe_fn_load_log $walprobe_host_log
  if walprobe_fn_has fsync_writethrough; then
    walprobe_lists=$walprobe_macos_words
  elif walprobe_fn_has syncfs; then
    walprobe_lists=
  else
    walprobe_lists=$walprobe_bsd_words
  fi
  for walprobe_each in $walprobe_lists; do
    walprobe_fn_load_word ${walprobe_each%%=*}
    walprobe_text=${walprobe_each@%:@*=}
    eval "walprobe_engine_${walprobe_variable%s}=\${walprobe_text%%,*} walprobe_logged=\$walprobe_logged_$walprobe_variable"
    test -z "$walprobe_logged" || eval "walprobe_host_$walprobe_variable=\$walprobe_text"
  done
}

# Sets walprobe_valid_CHOICE.  A pin or a default may go beyond a named log's list.
walprobe_fn_read_offered ()
{
  walprobe_fn_load_choice $[1]
  eval "walprobe_text=\$walprobe_host_$[1]s,"
  walprobe_valid=
  while test -n "$walprobe_text"; do
    walprobe_method=${walprobe_text%%,*} walprobe_text=${walprobe_text@%:@*,}
    test -n "$walprobe_method" || continue
    walprobe_fn_validate ${walprobe_flag}s "$walprobe_method" "$walprobe_methods"
    walprobe_valid="${walprobe_valid:+$walprobe_valid }$walprobe_method"
  done
  eval "walprobe_usable_$[1]=\$walprobe_valid walprobe_logged=\$walprobe_logged_$[1]s"
  if test -z "$walprobe_valid" || test -n "$walprobe_logged"; then
    for walprobe_method in $walprobe_methods; do
      walprobe_fn_is_among $walprobe_method "$walprobe_valid" ||
        walprobe_valid="${walprobe_valid:+$walprobe_valid }$walprobe_method"
    done
  fi
  eval "walprobe_valid_$[1]=\$walprobe_valid"
}

# Answers a CHOICE that the host does not use, so that the probe spends no time
# on it.  One that bears on no other takes a method that draws no warning.
walprobe_fn_settle_unused ()
{
  walprobe_fn_load_choice $[1]
  eval "walprobe_option_$[1]="
  test -z "$walprobe_withval" || AC_MSG_WARN([walprobe: this package has no use for $walprobe_with])
  walprobe_fn_read_pin $[1]
  walprobe_fn_check_choice $[1]
  test -z "$walprobe_value" || return 0
  walprobe_found=$walprobe_portable
  if walprobe_fn_is_among $[1] "$walprobe_made" && walprobe_fn_is_among ${walprobe_flag}s "$walprobe_words"; then
    walprobe_fn_find_default $[1]
  fi
  walprobe_fn_answer $[1] $walprobe_found default 'not used'
}

# Answers CHOICE if the packager, or else the host, has pinned it.
walprobe_fn_read_pin ()
{
  walprobe_fn_load $[1]
  walprobe_fn_load_choice $[1]
  eval "walprobe_option=\$walprobe_option_$[1] walprobe_given=\$walprobe_given_$[1] walprobe_pin=\$walprobe_host_$[1]"
  if test -n "$walprobe_option"; then
    walprobe_fn_check_method $walprobe_option "$walprobe_given" || AC_MSG_ERROR([$walprobe_text])
    walprobe_fn_answer $[1] $walprobe_given pinned "by $walprobe_option"
  elif test -z "$walprobe_pin"; then
    :
  elif walprobe_fn_check_method $walprobe_flag "$walprobe_pin"; then
    walprobe_fn_answer $[1] $walprobe_pin pinned 'by this package'
  else
    walprobe_fn_wrong stop "$walprobe_text"
  fi
}

# Checks a preset CHOICE and the host's default for it.  A wrong default is
# only a warning if a pin or a preset means that it is not used.
walprobe_fn_check_choice ()
{
  walprobe_fn_load $[1]
  walprobe_fn_load_choice $[1]
  test "x$walprobe_origin" != xpreset ||
    walprobe_fn_check_method walprobe_cv_$[1] "$walprobe_value" || AC_MSG_ERROR([$walprobe_text])
  eval "walprobe_method=\$walprobe_host_default_$[1] walprobe_usable=\$walprobe_usable_$[1]"
  if test -n "$walprobe_method" && ! walprobe_fn_check_method default-$walprobe_flag "$walprobe_method"; then
    AS_CASE([$walprobe_origin], [pinned | preset], [AC_MSG_WARN([walprobe: $walprobe_text])],
      [AC_MSG_ERROR([$walprobe_text])])
    eval "walprobe_host_default_$[1]="
  fi
  test -z "$walprobe_usable" || walprobe_fn_find "$walprobe_usable" "$walprobe_usable" ||
    walprobe_fn_wrong warn "the target has none of ${walprobe_flag}s: $walprobe_usable"
}

# Sets walprobe_found to the default of CHOICE: the host's, else the named log's
# or the platform's, else the first that is listed, skipping those that are not usable.
walprobe_fn_find_default ()
{
  walprobe_fn_load_choice $[1]
  eval "walprobe_usable=\${walprobe_usable_$[1]:-\$walprobe_methods} walprobe_method=\$walprobe_host_default_$[1]"
  eval "walprobe_ranking=\"\$walprobe_engine_$[1] \$walprobe_ranking\" walprobe_logged=\$walprobe_logged_$[1]s"
  walprobe_fn_find "$walprobe_method" "$walprobe_usable" && return
  test -n "$walprobe_logged" && ! walprobe_fn_is_among "$walprobe_method" "$walprobe_ruled_out" &&
    walprobe_fn_find "$walprobe_method" "$walprobe_methods" && return
  walprobe_fn_find "$walprobe_ranking" "$walprobe_methods"
  walprobe_fn_find "$walprobe_found $walprobe_usable" "$walprobe_usable" || walprobe_found=${walprobe_usable%% *}
}

# Succeeds if the verdict on METHOD is known to be bad, and sets walprobe_verdict.
walprobe_fn_is_bad ()
{
  eval "walprobe_verdict=\$walprobe_value_verdict_$[1]"
  walprobe_fn_is_among "$walprobe_verdict" 'emulated fake unsupported'
}

# Sets walprobe_ruled_out to the methods whose verdict was preset as bad.  The
# probe knows nothing of presets; measured verdicts it weighs by itself.
walprobe_fn_find_ruled_out ()
{
  walprobe_ruled_out=
  for walprobe_each in $walprobe_verdicts; do
    walprobe_fn_load $walprobe_each
    test "x$walprobe_origin" = xpreset && walprobe_fn_is_bad ${walprobe_each@%:@verdict_} || continue
    walprobe_ruled_out="$walprobe_ruled_out ${walprobe_each@%:@verdict_}"
  done
}

# Takes the methods that are ruled out from an open CHOICE, if another is left.
walprobe_fn_narrow ()
{
  walprobe_fn_load $[1]
  walprobe_fn_is_open || return 0
  walprobe_fn_load_choice $[1]
  eval "walprobe_usable=\${walprobe_usable_$[1]:-\"\$walprobe_unasked \$walprobe_host_default_$[1]\"}"
  walprobe_kept= walprobe_dropped=
  for walprobe_method in $walprobe_valid; do
    if walprobe_fn_is_among $walprobe_method "$walprobe_ruled_out"; then
      walprobe_dropped="$walprobe_dropped $walprobe_method"
    elif walprobe_fn_is_among $walprobe_method "$walprobe_usable"; then
      walprobe_kept="${walprobe_kept:+$walprobe_kept }$walprobe_method"
    fi
  done
  test -n "$walprobe_dropped" || return 0
  walprobe_usable=$walprobe_kept walprobe_kept=
  for walprobe_method in $walprobe_usable; do
    if walprobe_fn_has $walprobe_method; then walprobe_kept="${walprobe_kept:+$walprobe_kept }$walprobe_method"; fi
  done
  test -n "$walprobe_kept" || return 0
  eval "walprobe_usable_$[1]=\$walprobe_kept walprobe_narrowed_$[1]=yes"
  # The probe takes no list for some choices, so those are settled here.
  walprobe_fn_is_among ${walprobe_flag}s "$walprobe_words" && return
  walprobe_fn_find_default $[1]
  walprobe_fn_answer $[1] $walprobe_found default "a preset verdict rules out$walprobe_dropped"
}
])
