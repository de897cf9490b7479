#!/bin/sh
# A flush waits for what other files left in a drive's cache, and a FUA write does not. So under load,
# open_datasync with direct writes must win where FUA is as quick as a flush, and never where it is three
# times slower. engines.sh holds that against real engines.
#
#   RUNS  of walprobe under load, on each drive (3)
. "$SRC/tests/bench/bench.sh"
. "$SRC/tests/hosts/host.sh"
need autoconf mkfs.xfs
. "$SRC/tests/drive/machine.sh"

make_plain_host host 'WALPROBE_CHECK([log=postgresql background=14M]) WALPROBE_HEADER'

# chooses NAME FUA_US CHOICE-UNDER-LOAD
chooses() {
    in_guest ". \"\$SRC/tests/drive/guest/load.sh\"; try_drive $1 $2"
    is "$1 FUA: direct writes are real on XFS, whose pages are large" "$(said "$1 direct")" real
    is "$1 FUA, idle: the default stays" "$(said "$1 idle")" "fdatasync buffered"
    is "$1 FUA, under load: every run chooses $3" "$(said "$1 loaded" | sort -u)" "$3"
}

chooses quick 8000 "open_datasync direct"
is "so does a host's configure" "$(said header)" "open_datasync direct"
chooses slow 24000 "fdatasync buffered"
finish
