# shellcheck shell=sh
# Sourced: unpacks Debian packages into $CACHE, for use in a guest. Nothing is installed.

CACHE=${CACHE:-/var/tmp/walprobe-stacks}
PATH=$PATH:/usr/sbin:/sbin

# Programs are run from the cache, and anyone could have made a directory in /var/tmp.
open_cache() {
    mkdir -p "$CACHE" && CACHE=$(cd "$CACHE" && pwd -P) || return
    [ "$(stat -c %u "$CACHE")" = "$(id -u)" ] && return
    echo "$CACHE belongs to another user; name another directory in CACHE" >&2
    return 1
}

# cached DIR COMMAND...: unless DIR is there, has COMMAND fill it. DIR appears whole or not at all.
cached() (
    finished=$1
    shift
    [ ! -d "$finished" ] || exit 0
    mkdir -p "${finished%/*}" && exec 9>"$finished.lock" && flock 9 || exit
    [ ! -d "$finished" ] || exit 0
    rm -rf "$finished.part" && mkdir "$finished.part" && cd "$finished.part" && ("$@") >&2 &&
        mv "$finished.part" "$finished"
)

# unpack APT-ARGUMENT...: the packages named, into the current directory.
unpack() {
    apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@" || return
    for deb in ./*.deb; do
        dpkg-deb -x "$deb" . && rm "$deb" || return
    done
}

# kernel_release PACKAGE: "6.1.0-40-amd64", for that kernel's package or for one that depends on it.
kernel_release() {
    { apt-cache depends "$1" | sed -n 's/^ *Depends: linux-image-//p' && echo "${1#linux-image-}"; } | head -n 1
}

unpack_kernel() {
    unpack "linux-image-$1" && { [ -d lib ] || ln -s usr/lib lib; } && depmod -b . "$1"
}

# fetch_kernel PACKAGE: prints the path of its image, whose modules are in ../lib/modules.
fetch_kernel() {
    set -- "$(kernel_release "$1")"
    cached "$CACHE/kernels/$1" unpack_kernel "$1" && echo "$CACHE/kernels/$1/boot/vmlinuz-$1"
}
