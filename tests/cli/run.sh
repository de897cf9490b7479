#!/bin/sh
# walprobe run, as far as it does not depend on the storage under the build directory.
. "$SRC/tests/tap.sh"
need "$walprobe" jq
enter_work "$BUILD"
mkdir dir

run "$walprobe" --help
has "--help lists the options" "$status $out" "--block-size=SIZE"
is "--help fits 80 columns" "$(awk 'length > 80' stdout)" ""
run "$walprobe" --version
is "--version agrees with configure and the macros" "$out" \
    "walprobe $(sed -n 's/^VERSION = //p' "$BUILD/Makefile")"
has "the macros have that version" "$(cat "$BUILD/walprobe.m4")" "[_WALPROBE_VERSION], [${out#* }]"

refuses "an unknown option" "'--fast'" "$walprobe" --fast
is "help is --help" "$("$walprobe" help)" "$("$walprobe" --help)"
is "a command's help has its options, and no others" "$("$walprobe" help compare | grep -c -e --threshold -e --clients -e --block-size)" 1
is "by either way of asking" "$("$walprobe" compare --help)" "$("$walprobe" help compare)"
refuses "help on a mistyped command" "did you mean 'sweep'?" "$walprobe" help swepe
refuses "a mistyped command" "did you mean 'cut-write'?" "$walprobe" cutwrite dir
refuses "half of one" "did you mean 'cut-check'?" "$walprobe" check dir
mkdir check
check "but not a directory of that name" "$walprobe" check --no-timing
refuses "a mistyped option" "did you mean --clients?" "$walprobe" --cleints=8
refuses "an option with underscores" "did you mean --sync-method?" "$walprobe" --sync_method=fsync
jq '.probed = false | .verdicts[] += {value: "unverified", reason: "could not be tested: Permission denied"}' \
    "$SRC/tests/fixtures/format-1.json" >denied.json
has "a denied directory has its cure" "$("$walprobe" show denied.json)" "Run it as a user who may write there"
refuses "a short option" "'-x'" "$walprobe" -x
refuses "a missing value" "--seed needs a value" "$walprobe" --seed
refuses "a wrong format" "'yaml'" "$walprobe" --format=yaml
refuses "a wrong workload" "commit, mixed, bulk" "$walprobe" --workload create
refuses "a wrong size" "'8kk'" "$walprobe" --block-size=8kk
refuses "a block below the limit" "512 to 1GiB" "$walprobe" --block-size=256
refuses "a segment above the limit" "512 to 1GiB" "$walprobe" --segment-size=2GiB
refuses "a segment that is no multiple" "multiple of --block-size" "$walprobe" --block-size=24k
refuses "a wrong time" "'0'" "$walprobe" --max-time=0
refuses "a missing directory" "'no\\x0awhere'" "$walprobe" "no
where"
refuses "a file for a directory" "Not a directory" "$walprobe" "$walprobe"
refuses "two directories" "unexpected 'dir'" "$walprobe" . dir

run "$walprobe" run dir --format json --block-size=16kB --segment-size 1MiB --max-time=5000ms
is "the JSON has every verdict and choice" "$status $(json '[.format, (.verdicts, .choices | length)] | @csv')" "0 1,8,4"
is "suffixes are understood" "$(json '.settings | [.block_size, .segment_size] | @csv')" "16384,1048576"
is "every answer has a reason" "$(json '[.verdicts[], .choices[] | .reason | length > 0] | all')" true
run "$walprobe" dir
is "the text fits 80 columns, with no colour or progress" "$status$err$(awk 'length > 80 || /\033/' stdout)" 0
check "nothing is left in the directory" is_empty dir

"$walprobe" dir --no-timing --sync-method=open_sync --format=header >made.h
for order in 'made.h walprobe.h' 'walprobe.h made.h' made.h; do
    {
        for header in $order; do echo "#include \"$header\""; done
        echo '#if WALPROBE_DEFAULT_SYNC_METHOD == WALPROBE_SYNC_OPEN_SYNC && WALPROBE_SYNC_OPEN_SYNC == 4'
        echo 'char name[] = WALPROBE_DEFAULT_SYNC_METHOD_NAME;'
        echo '#else'
        echo '#error wrong'
        echo '#endif'
    } >use.c
    check "the header compiles as: $order" cc -std=c99 -pedantic -Werror -I"$SRC/include" -c use.c
done
is "every macro has a comment" "$(awk '/#(define|undef)/ && last !~ /^\/\* [A-Z]/; { last = $0 }' made.h)" ""

if command -v script >/dev/null && script -qec true /dev/null >/dev/null 2>&1; then
    export walprobe
    # shellcheck disable=SC2016
    on_terminal() { env TERM=xterm "$@" script -qec '"$walprobe" dir --no-timing' /dev/null </dev/null; }
    has "a terminal gets colour" "$(on_terminal | sed 's/\[1;3/[3/')" "$(printf '\033[3')"
    has "a terminal gets progress" "$(on_terminal)" "$(printf '\r\033[K')"
    is "NO_COLOR is honoured" "$(on_terminal NO_COLOR=1 | grep -c "$(printf '\033')\[[0-9;]*m")" 0
else
    skip "colour and progress" "needs util-linux's script"
fi
finish
