## ----------------------------------------------- ##
## Running the script, and importing its answers.  ##
## ----------------------------------------------- ##

AC_DEFUN([_WALPROBE_FUNCTIONS],
[walprobe_fn_write_script ()
{
  cat <<\_WALPROBE_END
m4_defn([_WALPROBE_SCRIPT])dnl
_WALPROBE_END
}

# Prints the host's words, one to a line.  A value may name a shell variable: alone,
# or in braces before a unit.
walprobe_fn_print_words ()
(
  set -f
  for walprobe_word in $walprobe_host_words; do
    walprobe_text=${walprobe_word@%:@*=} walprobe_name= walprobe_unit=
    AS_CASE([$walprobe_text],
      ['${'*'}'*], [walprobe_name=${walprobe_text@%:@??} walprobe_unit=${walprobe_text@%:@*\}}
        walprobe_name=${walprobe_name%%\}*}],
      ['$'*], [walprobe_name=${walprobe_text@%:@?}])
    AS_CASE([$walprobe_name], ['' | @<:@0-9@:>@* | *@<:@!_$as_cr_alnum@:>@*], [],
      [eval "walprobe_word=\${walprobe_word%%=*}=\$$walprobe_name\$walprobe_unit"])
    printf '%s\n' "$walprobe_word"
  done
)

# Prints what the site files, the cache and the command line have set, as a site file.
walprobe_fn_print_presets ()
{
  for walprobe_name in `set | sed -n 's/^\(@<:@a-zA-Z0-9_@:>@*\)=.*/\1/p' | grep -iE '^walprobe_(cv|site)_'`; do
    eval "test -z \"\$$walprobe_name\" || printf '%s=%s\\n' $walprobe_name \"\$$walprobe_name\""
  done
}

# Sets walprobe_file to the probe's source in the host's tree, or else to the first place searched.
walprobe_fn_find_source ()
{
  walprobe_rest=${ac_aux_dir:-$walprobe_aux_dirs}$PATH_SEPARATOR walprobe_file=
  while test -n "$walprobe_rest" && test ! -f "$walprobe_file"; do
    walprobe_text=${walprobe_rest%%"$PATH_SEPARATOR"*} walprobe_rest=${walprobe_rest@%:@*"$PATH_SEPARATOR"}
    walprobe_text=${walprobe_text:-$srcdir}
    walprobe_text=${walprobe_text%/}/walprobe-probe.c
    if test -z "$walprobe_file" || test -f "$walprobe_text"; then walprobe_file=$walprobe_text; fi
  done
}

# With --host alone, Autoconf takes a build for native if its programs run here.  We
# do so only if that names the system of this machine's own compiler.
walprobe_fn_is_cross ()
{
  test "x$cross_compiling" != xyes || return 0
  test -n "$host_alias" && test -z "$build_alias" || return 1
  test `{ echo "$host_alias"; cc -dumpmachine 2>/dev/null || echo; } | sed 's/-pc-/-/; s/-unknown-/-/' | uniq | wc -l` != 1
}

