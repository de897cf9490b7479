#!/bin/sh
# The generator of the modules: a new row in probes/ reaches every build system with no edit under m4/.
# shellcheck disable=SC2086
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need autoconf
enter_work "$BUILD"
cp -R "$SRC/include" "$SRC/probes" "$SRC/m4" . && chmod -R u+w .
templates='autoconf/walprobe.m4 meson/meson.build meson/meson_options.txt cmake/walprobe-config.cmake script/walprobe-header.sh'
generator='-f m4/generate.awk'

for awk in mawk gawk 'busybox awk'; do
    can "$awk" "${awk% *}" || continue
    is "$awk makes the same modules" "$(for template in $templates; do
        $awk $generator "m4/$template.in" >made
        case $template in meson/*) built=$template ;; *) built=${template#*/} ;; esac
        sed '$d' "$BUILD/$built" | cmp - made 2>&1
    done)" ""
    mkdir "${awk% *}.bin"
    printf '#!/bin/sh\nexec %s "$@"\n' "$awk" >"${awk% *}.bin/awk" && chmod +x "${awk% *}.bin/awk"
    run env PATH="$work/${awk% *}.bin:$PATH" walprobe_system=make walprobe_header=walprobe_config.h walprobe_probe=no \
        walprobe_options='log=postgresql prealloc-methods=sparse' sh "$BUILD/walprobe-header.sh"
    is "and runs the script" "$status$err $(macro . DEFAULT_PREALLOC_METHOD)" "0 WALPROBE_PREALLOC_SPARSE"
done

echo 'WP_METHOD(SYNC, NOVEL, "novel", WP_HAS_LINUX, WP_PREFERRED)' >>probes/methods.def
echo 'WP_LOG("odd", ANY, "prealloc-methods=sparse,none")' >>probes/logs.def
mkdir new
for template in $templates; do
    awk $generator "m4/$template.in" >"new/${template#*/}"
done
cp "$BUILD/walprobe-lean.c" new

(BUILD=$work/new && make_plain_host host 'WALPROBE_CHECK([log=odd]) WALPROBE_HEADER')
run in_directory host ./configure --disable-wal-probe
is "Autoconf has the new method and log" \
    "$status $(macro host SYNC_NOVEL) $(macro host DEFAULT_SYNC_METHOD) $(macro host DEFAULT_PREALLOC_METHOD)" \
    "0 6 WALPROBE_SYNC_NOVEL WALPROBE_PREALLOC_SPARSE"
has "and the new verdict" "$out" "whether novel is real... unverified"
cp host/walprobe_config.h novel.h
(BUILD=$work/new && make_plain_host host)
run in_directory host env CONFIG_SITE="$SRC/tests/fixtures/format-1.site" ./configure
is "a site file that lacks the new verdict still runs nothing" "$status $(grep -c 'the storage with walprobe' stdout)" "0 0"

if can Meson meson ninja; then
    run meson setup new/build new -Dwal-probe=disabled -Doptions=log=odd
    check "Meson has them too" cmp novel.h new/build/walprobe_config.h
fi
if can CMake cmake; then
    printf '%s\n' 'cmake_minimum_required(VERSION 3.17)' 'project(host C)' 'include(walprobe-config.cmake)' \
        'walprobe_check(OPTIONS log=odd)' >new/CMakeLists.txt
    run cmake -S new -B cmake -DWAL_PROBE=OFF
    check "CMake has them too" cmp novel.h cmake/walprobe_config.h
fi

# stops NAME PART: the generator fails, and says so.
stops() {
    run awk $generator template
    has "$1 stops the generator" "$status $err" "1 generate.awk: $2"
}
echo '@colour@' >template
stops "an unknown field" "there is no field @colour@"
echo "WP_CHECK(\"two" >>m4/options.def
stops "a row that goes on in the next line" "a row must be on one line"
cp "$SRC/m4/options.def" m4
echo "WP_VERDICT(\"the log's\")" >>m4/options.def
stops "text that would end a quotation" "a build system could not quote"
finish
