# aclocal does not see the inputs of the generator, so without --force it would stay out of date.
ACLOCAL_AMFLAGS = -I m4 --force
AM_CPPFLAGS = -I$(srcdir)/include $(JANSSON_CFLAGS)
AM_CFLAGS = -std=c99 -Wall -Wextra

EXTRA_DIST = LICENSE README.md bootstrap lib/api/walprobe.map
DISTCLEANFILES = include/walprobe_config.h

# The library. The programs and the tests link with its uninstalled twin, which hides nothing.

include_HEADERS = include/walprobe.h
pkgconfig_DATA = lib/api/walprobe.pc
lib_LTLIBRARIES = libwalprobe.la
noinst_LTLIBRARIES = libinternal.la

core_sources = \
	probes/background.c probes/base.h probes/baseline.c probes/caches.c probes/choices.c \
	probes/choices.def probes/commits.c probes/counters.c probes/direct.c probes/disks.c \
	probes/entries.c probes/evidence.c probes/fast.c probes/imitation.c probes/logs.def \
	probes/methods.c probes/methods.def probes/mounts.c probes/names.c probes/numbers.c \
	probes/options.c probes/real.c probes/reasons.c probes/reasons.h \
	probes/run.c probes/run.h probes/samples.c probes/scratch.c probes/search.c probes/segment.c \
	probes/settings.c probes/settings.h probes/space.c probes/steps.c probes/storage.h \
	probes/system.c probes/system.h probes/text.c
libinternal_la_SOURCES = \
	$(core_sources) lib/api/context.c lib/api/methods.c lib/format/advice.c lib/format/conf.c \
	lib/format/configure.c lib/format/engines.c lib/format/engines.h lib/format/formats.h \
	lib/format/header.c lib/format/header_rows.c lib/format/header_rows.h lib/format/json.c \
	lib/format/log.c lib/format/origin.c lib/format/safety.c lib/format/shown.c lib/format/site.c \
	lib/format/summary.c lib/format/tables.c lib/format/tap.c lib/format/whole.c lib/format/whole.h \
	lib/method/calls.c lib/method/calls.h lib/method/draft.c lib/method/method.h \
	lib/method/prealloc.c lib/method/tree.c lib/method/whole_filesystem.c lib/model/answers.c \
	lib/model/expect.c lib/model/expect.h lib/model/latency.h lib/model/names.c lib/model/names.h \
	lib/model/report.c lib/model/report.h lib/model/whole_report.c lib/model/whole_report.h \
	lib/report/causes.c lib/report/cgroups.c lib/report/choices.c lib/report/devices.c \
	lib/report/figures.c lib/report/record.h lib/report/remarks.c lib/report/report.c \
	lib/report/timings.c lib/report/watcher.c lib/util/base.h lib/util/escape.c lib/util/escape.h \
	lib/util/quantity.h lib/util/random.c lib/util/random.h lib/util/stats.c lib/util/stats.h \
	lib/util/text.c lib/util/text.h

libwalprobe_la_SOURCES =
libwalprobe_la_LIBADD = libinternal.la
libwalprobe_la_LDFLAGS = -version-info 2:0:2 -no-undefined
EXTRA_libwalprobe_la_DEPENDENCIES = lib/api/walprobe.map
if HAVE_VERSION_SCRIPT
libwalprobe_la_LDFLAGS += -Wl,--version-script=$(srcdir)/lib/api/walprobe.map
else
libwalprobe_la_LDFLAGS += -export-symbols-regex '^walprobe_'
endif

# The command.

front_sources = \
	probes/watchdog.c src/front/probing_options.c src/front/engine_names.c \
	src/front/arguments.c src/front/cli.h src/front/fail.c src/front/find_log.c \
	src/front/find_log.h src/front/find_sqlite.c src/front/find_sqlite.h \
	src/front/found_log.c src/front/found_log.h src/front/follow.c src/front/guess.c src/front/help.c \
	src/front/host.c src/front/output.c \
	src/front/run_command.c src/front/status.c src/front/supervise.c \
	src/front/supervise.h

