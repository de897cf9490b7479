#!/bin/sh
# The generator of the modules: a new row in lib/ reaches every build system with no edit under m4/.
# shellcheck disable=SC2086
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need autoconf
enter_work "$BUILD"
cp -R "$SRC/include" "$SRC/lib" "$SRC/probes" "$SRC/m4" . && chmod -R u+w .
templates='autoconf/walprobe.m4 meson/meson.build meson/meson_options.txt cmake/walprobe-config.cmake script/walprobe-header.sh'
generator='-f m4/rows.awk -f m4/generate.awk'

for awk in mawk 'busybox awk'; do
    can "$awk" "${awk% *}" || continue
    is "$awk makes the same modules" "$(for template in $templates; do
        $awk $generator "m4/$template.in" >made
        sed '$d' "$BUILD/${template#*/}" | cmp - made 2>&1
    done)" ""
done

# add_row FILE TABLE ROW: puts ROW first in that table.
add_row() {
    sed "s|$2_table\[[A-Z_]*\] = {\$|& $3,|" "$1" >edited && mv edited "$1"
}
add_row lib/model/methods.c method '{.choice = WALPROBE_CHOICE_SYNC, .name = "novel", /* {a, "b" */ .needs = WP_HAS_LINUX}'
add_row lib/model/methods.c check '[LATER] = {.name = "later"}'
add_row lib/model/workloads.c workload '{.name = "odd", .rounds = {1, 2, 3}, .nameable = true}, {.name = "hidden"}'
mkdir new
for template in $templates; do
    awk $generator "m4/$template.in" >"new/${template#*/}"
done
cp "$BUILD/walprobe-lean.c" new

(BUILD=$work/new && make_plain_host host)
run in_directory host ./configure --disable-wal-probe --with-wal-workload=odd
is "Autoconf has the new method and workload" "$status $(macro host SYNC_NOVEL) $(macro host DEFAULT_SYNC_METHOD)" "0 1 WALPROBE_SYNC_NOVEL"
has "and the new verdict" "$out" "whether later is real... unverified"
cp host/walprobe_config.h novel.h
run in_directory host ./configure --disable-wal-probe --with-wal-workload=hidden
has "but no workload that cannot be named" "$err" "invalid --with-wal-workload 'hidden'"
run in_directory host env CONFIG_SITE="$SRC/tests/fixtures/format-1.site" ./configure
is "a site file that lacks the new verdict still runs nothing" "$status $(grep -c 'the storage with walprobe' stdout)$err" "0 0"

if can Meson meson ninja; then
    run meson setup new/build new -Dwal-probe=disabled -Dwal-workload=odd
    check "Meson has them too" cmp novel.h new/build/walprobe_config.h
fi
if can CMake cmake; then
    printf '%s\n' 'cmake_minimum_required(VERSION 3.17)' 'project(host C)' 'include(walprobe-config.cmake)' \
        'walprobe_check()' >new/CMakeLists.txt
    run cmake -S new -B cmake -DWAL_PROBE=OFF -DWAL_WORKLOAD=odd
    check "CMake has them too" cmp novel.h cmake/walprobe_config.h
fi

# stops NAME PART: the generator fails, and says so.
stops() {
    run awk $generator template
    has "$1 stops the generator" "$status $err" "1 generate.awk: $2"
}
echo '@colour@' >template
stops "an unknown field" "there is no field @colour@"
add_row m4/options.def option "{.option = \"wal-x\", .word = \"effort\", .help = \"the log's\"}"
stops "text that would end a quotation" "a build system could not quote"
: >lib/model/workloads.c
stops "a table that has moved" "no file has the rows of workload_table"
finish
