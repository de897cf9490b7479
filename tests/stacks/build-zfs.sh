#!/bin/sh
# build-zfs.sh RELEASE: builds OpenZFS from Debian's contrib for one Debian kernel, unless the cache has
# it, and prints the directory that holds its modules and tools. Nothing is installed or loaded.
set -u
# shellcheck source=tests/stacks/debian.sh
. "$(dirname "$0")/debian.sh"
release=${1:?usage: build-zfs.sh RELEASE}

# Debian 12's own ZFS, 2.1, builds for no kernel after 6.2.
case $release in
6.1.*) suite=bookworm libraries='libzfs4linux libzpool5linux' ;;
*) suite=bookworm-backports libraries='libzfs6linux libzpool6linux' ;;
esac

# An apt configuration that knows contrib alone, so that the machine's sources stay as they are.
index_contrib() {
    mkdir -p "$1/lists/partial" "$1/empty"
    # shellcheck disable=SC2016
    archive=$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' 'Origin: Debian' | head -n 1)
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $suite contrib" >"$1/sources.list"
    cat >"$1/apt.conf" <<END
Dir::Etc::SourceList "$1/sources.list";
Dir::Etc::SourceParts "$1/empty";
Dir::State::Lists "$1/lists";
Dir::State::Status "/dev/null";
Dir::Cache "$1";
END
    apt-get -qq -c "$1/apt.conf" -o APT::Sandbox::User="$(id -un)" update
}

# The headers expect to be installed, so their paths are pointed at where they are. Without vmlinux,
# the kernel's makefiles add no type information to a module, and so need no pahole.
unpack_headers() {
    # shellcheck disable=SC2046
    unpack "linux-headers-$release" $(apt-cache depends "linux-headers-$release" |
        awk '$1 == "Depends:" && $2 ~ /^linux-(headers|kbuild)-/ { print $2 }') &&
        rm -f "usr/src/linux-headers-$release/vmlinux" &&
        sed -i "s| /usr/src/| $PWD/usr/src/|" "usr/src/linux-headers-$release/Makefile"
}

# Little optimisation and no debugging data: the guest hardly works ZFS, and the build is long.
compile() {
    sources=$PWD/usr/src
    cd "$sources"/zfs-* &&
        KCFLAGS=-g0 ./configure --quiet --with-config=kernel --with-linux-obj="$sources/linux-headers-$release" \
            --with-linux="$(echo "$sources"/linux-headers-*-common)" &&
        make -s -j"$(nproc)" -C module KCFLAGS='-O1 -g0'
}

build() {
    mkdir build modules && index_contrib "$PWD/build/apt" || return
    # shellcheck disable=SC2086
    unpack -c build/apt/apt.conf zfsutils-linux libnvpair3linux libuutil3linux $libraries &&
        (cd build && unpack -c apt/apt.conf zfs-dkms && unpack_headers && compile) &&
        find build/usr/src/zfs-*/module -name '*.ko' -exec cp {} modules \; && rm -rf build
}

open_cache && cached "$CACHE/zfs/$release" build && echo "$CACHE/zfs/$release"
