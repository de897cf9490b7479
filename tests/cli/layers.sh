#!/bin/sh
# The shape of the tree, as doc/architecture.md draws it.
. "$SRC/tests/tap.sh"

is "lib/ has no loose file" "$(find "$SRC/lib" -maxdepth 1 -name '*.[ch]')" ""
finish
