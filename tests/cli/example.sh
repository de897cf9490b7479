#!/bin/sh
# examples/append-log.c.
. "$SRC/tests/tap.sh"
enter_work "$BUILD"
mkdir data

run "$tools/append-log" init data
has "init probes and makes the log" "$status $(ls data) $out" "0 log made the log with "
"$tools/append-log" add data one && "$tools/append-log" add data "and two"
run "$tools/append-log" init data
has "a second init is refused" "$status $err" "File exists"
is "the records are there" "$("$tools/append-log" list data)" "one
and two"
finish
