#!/bin/sh
# Data flows one way: observe, check, time, decide, report. Each part of lib/ may include only what is listed here.
. "$SRC/tests/tap.sh"

# includes_only PART PATTERN
includes_only() {
    headers=$(sed -n 's|^#include "\.\./\(.*/.*\)\.h"|\1|p' "$SRC/lib/$1"/*.[ch]) || headers=unreadable
    is "lib/$1 includes only its due" "$(echo "$headers" | grep -Evx "$2")" ""
}

includes_only os ''
includes_only method 'os/os'
includes_only check 'method/method'
# A heat asks the sign test whether it may stop, but never sees the policy.
includes_only timing 'method/method|check/check|decide/race|decide/stats'
# report/report is the data that every stage fills in.
includes_only decide 'method/table|report/report'
includes_only report 'decide/compare|decide/crossover|decide/expect'

is "deciding and reporting make no system call" \
    "$(grep -lE 'os->|session|<(unistd|time)\.h>' "$SRC"/lib/decide/*.[ch] "$SRC"/lib/report/*.[ch])" ""
finish
