#!/bin/sh
# The release tarball as it is, with CMake's FetchContent and as a Meson wrap; and the licences of what hosts carry.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
enter_work "$BUILD"
make_tarball

if can FetchContent cmake; then
    mkdir cmake
    cat >cmake/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.17)
project(host NONE)
include(FetchContent)
FetchContent_Declare(walprobe URL "$tarball")
FetchContent_MakeAvailable(walprobe)
walprobe_check(OPTIONS choices=sync sync-method=open_sync)
END
    run cmake -S cmake -B cmake/build
    is "FetchContent gives walprobe_check" "$status $(macro cmake/build DEFAULT_SYNC_METHOD)" "0 WALPROBE_SYNC_OPEN_SYNC"
    check "which runs the probe" grep -x 'probe done' cmake/build/walprobe_config.h.log
fi

if can "a Meson wrap" meson ninja sha256sum; then
    mkdir -p meson/subprojects/packagecache
    cp "$tarball" meson/subprojects/packagecache
    cat >meson/subprojects/walprobe.wrap <<END
[wrap-file]
directory = $release
source_filename = $release.tar.gz
source_url = file://$tarball
source_hash = $(sha256sum <"$tarball" | cut -d ' ' -f 1)
END
    printf '%s\n' "project('host')" "subproject('walprobe').get_variable('walprobe_config_dep')" >meson/meson.build
    run meson setup meson/build meson -Dwalprobe:wal-sync-method=open_sync -Dwalprobe:options=choices=sync
    here=meson/build/subprojects/$release
    is "a wrap gives the dependency" "$status $(macro "$here" DEFAULT_SYNC_METHOD)" "0 WALPROBE_SYNC_OPEN_SYNC"
    check "and runs the probe" grep -x 'probe done' "$here/walprobe_config.h.log"
fi

mkdir host
"$BUILD/walprobize" --meson --cmake --make --library host >/dev/null
"$BUILD/walprobize" --macro-dir=m4 --aux-dir=aux host >/dev/null
"$BUILD/walprobize" --macro-dir=m4 --command host >/dev/null
for pattern in 'Copyright (c) .* The walprobe authors' 'SPDX-License-Identifier: MIT|MIT License'; do
    is "every carried file has: $pattern" "$(find host -type f -exec grep -LE "$(echo "$pattern" | sed 's/[()]/./g')" {} +)" ""
done
check "walprobe.m4 has at most 1,000 lines" test "$(wc -l <host/m4/walprobe.m4)" -le 1000
check "walprobe-command.m4 has at most 120" test "$(wc -l <host/m4/walprobe-command.m4)" -le 120
finish