# walprobe_fn_import LINE
walprobe_fn_import ()
{
  walprobe_text=$[]{1@%:@* }
  read -r walprobe_tag walprobe_name walprobe_value walprobe_origin walprobe_detail <<_WALPROBE_END
$[1]
_WALPROBE_END
  AS_CASE([$walprobe_tag],
    [error], [AC_MSG_ERROR([walprobe: $walprobe_text])],
    [warning], [printf '%s\n' "$walprobe_warned" | grep -Fx -e "$walprobe_text" >/dev/null ||
        AC_MSG_WARN([walprobe: $walprobe_text])
      walprobe_warned=$walprobe_warned$as_nl$walprobe_text],
    [note], [AC_MSG_NOTICE([walprobe: $walprobe_text])],
    [log], [printf 'walprobe: %s\n' "$walprobe_text" >&AS_MESSAGE_LOG_FD],
    [probe], [AC_MSG_CHECKING([the storage with walprobe])
      AC_MSG_RESULT([$walprobe_text])],
    [show], [walprobe_shown="$walprobe_shown $walprobe_name"],
    [record], [walprobe_answers=$walprobe_text$as_nl$walprobe_answers
      walprobe_answers=`echo $walprobe_answers`],
    [define], [test $walprobe_defines = no || grep "^@%:@define $walprobe_name " confdefs.h >/dev/null ||
        printf '@%:@define %s\n' "$walprobe_text" >>confdefs.h],
    [cache], [eval "walprobe_cv_$walprobe_name=\$walprobe_value walprobe_cv_basis_$walprobe_name=\$walprobe_origin"],
    [uncache], [walprobe_fn_uncache],
    [answer], [eval "test -z \"\$walprobe_value_$walprobe_name\"" || return 0
      eval "walprobe_value_$walprobe_name=\$walprobe_value walprobe_origin_$walprobe_name=\$walprobe_origin"
      eval "walprobe_detail_$walprobe_name=\$walprobe_detail"
      # A site's value must not outlive the site file in the cache; one that someone put there stays.
      test $walprobe_origin != preset || test -n "$walprobe_only_verdicts" ||
        grep -E "walprobe_cv_$walprobe_name='?$walprobe_value" "$cache_file" >/dev/null 2>&1 || walprobe_fn_uncache])
}

walprobe_fn_uncache ()
{
  AS_UNSET([walprobe_cv_$walprobe_name])
  AS_UNSET([walprobe_cv_basis_$walprobe_name])
}

# walprobe_fn_gather ONLY-VERDICTS [NEEDED-VERDICTS]
# The probe is built apart from confdefs.h and LIBS, which may break it in an ordinary host.
walprobe_fn_gather ()
{
  walprobe_fn_find_source
  walprobe_fn_write_script >conftest.walprobe.sh
  walprobe_fn_print_presets >conftest.walprobe.site
  if walprobe_fn_is_cross; then walprobe_text=yes; else walprobe_text=no; fi
  env walprobe_system=configure walprobe_header=conftest.walprobe.h walprobe_only=$[1] walprobe_needs="$[2]" \
    walprobe_options="`walprobe_fn_print_words`" walprobe_earlier="$walprobe_answers $walprobe_earlier" \
@each option@    walprobe_given_@variable@="$walprobe_with_@option_variable@" \
    walprobe_probe="$enable_wal_probe" walprobe_place="$with_wal_probe_dir" walprobe_epoch="$SOURCE_DATE_EPOCH" \
    walprobe_site= walprobe_config_site="`pwd`/conftest.walprobe.site" walprobe_top="$srcdir" \
    walprobe_cc="$CC" walprobe_cflags="$CFLAGS $CPPFLAGS" walprobe_ldflags="$LDFLAGS" \
    walprobe_cross=$walprobe_text walprobe_source="$walprobe_file" \
    $SHELL conftest.walprobe.sh >conftest.walprobe.out 2>&AS_MESSAGE_LOG_FD
  walprobe_status=$? walprobe_shown= walprobe_only_verdicts=$[]{1@%:@no}
  while IFS= read -r walprobe_line; do
    walprobe_fn_import "$walprobe_line"
  done <conftest.walprobe.out
  test $walprobe_status = 0 || AC_MSG_ERROR([walprobe: its script failed; see config.log])
  test $[1] = yes || walprobe_header_text=`cat conftest.walprobe.h`
  rm -f conftest.walprobe.*
}

walprobe_fn_show ()
{
  for walprobe_name
  do
    AS_CASE([$walprobe_name],
      [verdict_*], [AC_MSG_CHECKING([whether ${walprobe_name@%:@verdict_} is real])],
      [AC_MSG_CHECKING([which $walprobe_name to use])])
    eval "walprobe_text=\"\$walprobe_value_$walprobe_name (\$walprobe_origin_$walprobe_name\${walprobe_detail_$walprobe_name:+: }\$walprobe_detail_$walprobe_name)\""
    AC_MSG_RESULT([$walprobe_text])
  done
}

@each option@AS_CASE([$with_@option_variable@], [no], [walprobe_with_@option_variable@=], [walprobe_with_@option_variable@=$with_@option_variable@])
])
