ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir)/include $(JANSSON_CFLAGS)
AM_CFLAGS = -std=c99 -Wall -Wextra

EXTRA_DIST = LICENSE README.md bootstrap lib/api/walprobe.map
DISTCLEANFILES = include/walprobe_config.h

# The library. The programs and the tests link with its uninstalled twin, which hides nothing.

include_HEADERS = include/walprobe.h
pkgconfig_DATA = lib/api/walprobe.pc
lib_LTLIBRARIES = libwalprobe.la
noinst_LTLIBRARIES = libinternal.la

libinternal_la_SOURCES = \
	lib/util/base.h lib/util/errors.c lib/util/errors.h lib/util/escape.c lib/util/escape.h \
	lib/util/features.h lib/util/quantity.c lib/util/quantity.h lib/util/random.c \
	lib/util/random.h lib/util/stats.c lib/util/stats.h lib/util/text.c lib/util/text.h \
	lib/os/any_storage.c lib/os/bsd/calls.c lib/os/interceptor.c lib/os/io.c \
	lib/os/linux/calls.c lib/os/linux/counters.c lib/os/linux/devices.c lib/os/linux/limits.c \
	lib/os/linux/linux.h lib/os/linux/mounts.c lib/os/linux/tables.c lib/os/os.h \
	lib/os/platform.h lib/os/posix.c lib/os/storage.h lib/model/answers.c lib/model/complete.c \
	lib/model/evidence.h lib/model/latency.h lib/model/logs.c lib/model/logs.h \
	lib/model/methods.c lib/model/methods.h lib/model/names.c lib/model/names.h \
	lib/model/options.c lib/model/reasons.h lib/model/record.h lib/model/report.c \
	lib/model/report.h lib/model/samples.c lib/model/samples.h lib/model/settings.c \
	lib/model/settings.h lib/model/whole_report.c lib/model/whole_report.h lib/model/workloads.c \
	lib/model/workloads.h lib/method/draft.c lib/method/method.h lib/method/prealloc.c \
	lib/method/sync.c lib/method/tree.c lib/observe/how_fine_is_the_clock.c \
	lib/observe/is_direct_honoured.c lib/observe/observe.h lib/observe/what_did_the_disks_do.c \
	lib/observe/what_does_directory_sync_do.c lib/observe/what_does_prealloc_do.c \
	lib/observe/what_does_sync_do.c lib/observe/which_disks_move.c \
	lib/observe/which_filesystem.c lib/observe/whose_work_is_it.c lib/observe/workspace.c \
	lib/observe/workspace.h lib/measure/background.c lib/measure/commits.c lib/measure/measure.h \
	lib/measure/plan.c lib/measure/rounds.c lib/measure/segment.c lib/measure/stopwatch.c \
	lib/measure/trees.c lib/decide/attempt.c lib/decide/choices.c lib/decide/combinations.c \
	lib/decide/decide.c lib/decide/decide.h lib/decide/entries.c lib/decide/expect.c \
	lib/decide/expect.h lib/decide/flush.c lib/decide/race.c lib/decide/ratios.c \
	lib/decide/remarks.c lib/decide/space_verdict.c lib/decide/stalls.c \
	lib/decide/sync_verdict.c lib/decide/system.c lib/decide/whose_work.c lib/format/advice.c \
	lib/format/conf.c lib/format/configure.c lib/format/engines.c lib/format/engines.h \
	lib/format/evidence.c lib/format/explain.c lib/format/formats.h lib/format/header.c \
	lib/format/header_rows.c lib/format/header_rows.h lib/format/json.c lib/format/log.c \
	lib/format/origin.c lib/format/shown.c lib/format/site.c lib/format/summary.c \
	lib/format/tables.c lib/format/tap.c lib/format/whole.c lib/format/whole.h \
	lib/format/words.c lib/run/place.c lib/run/run.c lib/run/run.h lib/run/scratch.c \
	lib/api/context.c lib/api/methods.c

