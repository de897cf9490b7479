## ------------------ ##
## Running the probe. ##
## ------------------ ##

AC_DEFUN([_WALPROBE_FUNCTIONS_PROBE],
[# Sets walprobe_why, which is empty if the probe should run to find one of NAMES.
walprobe_fn_why_not_run ()
{
  walprobe_why='no measurement was needed'
  for walprobe_each
  do
    walprobe_fn_load "$walprobe_each"
    test -n "$walprobe_value" || walprobe_why=
  done
  if test "x$enable_wal_probe" = xno; then
    walprobe_why='--disable-wal-probe was given'
  elif test "x$cross_compiling" = xyes || walprobe_fn_is_foreign; then
    walprobe_why='cross-compiling'
  elif test -n "$enable_wal_probe$with_wal_probe_dir"; then
    :
  elif test -n "$SOURCE_DATE_EPOCH"; then
    walprobe_why='SOURCE_DATE_EPOCH is set'
  elif test "x$walprobe_host_opt_in" = xyes; then
    walprobe_why='--enable-wal-probe was not given'
  fi
}

# With --host alone, Autoconf takes a build for native if an emulator runs its programs.
walprobe_fn_is_foreign ()
{
  test -n "$host_alias" && test -z "$build_alias" || return 1
  walprobe_text=`uname -m 2>/dev/null`
  AS_CASE([$host_alias:$walprobe_text],
    ["$walprobe_text"-*:* | x86_64-*:amd64 | aarch64-*:arm64 | powerpc64le-*:ppc64le], [return 1])
}

walprobe_fn_check_dir ()
{
  test -d "${with_wal_probe_dir:-.}" ||
    AC_MSG_ERROR([--with-wal-probe-dir: '$walprobe_place' is not an existing directory])
}

# Sets walprobe_arguments for CHOICE: a pin if it is settled, and its methods
# and default if they are not the probe's own.
walprobe_fn_choice_arguments ()
{
  walprobe_fn_load $[1]
  walprobe_fn_load_choice $[1]
  walprobe_arguments=
  walprobe_fn_is_open || walprobe_arguments=--$walprobe_flag=$walprobe_value
  walprobe_fn_is_among ${walprobe_flag}s "$walprobe_words" || return 0
  eval "walprobe_usable=\$walprobe_usable_$[1] walprobe_method=\$walprobe_host_default_$[1]"
  eval "walprobe_text=\$walprobe_logged_$[1]s:\$walprobe_narrowed_$[1]"
  test "x$walprobe_text" != xyes: || walprobe_usable=
  test -n "$walprobe_usable$walprobe_method" || return 0
  test -z "$walprobe_usable" ||
    walprobe_arguments="$walprobe_arguments --${walprobe_flag}s=`echo $walprobe_usable | tr ' ' ,`"
  walprobe_fn_is_among default-$walprobe_flag "$walprobe_words" || return 0
  walprobe_fn_find_default $[1]
  walprobe_arguments="$walprobe_arguments --default-$walprobe_flag=$walprobe_found"
}

# Runs the program just linked, with the arguments given and those for the words.
walprobe_fn_run ()
{
  test -z "$walprobe_refused" || AC_MSG_ERROR([walprobe cannot measure: $walprobe_refused])
  walprobe_trouble="was not run: $walprobe_unmeasurable"
  test -z "$walprobe_unmeasurable" || return 0
  set x --format=configure ${walprobe_host_log:+"--log=$walprobe_host_log"} "$[@]"
  for walprobe_each in $walprobe_words; do
    walprobe_fn_load_word $walprobe_each
    eval "walprobe_text=\$walprobe_host_$walprobe_variable walprobe_logged=\$walprobe_logged_$walprobe_variable"
    AS_CASE([$walprobe_logged:$walprobe_use:$walprobe_kind], [yes:* | :module:* | *:log | *:method | *:methods], [],
      [set "$[@]" ${walprobe_text:+"--$walprobe_each=$walprobe_text"}])
  done
  shift
  printf '%s\n' "walprobe: running with $[*]" >&AS_MESSAGE_LOG_FD
  ./conftest$ac_exeext "$[@]" -- "${with_wal_probe_dir:-.}" >conftest.out 2>conftest.msg
  walprobe_status=$?
  walprobe_trouble=
  grep '^end$' conftest.out >/dev/null ||
    walprobe_trouble="failed with status $walprobe_status `sed -n 1p conftest.msg`"
}

# walprobe_fn_take NAMES < OUTPUT
walprobe_fn_take ()
{
  while IFS= read -r walprobe_line; do
    walprobe_text=${walprobe_line@%:@* }
    AS_CASE([$walprobe_line],
      [log\ *], [printf 'walprobe: %s\n' "$walprobe_text" >&AS_MESSAGE_LOG_FD],
      [warning\ *], [test "x$walprobe_text" = "x$walprobe_warned" ||
           AC_MSG_WARN([walprobe: $walprobe_text (See --with-wal-probe-dir.)])
         walprobe_warned=$walprobe_text],
      [departs\ *],
        [walprobe_fn_load "${walprobe_text%% *}"
         walprobe_storage=${walprobe_text@%:@* }
         test -n "$with_wal_probe_dir" || walprobe_departures="$walprobe_departures $walprobe_value"],
      [answer\ *],
        [read -r walprobe_each walprobe_new walprobe_how walprobe_text <<walprobe_end
$walprobe_text
walprobe_end
         walprobe_fn_is_among "$walprobe_each" "$[1]" || continue
         walprobe_fn_load "$walprobe_each"
         walprobe_fn_is_open || continue
         walprobe_fn_is_among "$walprobe_new" "$walprobe_valid" || continue
         walprobe_fn_uncache
         walprobe_fn_answer "$walprobe_each" "$walprobe_new" "$walprobe_how" "$walprobe_text"
         test "x$walprobe_how" != xmeasured ||
           eval "walprobe_cv_$walprobe_each=\$walprobe_new walprobe_cv_basis_$walprobe_each=\$walprobe_key:\$walprobe_new"])
  done
}

# Sets walprobe_file to the probe's source in the host's tree, or else to the first place searched.
walprobe_fn_find_source ()
{
  AS_CASE([$walprobe_host_source], [/*], [walprobe_file=$walprobe_host_source; return],
    [?*], [walprobe_file=$srcdir/$walprobe_host_source; return])
  walprobe_rest=${ac_aux_dir:-$walprobe_aux_dirs}$PATH_SEPARATOR walprobe_file=
  while test -n "$walprobe_rest" && test ! -f "$walprobe_file"; do
    walprobe_text=${walprobe_rest%%"$PATH_SEPARATOR"*} walprobe_rest=${walprobe_rest@%:@*"$PATH_SEPARATOR"}
    walprobe_text=${walprobe_text:-$srcdir}
    walprobe_text=${walprobe_text%/}/walprobe-probe.c
    if test -z "$walprobe_file" || test -f "$walprobe_text"; then walprobe_file=$walprobe_text; fi
  done
}

# Sets walprobe_file to a copy of the installed source, or fails if that is missing or too old.
walprobe_fn_copy_installed ()
{
  walprobe_text=`(walprobize --version) 2>/dev/null` || return 1
  AS_VERSION_COMPARE([${walprobe_text@%:@* }], [@version@], [return 1])
  walprobe_file=conftest.walprobe/walprobe-probe.c
  walprobize --force --cmake --aux-dir=conftest.walprobe >&AS_MESSAGE_LOG_FD 2>&1
}

# Compiles walprobe_file in the first dialect that works, and runs it with the arguments given.
walprobe_fn_compile_and_run ()
{
  walprobe_plain_CPPFLAGS=$CPPFLAGS walprobe_trouble='did not compile; see config.log'
  for walprobe_dialect in \
@each dialect@    '@flags@' \
    ; do
    test "x$GCC" = xyes || test -z "$walprobe_dialect" || continue
    CPPFLAGS="$walprobe_plain_CPPFLAGS $walprobe_dialect"
    AS_CASE([$walprobe_file],
      [*\"* | *\\* | *"$as_nl"*], [cat "$walprobe_file"],
      [printf '@%:@include "%s"\n' "$walprobe_file"]) >conftest.c
    if walprobe_fn_link walprobe_fn_run "$[@]"; then break; fi
  done
  CPPFLAGS=$walprobe_plain_CPPFLAGS
}

# walprobe_fn_probe NAMES [PROBE-OPTION]
walprobe_fn_probe ()
{
  if test "x$walprobe_host_installed" != xyes; then
    walprobe_fn_find_source
  elif ! walprobe_fn_copy_installed; then
    AC_MSG_NOTICE([walprobe @version@ or later is not installed, so the defaults are kept])
    walprobe_why='nothing was measured'
    return
  fi
  walprobe_all_arguments=$[2]
  for walprobe_each in $walprobe_made; do
    walprobe_fn_is_among $walprobe_each "$[1]" || continue
    walprobe_fn_choice_arguments $walprobe_each
    walprobe_all_arguments="$walprobe_all_arguments $walprobe_arguments"
  done
  AC_MSG_CHECKING([the storage with walprobe])
  if test ! -f "$walprobe_file"; then
    walprobe_trouble="is missing: there is no $walprobe_file"
  elif tr -d '\015' <"$walprobe_file" | grep -x '@%:@define WALPROBE_PROTOCOL @protocol@' >/dev/null; then
    walprobe_fn_compile_and_run $walprobe_all_arguments
  else
    walprobe_trouble="does not speak protocol @protocol@ as walprobe.m4 does; run walprobize"
  fi
  if test -z "$walprobe_trouble"; then
    AC_MSG_RESULT([done])
    walprobe_fn_take "$[1]" <conftest.out
  else
    AC_MSG_RESULT([failed])
    walprobe_fn_check_dir
    AC_MSG_WARN([walprobe: nothing was measured, so the defaults are kept: the probe $walprobe_trouble])
    walprobe_why='the probe did not run'
  fi
  rm -rf conftest.out conftest.msg conftest.walprobe
}
])
