#!/bin/sh
# Runs a unit test. cmocka 1.1.5 prints a skipped test as "not ok", which Automake takes for a failure.
output=$("$@")
status=$?
printf '%s\n' "$output" | sed 's/^not \(ok [0-9]* # SKIP\)/\1/'
exit $status
