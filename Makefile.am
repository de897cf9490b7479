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
	lib/os/bsd.c lib/os/interceptor.c lib/os/io.c lib/os/linux.c lib/os/os.h \
	lib/os/platform.h lib/os/posix.c \
	lib/model/answers.c lib/model/evidence.h lib/model/latency.h lib/model/logs.h \
	lib/model/methods.c lib/model/methods.h \
	lib/model/names.c lib/model/names.h lib/model/options.c lib/model/record.h \
	lib/model/report.c lib/model/report.h lib/model/samples.c lib/model/samples.h \
	lib/model/settings.c lib/model/settings.h lib/model/workloads.h \
	lib/method/draft.c lib/method/method.h lib/method/prealloc.c lib/method/sync.c \
	lib/method/tree.c \
	lib/observe/how_fine_is_the_clock.c lib/observe/is_direct_honoured.c \
	lib/observe/observe.h lib/observe/what_did_the_disks_do.c \
	lib/observe/what_does_directory_sync_do.c lib/observe/what_does_prealloc_do.c \
	lib/observe/what_does_sync_do.c lib/observe/which_devices.c \
	lib/observe/which_disks_move.c lib/observe/which_filesystem.c lib/observe/workspace.c \
	lib/observe/workspace.h \
	lib/measure/commits.c lib/measure/measure.h lib/measure/plan.c \
	lib/measure/rounds.c lib/measure/segment.c \
	lib/measure/stopwatch.c lib/measure/trees.c \
	lib/decide/advice.c lib/decide/stalls.c \
	lib/decide/choices.c lib/decide/decide.c lib/decide/decide.h lib/decide/entries.c \
	lib/decide/expect.c lib/decide/flush.c lib/decide/race.c lib/decide/remarks.c \
	lib/decide/space_verdict.c lib/decide/sync_verdict.c lib/decide/system.c \
	lib/format/conf.c lib/format/configure.c lib/format/formats.c lib/format/formats.h \
	lib/format/header.c lib/format/header_text.h lib/format/json.c lib/format/log.c \
	lib/format/site.c lib/format/tap.c lib/format/terminal.c \
	lib/run/run.c lib/run/run.h lib/run/scratch.c \
	lib/api/context.c lib/api/methods.c

libwalprobe_la_SOURCES =
libwalprobe_la_LIBADD = libinternal.la
libwalprobe_la_LDFLAGS = -version-info 1:0:1 -no-undefined
EXTRA_libwalprobe_la_DEPENDENCIES = lib/api/walprobe.map
if HAVE_VERSION_SCRIPT
libwalprobe_la_LDFLAGS += -Wl,--version-script=$(srcdir)/lib/api/walprobe.map
else
libwalprobe_la_LDFLAGS += -export-symbols-regex '^walprobe_'
endif

# The command.

front_sources = \
	probes/front/arguments.c probes/front/cli.h probes/front/output.c \
	probes/front/run_command.c probes/front/status.c probes/front/supervise.c

if BUILD_COMMAND
bin_PROGRAMS = walprobe
noinst_LTLIBRARIES += libcommand.la
endif
walprobe_SOURCES = probes/command/main.c
walprobe_LDADD = libcommand.la libinternal.la
libcommand_la_LIBADD = $(JANSSON_LIBS)
libcommand_la_SOURCES = $(front_sources) \
	probes/command/compare.c probes/command/compare.h probes/command/compare_command.c \
	probes/command/compare_timings.c probes/command/comparison.c probes/command/comparison.h \
	probes/command/crossover.c probes/command/crossover.h probes/command/show_command.c \
	probes/command/learn.h probes/command/learn_calls.c probes/command/learn_command.c \
	probes/command/learn_files.c probes/command/learn_lines.c probes/command/learn_logs.c \
	probes/command/learn_words.c \
	probes/command/compare_latency.c probes/command/latency.h probes/command/latency_command.c \
	probes/command/latency_command.h probes/command/latency_json.c probes/command/latency_meter.c \
	probes/command/latency_svg.c probes/command/latency_tally.c probes/command/latency_text.c \
	probes/command/latency_timing.c probes/command/svg.c probes/command/svg.h \
	probes/command/stored.h probes/command/stored_json.c probes/command/stored_load.c \
	probes/command/stored_doubt.c \
	probes/command/stored_parse.c probes/command/sweep.h probes/command/sweep_axes.c \
	probes/command/sweep_command.c probes/command/sweep_command.h probes/command/sweep_svg.c \
	probes/command/sweep_text.c probes/command/sweep_timing.c

dist_man_MANS = doc/walprobe.1 doc/walprobe.3 doc/walprobize.1
dist_doc_DATA = doc/append-log.c doc/architecture.md doc/logs.md doc/stacks.md \
	doc/embedding.md doc/how-it-works.md doc/measurements.md \
	doc/packagers.md doc/power-cuts.md doc/report-format.md doc/sweep.svg doc/testers.md

include m4/local.mk
include m4/cmake/local.mk
include m4/meson/local.mk
include m4/postgresql/local.mk
include tests/local.mk
