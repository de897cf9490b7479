#!/bin/sh
# A packager's options, site files, caches, and reproducible and cross builds.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need autoconf "$walprobe" jq
enter_work "$BUILD"
make_plain_host host
mkdir other

configure() {
    run in_directory host ./configure "$@"
}
probe_runs() {
    grep -c 'the storage with walprobe' stdout
}
# changes_since FIXTURE DIR: how the header differs from a stored one, but for constants that it has gained.
changes_since() {
    diff "$SRC/tests/fixtures/$1" "$2/walprobe_config.h" | grep '^<\|^> #' | grep -v "^> $constant"
}
# stops NAME PART ARGUMENT...
stops() {
    stops_name=$1 stops_part=$2
    shift 2
    configure "$@"
    has "$stops_name stops configure" "$([ "$status" -eq 0 ] || echo "$err")" "$stops_part"
}

stops "a misspelt method" "valid values: fdatasync fsync open_datasync" --with-wal-sync-method=fdatasink
stops "two methods" "valid values: posix_fallocate write_zeros" --with-file-extend-method="posix_fallocate write_zeros"
stops "a misspelt workload" "valid values: commit" --with-wal-workload=huge
stops "a misspelt effort" "quick normal thorough" --with-wal-probe-effort=max
stops "a misspelt cache variable" "write_zeros posix_fallocate" walprobe_cv_prealloc_method=zeros
stops "a misspelt verdict" "real emulated fake" walprobe_cv_verdict_fsync=yes
stops "a method that the target lacks" "valid values: fdatasync fsync open_datasync open_sync" --with-wal-sync-method=fsync_writethrough
# shellcheck disable=SC2016
stops "a missing directory" 'no $(where)' --with-wal-probe-dir='no $(where)'
stops "a missing directory, unprobed," nowhere --with-wal-probe-dir=nowhere --disable-wal-probe

configure --with-wal-sync-method=open_sync walprobe_cv_sync_method=fsync walprobe_cv_tree_sync_method=syncfs --disable-wal-probe
is "an option beats a cache variable, which beats the default" "$(sed -n 's/^checking which .* to use... //p' stdout)" \
    "open_sync (pinned: by --with-wal-sync-method)
write_zeros (default: --disable-wal-probe was given)
posix_fallocate (default: --disable-wal-probe was given)
syncfs (preset: from walprobe_cv_tree_sync_method)"

configure --disable-wal-probe --without-wal-sync-method WALPROBE_CV_SYNC_METHOD=fsync walprobe_cv_sync_metod=fsync
is "--without pins nothing, and a misspelt variable is named" \
    "$status $(macro host DEFAULT_SYNC_METHOD) $(grep -c 'does not know' stderr)" "0 WALPROBE_SYNC_FDATASYNC 2"
configure --host="$(uname -m)-poky-linux"
has "--host alone measures nothing" "$out" "fdatasync (default: cross-compiling)"

stops "a required measurement in a cross build" "required, but cross-compiling" --enable-wal-probe=required --host="$(uname -m)-poky-linux"
printf '%s\n' walprobe_cv_basis_sync_method=123:fsync walprobe_cv_sync_method=fsync >host/old.cache
configure --cache-file=old.cache --disable-wal-probe
is "what an older release cached is no preset" "$err$(macro host DEFAULT_SYNC_METHOD)" WALPROBE_SYNC_FDATASYNC

configure --disable-wal-probe CPPFLAGS=-DF_FULLFSYNC=51
is "a target with F_FULLFSYNC gets it by default" "$(macro host DEFAULT_SYNC_METHOD)" WALPROBE_SYNC_FSYNC_WRITETHROUGH
# The linker renames the call, so that nothing defines it.
configure --disable-wal-probe LDFLAGS=-Wl,--wrap=posix_fallocate
is "a target without posix_fallocate loses that alone" "$(macro host DEFAULT_SYNC_METHOD) $(macro host DEFAULT_EXTEND_METHOD)" \
    "WALPROBE_SYNC_FDATASYNC WALPROBE_EXTEND_WRITE_ZEROS"

configure --disable-wal-probe
cp host/walprobe_config.h unmeasured.h
# reproduces NAME DIR [WRAPPER]...
reproduces() {
    reproduces_name=$1 reproduces_dir=$2
    shift 2
    run in_directory "$reproduces_dir" env SOURCE_DATE_EPOCH=1 "$@" ./configure
    is "SOURCE_DATE_EPOCH, $reproduces_name: nothing runs, and the header is the same" \
        "$status $(probe_runs)$(cmp unmeasured.h "$reproduces_dir/walprobe_config.h")" "0 0"
}
reproduces plain host
run in_directory host ./config.status --recheck
is "nor does --recheck run it later" "$status $(probe_runs)" "0 0"
cp -R host "another path"
reproduces "another path" "another path"
can eatmydata eatmydata && reproduces eatmydata host eatmydata
can fakeroot fakeroot && reproduces fakeroot host fakeroot
can "another locale" localedef && make_comma_locale && reproduces "another locale" host LC_ALL="$comma_locale"
for ask in --enable-wal-probe --with-wal-probe-dir=../other; do
    run in_directory host env SOURCE_DATE_EPOCH=1 ./configure $ask --with-wal-probe-effort=quick
    is "SOURCE_DATE_EPOCH gives way to $ask" "$(probe_runs)" 1
