# shellcheck shell=sh
# shellcheck disable=SC2154
# Making and reading host projects. Sourced after tap.sh, which sets $work.

# A pattern for the header's line that defines a method's constant.
# shellcheck disable=SC2034
constant='#define WALPROBE_\(SYNC\|PREALLOC\|EXTEND\|TREE_SYNC\|WRITE\)_[A-Z_]* [1-9]$'

# make_plain_host DIR [MACROS]: a configure script that needs nothing but Autoconf.
make_plain_host() {
    mkdir -p "$1"
    cp "$BUILD/walprobe.m4" "$1"
    cp "$BUILD/walprobe-lean.c" "$1/walprobe-probe.c"
    cat >"$1/configure.ac" <<END
AC_INIT([host], [1])
m4_include([walprobe.m4])
AC_CONFIG_HEADERS([config.h])
${2:-WALPROBE_CHECK
WALPROBE_HEADER}
AC_OUTPUT
END
    (cd "$1" && autoconf -f -Wall -Werror && autoheader -f)
}

# macro DIR NAME: the value of WALPROBE_NAME in the host's standalone header.
macro() {
    sed -n "s/^#define WALPROBE_$2 //p" "$1/walprobe_config.h"
}

# Installs walprobe under ./stage, and puts its programs first in PATH. Sets $prefix.
install_walprobe() {
    "$MAKE" -C "$BUILD" install DESTDIR="$work/stage" >install.log 2>&1 || {
        echo "Bail out! make install failed: $(tail -n 3 install.log)"
        exit 1
    }
    prefix=$(dirname "$(dirname "$(find "$work/stage" -name walprobize -type f)")")
    PATH=$prefix/bin:$PATH
}

# Makes a release tarball in $work. Sets $tarball, and $release to the name of its directory.
make_tarball() {
    release=walprobe-$("$BUILD/walprobize" --version | sed 's/.* //')
    tarball=$work/$release.tar.gz
    mkdir -p "$work/dist"
    if ! "$MAKE" -C "$BUILD" distdir distdir="$work/dist/$release" >"$work/dist.log" 2>&1; then
        echo "Bail out! make distdir failed: $(tail -n 3 "$work/dist.log")"
        exit 1
    fi
    tar -C "$work/dist" -cf - "$release" | gzip -1 >"$tarball"
}

# Makes the locale $comma_locale, whose decimal point is a comma, under $LOCPATH.
make_comma_locale() {
    comma_locale=de_DE.ISO-8859-1
    LOCPATH=$work/locales
    export LOCPATH
    mkdir -p "$LOCPATH" && localedef -i de_DE -f ISO-8859-1 "$LOCPATH/$comma_locale" 2>/dev/null
}

# can NAME PROGRAM...: true if they are all there; otherwise skips the test NAME.
can() {
    can_name=$1
    shift
    for needed; do
        command -v "$needed" >/dev/null || {
            skip "$can_name" "needs $needed"
            return 1
        }
    done
}
