#!/bin/sh
# Where walprobize puts its files, and what it leaves alone.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
enter_work "$BUILD"
install_walprobe

# copies_to NAME CONFIGURE.AC FILES [OPTION]...
copies_to() {
    name=$1 wanted=$3
    rm -rf "a host" && mkdir "a host" && printf '%b' "$2" >"a host/configure.ac"
    shift 3
    run walprobize "$@" "a host"
    is "$name" "$status $(cd "a host" && find . -name 'walprobe*' -type f | sort | tr '\n' ' ')" "0 $wanted "
}

copies_to "no directories declared" 'AC_INIT\n' "./m4/walprobe.m4 ./walprobe-probe.c"
has "it says what to add" "$out" "m4_include([m4/walprobe.m4])
    WALPROBE_CHECK"
copies_to "the macro is there already" 'WALPROBE_CHECK\n' "./m4/walprobe.m4 ./walprobe-probe.c"
is "it still asks for the include" "$(grep '^ ' stdout)" "    m4_include([m4/walprobe.m4])"
echo 'm4_include([m4/walprobe.m4])' >"a host/aclocal.m4"
is "and for nothing once that is there" "$(walprobize "a host" | grep -v 'is current$')" ""
copies_to "unquoted, as in PostgreSQL" 'AC_CONFIG_AUX_DIR(config)\n' "./config/walprobe-probe.c ./config/walprobe.m4"
copies_to "comments, CRLF and a list on two lines" \
    'AC_CONFIG_MACRO_DIRS(\r\n [ a/b c ])\r\nAC_CONFIG_AUX_DIR([aux]) dnl AC_CONFIG_AUX_DIR([x])\r\n# AC_CONFIG_MACRO_DIR([y])\r\n' \
    "./a/b/walprobe.m4 ./aux/walprobe-probe.c"
copies_to "directories as options" 'AC_CONFIG_AUX_DIR([aux])\n' "./m/walprobe.m4 ./x/walprobe-probe.c" --macro-dir m --aux-dir=x
has "another aux directory needs source=" "$out" "WALPROBE_CHECK([source=x/walprobe-probe.c])"
copies_to "the CMake module" '' "./cmake/walprobe/walprobe-config.cmake ./cmake/walprobe/walprobe-header.sh ./cmake/walprobe/walprobe-probe.c" --cmake

copies_to "a fresh copy" 'AC_CONFIG_MACRO_DIR([m4])\n' "./m4/walprobe.m4 ./walprobe-probe.c"
check "passes --check" walprobize --check "a host"
echo '# a later release' >>"$prefix/share/walprobe/walprobe.m4"
run walprobize --check "a host"
is "--check reports a stale copy" "$status $out" "1 a host/m4/walprobe.m4 is stale
a host/walprobe-probe.c is current"
echo '/* mine */' >>"a host/walprobe-probe.c"
run walprobize "a host"
has "an edited copy stops it" "$status $err" "1 walprobize: 'a host/walprobe-probe.c' was edited"
is "before anything is replaced" "$(walprobize --check "a host" | sed 's/.* //' | tr '\n' ' ')" "stale edited "
cp "$prefix/share/walprobe/walprobe-probe.c" "a host"
check "a stale copy is replaced unasked" walprobize "a host"
echo '/* mine */' >>"a host/walprobe-probe.c"
walprobize --force "a host" >/dev/null
check "and an edited one with --force" walprobize --check "a host"

copies_to "the module for make, and the library's header" '' \
    "./walprobe/walprobe-header.sh ./walprobe/walprobe-probe.c ./walprobe/walprobe.h ./walprobe/walprobe.mk" --make --library
has "it says what to add to the Makefile" "$out" "include walprobe/walprobe.mk"

mkdir all
walprobize --meson --cmake --make --library all >/dev/null
for file in meson.build walprobe-config.cmake walprobe.mk stamped-walprobe.h; do
    echo >>"$prefix/share/walprobe/$file"
done
is "with no option, it finds the copies for every build system" "$(walprobize --check all | grep -c 'is stale$')" 6
walprobize all >/dev/null
check "and renews them" walprobize --check --meson --cmake --make --library all
echo "project('mine')" >"a host/meson.build"
walprobize --force --aux-dir=. "a host" >/dev/null
is "a host's own meson.build is not taken for a copy" "$(cat "a host/meson.build")" "project('mine')"

# in_parent NAME PARENT'S-CONFIGURE.AC PARENT'S-FILE CONFIGURE.AC PROBES
in_parent() {
    rm -rf parent && mkdir -p parent/aux parent/sub
    echo "$2" >parent/configure.ac
    echo 'AC_CONFIG_AUX_DIR([../aux])' >parent/common.m4
    cp "$prefix/share/walprobe/walprobe-probe.c" "parent/$3"
    printf 'AC_INIT([sub], [1])\n%s\n' "$4" >parent/sub/configure.ac
    run walprobize parent/sub
    is "$1" "$status $(cd parent && find . -name walprobe-probe.c)" "0 $5"
}

in_parent "a project that needs no aux file keeps to itself" '' install-sh '' ./sub/walprobe-probe.c
in_parent "an aux directory declared in the parent's file" '' other 'm4_include([../common.m4])' ./aux/walprobe-probe.c
in_parent "the probe in the parent's aux directory is shared" 'AC_CONFIG_AUX_DIR([aux])' aux/walprobe-probe.c '' ./aux/walprobe-probe.c
has "with source=" "$out" "WALPROBE_CHECK([source=../aux/walprobe-probe.c])"
in_parent "the parent's install-sh shows the aux directory" '' install-sh \
    'AC_PROG_INSTALL m4_include([m4/walprobe.m4]) WALPROBE_FUNC_O_DSYNC AC_OUTPUT' ./walprobe-probe.c
if can "and configure runs the probe from there" autoconf; then
    # Without other aux files, configure has no aux directory and must search by itself.
    sed 's/AC_PROG_INSTALL//' parent/sub/configure.ac >edited && mv edited parent/sub/configure.ac
    has "and configure runs the probe from there" "$(cd parent/sub && autoconf && ./configure 2>&1)" "with walprobe... done"
fi

mkdir empty
refuses "no configure.ac" "no configure.ac in 'empty'" walprobize empty
refuses "no directory" "'nowhere'" walprobize nowhere
refuses "an unknown option" "'--all'" walprobize --all
# shellcheck disable=SC2016
echo 'AC_CONFIG_AUX_DIR([$(touch pwned)])' >empty/configure.ac
refuses "a directory that only the shell knows" "give --aux-dir" walprobize empty
finish