done

cross=aarch64-linux-gnu
if can "a cross build" $cross-gcc qemu-aarch64; then
    configure --host=$cross --enable-wal-probe
    is "a cross build runs nothing, and the header is the same" "$status $(probe_runs)$(cmp unmeasured.h host/walprobe_config.h)" "0 0"
    # As binfmt_misc would, this compiler makes programs that run here through an emulator.
    cat >emulating-cc <<END
#!/bin/sh
$cross-gcc -static "\$@" || exit
for program in conftest a.out; do
    if [ -f \$program ] && [ "\$(head -c 2 \$program)" != '#!' ]; then
        mv \$program "$work/foreign"
        printf '#!/bin/sh\\nexec qemu-aarch64 "$work/foreign" "\$@"\\n' >\$program
        chmod +x \$program
    fi
done
END
    chmod +x emulating-cc
    configure --host=$cross CC="$work/emulating-cc"
    has "an emulator fools Autoconf" "$out" "cross compiling... no"
    is "but not walprobe" "$status $(probe_runs)$(cmp unmeasured.h host/walprobe_config.h)" "0 0"
fi

printf 'walprobe_cv_%s\n' sync_method=fsync prealloc_method=sparse extend_method=write_zeros \
    verdict_open_datasync=emulated verdict_posix_fallocate=real fast_posix_fallocate=yes >by-hand.site
run in_directory host env CONFIG_SITE="$work/by-hand.site" ./configure
is "a site file with every answer runs nothing" "$(probe_runs) $(macro host O_DSYNC_VERDICT) $(macro host HAVE_FAST_POSIX_FALLOCATE)" \
    "0 WALPROBE_VERDICT_EMULATED 1"
run in_directory host env CONFIG_SITE="$work/by-hand.site" ./configure --cache-file=site.cache
is "its values stay out of the cache" "$(grep -c walprobe_cv host/site.cache)" 0
cp by-hand.site host/site.cache
configure --cache-file=site.cache
is "but values put there by hand stay in it" "$(grep -c '^walprobe_cv' host/site.cache)" 6
run in_directory host env CONFIG_SITE="$work/by-hand.site" ./configure
cp host/walprobe_config.h preset.h
in_directory host sh -c './config.status --recheck && ./config.status --recheck && ./config.status' >/dev/null
check "--recheck keeps answers that came from the environment" cmp preset.h host/walprobe_config.h

run in_directory host env CONFIG_SITE="$SRC/tests/fixtures/format-1.site" ./configure
is "a stored site file gives the stored header" "$err$(probe_runs)$(changes_since format-1.h host)" 0
make_plain_host logged 'WALPROBE_CHECK([log=postgresql]) WALPROBE_HEADER'
run in_directory logged env CONFIG_SITE="$SRC/tests/fixtures/format-1-0.2.0.site" ./configure
is "so does that of 0.2.0" "$err$(changes_since format-1-0.2.0.h logged)" ""
run in_directory host env CONFIG_SITE="$SRC/tests/fixtures/format-1.site" ./configure --with-wal-workload=bulk
has "and a warning if the settings differ" "$err" "workload=any, but this build has bulk"

out=$("$walprobe" --no-timing --format=json)
if [ "$(verdicts fdatasync open_datasync posix_fallocate | sed 's|/[a-z_]*||g')" != "real real real" ]; then
    skip "measured answers" "the build directory's storage is not real"
    finish
    exit
fi

set -- --no-timing --sync-method=open_datasync
"$walprobe" "$@" --format=site >server.site
"$walprobe" "$@" --format=header >server.h
for build in --disable-option-checking --host=$cross; do
    [ "$build" != --host=$cross ] || can "a site file in a cross build" $cross-gcc || continue
    run in_directory host env CONFIG_SITE="$work/server.site" ./configure "$build"
    is "measure there, build here: $build" "$status $(probe_runs)$(cmp server.h host/walprobe_config.h)" "0 0"
done

configure -C --with-wal-sync-method=open_sync
has "with one method pinned, the rest are measured with it" "$(cat host/config.log)" "--sync-method=open_sync"
# Pinned, since a race on a busy machine may end undecided, and that is not cached.
set -- -C --with-wal-sync-method=fsync --with-wal-prealloc-method=write_zeros --with-file-extend-method=write_zeros
configure "$@"
configure "$@"
has "-C reuses measured answers" "$(probe_runs)$(grep ' fsync is' stdout)" "0checking whether fsync is real... real (measured: cached)"
configure "$@" --disable-wal-probe
is "--disable-wal-probe holds against the cache" "$(macro host O_DSYNC_VERDICT)" WALPROBE_VERDICT_UNVERIFIED
run in_directory host env SOURCE_DATE_EPOCH=1 ./configure "$@"
is "and so does SOURCE_DATE_EPOCH" "$(macro host O_DSYNC_VERDICT)" WALPROBE_VERDICT_UNVERIFIED
configure "$@" --with-wal-probe-dir=../other
is "but not for another directory" "$(probe_runs) $(grep -c 'measured: cached' stdout)" "1 0"
configure "$@" --with-wal-probe-dir=../other --with-wal-workload=bulk
is "or another workload" "$(probe_runs) $(grep -c 'measured: cached' stdout)" "1 0"
finish
