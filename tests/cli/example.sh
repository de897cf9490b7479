#!/bin/sh
# examples/append-log.c.
. "$SRC/tests/tap.sh"
enter_work "$BUILD"
mkdir data

run "$tools/append-log" init data
has "init probes and makes the log" "$status $(ls data) $out" "0 log made the log with "
is "each commit is acknowledged" "$("$tools/append-log" add data one && "$tools/append-log" add data "and two")" "one
and two"
run "$tools/append-log" init data
has "a second init is refused" "$status $err" "File exists"
is "the records are there" "$("$tools/append-log" list data)" "one
and two"
# shellcheck disable=SC2046
is "so is that of each thread" "$("$tools/append-log" add data $(seq 20) | sort -n)" "$(seq 20)"
is "and none takes another's place" "$("$tools/append-log" list data | sed 1,2d | sort -n)" "$(seq 20)"
finish