if BUILD_COMMAND
bin_PROGRAMS = walprobe
noinst_LTLIBRARIES += libcommand.la
endif
walprobe_SOURCES = src/main.c
walprobe_LDADD = libcommand.la libinternal.la
libcommand_la_LIBADD = $(JANSSON_LIBS) $(URING_LIBS) -lpthread
libcommand_la_SOURCES = $(front_sources) \
	src/chart/axes.c src/chart/chart.h src/chart/frame.c \
	src/compare/command.c src/compare/command.h \
	src/compare/compare.c src/compare/compare.h \
	src/compare/commits.c src/compare/conditions.c src/compare/costs.c src/compare/figures.h \
	src/compare/crash_tests.c src/compare/crash_tests.h \
	src/compare/pair.c src/compare/pair.h src/compare/quickest.c src/compare/tails.c \
	src/compare/findings.c src/compare/findings.h \
	src/compare/sides.c src/compare/sides.h \
	src/compare/timings.c src/compare/writers.c \
	src/cut/check_command.c src/cut/command.h src/cut/cut.h \
	src/cut/ending.c src/cut/ending.h src/cut/examine.c src/cut/layout.c \
	src/cut/outcome.c src/cut/place.c src/cut/place.h src/cut/plan.c src/cut/volume.c \
	src/cut/calls.c src/cut/calls.h src/cut/control.c src/cut/control.h src/cut/queue.c \
	src/cut/queue.h src/cut/sequence.c src/cut/space.c src/cut/space.h \
	src/cut/two_syncs.c src/cut/two_syncs.h \
	src/crash/command.c src/crash/command.h src/crash/crash.h \
	src/cut/receipts.c src/cut/write.c src/cut/write_command.c \
	src/cut/writers.c src/latency/side_writers.c \
	src/latency/clients.c src/latency/clients.h \
	src/latency/command.c src/latency/command.h \
	src/latency/conditions.h src/latency/direct_path.c src/latency/processors.c \
	src/latency/groups.c src/latency/json.c \
	src/latency/judgement.c src/latency/latency.h \
	src/latency/meter.c src/latency/second_file.c src/latency/segment.c \
	src/latency/svg.c src/latency/tally.c \
	src/latency/text.c src/latency/threads.c \
	src/latency/timing.c src/learn/batch.c src/learn/calls.c src/learn/command.c \
	src/learn/cycle.c src/learn/doubts.c src/learn/flags.c src/learn/files.c src/learn/files.h \
	src/learn/late_syncs.c src/learn/late_syncs.h \
	src/learn/doubts.h src/learn/learn.h src/learn/lines.c src/learn/logs.c src/learn/refusals.c \
	src/learn/commits.c src/learn/names.c src/learn/risks.c src/learn/sources.c src/learn/space.c \
	src/learn/descriptors.c src/learn/words.c \
	src/probing.h src/reports.h src/stored/batch.c \
	src/stored/batch.h src/stored/command.c src/stored/doubt.c \
	src/stored/json.c src/stored/load.c src/stored/parse.c \
	src/stored/stored.h src/sweep/clients.c src/sweep/command.c \
	src/sweep/command.h src/sweep/crossover.c src/sweep/svg.c \
	src/sweep/sweep.h src/sweep/text.c src/sweep/timing.c

# crash-test, and the disks that it shares with the lab.
if ON_LINUX
noinst_LTLIBRARIES += libdisk.la
libcommand_la_LIBADD += libdisk.la
libcommand_la_SOURCES += src/crash/btrfs.c src/crash/catalogue.c src/crash/commits.c src/crash/cuts.c \
	src/crash/disks.c src/crash/images.c src/crash/keep.c src/crash/rig.h src/crash/supervise.c \
	src/crash/writers.c
endif
libdisk_la_SOURCES = src/disk/cache.c src/disk/cache.h src/disk/disk.h src/disk/fuse.c src/disk/image.c \
	src/disk/loop.c src/disk/nbd.c src/disk/recording.c src/disk/recording.h
libdisk_la_LIBADD = $(FUSE_LIBS) -lpthread
if HAVE_FUSE
AM_CPPFLAGS += -DWITH_FUSE $(FUSE_CFLAGS)
endif
if HAVE_URING
AM_CPPFLAGS += -DWITH_LIBURING $(URING_CFLAGS)
endif

dist_man_MANS = doc/walprobe.1 doc/walprobe-guest.1 doc/walprobe.3 doc/walprobize.1
dist_doc_DATA = doc/developers.md doc/embedding.md doc/kernels.md doc/measurements.md doc/packagers.md doc/power-cuts.md \
	doc/report-format.md doc/sweep.svg doc/using.md doc/verdicts.md
exampledir = $(docdir)/examples
dist_example_DATA = examples/append-log.c examples/dqlite.sh examples/gdbm.sh examples/leveldb.sh examples/lmdb.sh \
	examples/command.mk examples/command.cmake examples/command.meson \
	examples/postgresql.sh examples/postgresql-autoconf.sh examples/postgresql-meson.sh

include m4/local.mk
include src/guest/local.mk
include tests/local.mk