libwalprobe_la_SOURCES =
libwalprobe_la_LIBADD = libinternal.la
libwalprobe_la_LDFLAGS = -version-info 1:1:1 -no-undefined
EXTRA_libwalprobe_la_DEPENDENCIES = lib/api/walprobe.map
if HAVE_VERSION_SCRIPT
libwalprobe_la_LDFLAGS += -Wl,--version-script=$(srcdir)/lib/api/walprobe.map
else
libwalprobe_la_LDFLAGS += -export-symbols-regex '^walprobe_'
endif

# The command.

front_sources = \
	probes/front/arguments.c probes/front/cli.h probes/front/fail.c probes/front/output.c \
	probes/front/run_command.c probes/front/status.c probes/front/supervise.c \
	probes/front/supervise.h

if BUILD_COMMAND
bin_PROGRAMS = walprobe
noinst_LTLIBRARIES += libcommand.la
endif
walprobe_SOURCES = probes/command/main.c
walprobe_LDADD = libcommand.la libinternal.la
libcommand_la_LIBADD = $(JANSSON_LIBS) -lpthread
libcommand_la_SOURCES = $(front_sources) \
	probes/command/chart/axes.c probes/command/chart/chart.h probes/command/chart/frame.c \
	probes/command/compare/command.c probes/command/compare/command.h \
	probes/command/compare/compare.c probes/command/compare/compare.h \
	probes/command/compare/costs.c probes/command/compare/figures.h \
	probes/command/compare/findings.c probes/command/compare/findings.h \
	probes/command/compare/sides.c probes/command/compare/sides.h \
	probes/command/compare/timings.c probes/command/compare/writers.c \
	probes/command/cut/check_command.c probes/command/cut/command.h probes/command/cut/cut.h \
	probes/command/cut/device.c probes/command/cut/examine.c probes/command/cut/layout.c \
	probes/command/cut/receipts.c probes/command/cut/write.c probes/command/cut/write_command.c \
	probes/command/cut/writers.c probes/command/latency/side_writers.c \
	probes/command/latency/clients.c probes/command/latency/clients.h \
	probes/command/latency/command.c probes/command/latency/command.h \
	probes/command/latency/groups.c probes/command/latency/json.c \
	probes/command/latency/judgement.c probes/command/latency/latency.h \
	probes/command/latency/meter.c probes/command/latency/svg.c probes/command/latency/tally.c \
	probes/command/latency/text.c probes/command/latency/threads.c \
	probes/command/latency/timing.c probes/command/learn/calls.c probes/command/learn/command.c \
	probes/command/learn/doubts.c probes/command/learn/files.c probes/command/learn/files.h \
	probes/command/learn/learn.h probes/command/learn/lines.c probes/command/learn/logs.c \
	probes/command/learn/names.c probes/command/learn/sources.c probes/command/learn/words.c \
	probes/command/probing.h probes/command/reports.h probes/command/stored/batch.c \
	probes/command/stored/batch.h probes/command/stored/command.c probes/command/stored/doubt.c \
	probes/command/stored/json.c probes/command/stored/load.c probes/command/stored/parse.c \
	probes/command/stored/stored.h probes/command/sweep/clients.c probes/command/sweep/command.c \
	probes/command/sweep/command.h probes/command/sweep/crossover.c probes/command/sweep/svg.c \
	probes/command/sweep/sweep.h probes/command/sweep/text.c probes/command/sweep/timing.c

dist_man_MANS = doc/walprobe.1 doc/walprobe.3 doc/walprobize.1
dist_doc_DATA = doc/developers.md doc/embedding.md doc/measurements.md doc/packagers.md doc/power-cuts.md \
	doc/report-format.md doc/sweep.svg doc/using.md doc/verdicts.md
exampledir = $(docdir)/examples
dist_example_DATA = examples/append-log.c examples/dqlite.sh examples/leveldb.sh examples/lmdb.sh \
	examples/postgresql.sh examples/postgresql-autoconf.sh examples/postgresql-meson.sh

include m4/local.mk
include tests/local.mk
