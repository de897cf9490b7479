# ---- Running the script, and importing its answers ----

# A value may name a shell variable: alone, or in braces before a unit. Any other stays text.
AC_DEFUN([_WALPROBE_ECHO_WORD],
[    printf '%s\n' m4_bmatch([$1],
  [^[-a-z]*=\$\([A-Za-z_0-9]+\|{[A-Za-z_0-9]+}[A-Za-z]*\)$], [["$1"]],
  ['m4_bpatsubst([[$1]], ['], ['\\''])'])
])

AC_DEFUN([_WALPROBE_FUNCTIONS],
[walprobe_fn_write_inputs () {
  cat >$walprobe_dir/script <<\_WALPROBE_END
m4_defn([_WALPROBE_SCRIPT])_WALPROBE_END
  { :
m4_map_args_w(m4_defn([_WALPROBE_WORDS]), [_WALPROBE_ECHO_WORD(], [)])dnl
  } >$walprobe_dir/words
  set | grep -iE '^(walprobe_(cv|site|default)_|with_(wal|file|tree)_)' |
    grep -vE "^(walprobe_cv_record=|with_.*='?no'?\$)" >$walprobe_dir/presets
}

# With --host alone, Autoconf takes a build for native if its programs run here. We do so only if
# that names the system of this machine's own compiler.
walprobe_fn_is_cross () {
  test "x$cross_compiling" != xyes || return 0
  test -n "$host_alias" && test -z "$build_alias" || return 1
  test `{ echo "$host_alias"; cc -dumpmachine 2>/dev/null || echo; } |
    sed 's/-pc-/-/; s/-unknown-/-/' | uniq | wc -l` != 1
}

# walprobe_fn_import TAG TEXT
walprobe_fn_import () {
  walprobe_name=$[]{2%% *} walprobe_text=$[]{2@%:@* }
  AS_CASE([$[1]],
    [error], [AC_MSG_ERROR([walprobe: $[2]])],
    [warning], [AC_MSG_WARN([walprobe: $[2]])],
    [note], [AC_MSG_NOTICE([walprobe: $[2]])],
    [log], [printf 'walprobe: %s\n' "$[2]" >&AS_MESSAGE_LOG_FD],
    [probe], [AC_MSG_CHECKING([the storage with walprobe])
      AC_MSG_RESULT([$[2]])],
    [answer], [AS_VAR_SET([walprobe_$walprobe_name], [$walprobe_text])],
    [show], [AS_CASE([$walprobe_name],
        [verdict_*], [AC_MSG_CHECKING([whether ${walprobe_name@%:@verdict_} is real])],
        [AC_MSG_CHECKING([which $walprobe_name to use])])
      AC_MSG_RESULT([$walprobe_text])],
    [record], [walprobe_record=$[2]],
    [cache], [walprobe_cv_record=$[2]])
}

# walprobe_fn_run WISH
# The probe is built apart from confdefs.h and LIBS, which may break it in an ordinary host.
walprobe_fn_run () {
  walprobe_dir=conftest.walprobe walprobe_record= walprobe_cross=no
  AS_MKDIR_P([$walprobe_dir])
  walprobe_fn_write_inputs
  walprobe_fn_is_cross && walprobe_cross=yes
  if test "x$no_create$no_recursion" = xyesyes && test -f config.status; then
    walprobe_record=`sed -n "s/^walprobe_record='\\(.*\\)'\$/\\1/p" config.status`
  fi
  # Autoconf 2.70 leaves ac_aux_dir unset if nothing else needs it.
  walprobe_path="m4_ifset([_AC_AUX_DIR_CANDIDATES], [m4_defn([_AC_AUX_DIR_CANDIDATES])],
    [$srcdir$PATH_SEPARATOR$srcdir/..$PATH_SEPARATOR$srcdir/../..])"
  _AS_PATH_WALK([${ac_aux_dir:-$walprobe_path}], [test -f "$as_dir/walprobe-probe.c" && break])
  env walprobe_system=configure walprobe_scratch=$walprobe_dir walprobe_wish=$[1] \
    walprobe_place="$with_wal_probe_dir" walprobe_cross=$walprobe_cross \
    walprobe_epoch="$SOURCE_DATE_EPOCH" walprobe_cc="$CC $CFLAGS $CPPFLAGS $LDFLAGS" \
    walprobe_source="${as_dir%/}/walprobe-probe.c" walprobe_top="$srcdir" \
    walprobe_record="$walprobe_record" walprobe_cache="$walprobe_cv_record" \
    walprobe_needs="m4_ifdef([_WALPROBE_NEEDS], [_WALPROBE_NEEDS])" \
    walprobe_chooses=m4_ifdef([_WALPROBE_CHOOSES], [yes], [no]) \
    ${AWK:-awk} -f $walprobe_dir/script >$walprobe_dir/said 2>&AS_MESSAGE_LOG_FD
  while read -r walprobe_tag walprobe_text; do
    walprobe_fn_import "$walprobe_tag" "$walprobe_text"
  done <$walprobe_dir/said
  walprobe_header=`cat $walprobe_dir/header` || AC_MSG_ERROR([walprobe failed; see config.log])
  # A site's value must not outlive the site file in the cache; one that someone put there stays.
  for walprobe_name in `sed -n 's/^\(walprobe_cv_@<:@a-z_@:>@*\)=.*/\1/p' $walprobe_dir/presets`; do
    grep "$walprobe_name=" "$cache_file" >/dev/null 2>&1 || AS_UNSET([$walprobe_name])
  done
@each choice@  WALPROBE_@stem@_METHOD=${walprobe_@name@%% *}
  rm -rf $walprobe_dir
}

# walprobe_fn_define PATTERN: defines those of the header's macros. The first call runs the script.
walprobe_fn_define () {
  test -n "$walprobe_header" || walprobe_fn_run "${enable_wal_probe:-auto}"
  printf '%s\n' "$walprobe_header" | grep '^@%:@define .* ' | grep -E "$[1]" >>confdefs.h
}])
