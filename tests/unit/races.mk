# The unit tests of what is fast, and of what is made of that.

# These take made-up times in place of probes/samples.c.
made_up = tests/unit/probes/made_up.c tests/unit/probes/made_up.h
race_tests = tests/bin/choices tests/bin/entries tests/bin/fast tests/bin/figures
tests_bin_choices_SOURCES = tests/unit/probes/choices.c $(made_up)
tests_bin_entries_SOURCES = tests/unit/probes/entries.c $(made_up)
tests_bin_fast_SOURCES = tests/unit/probes/fast.c $(made_up)
tests_bin_figures_SOURCES = tests/unit/report/choices.c $(made_up)

race_tests += tests/bin/advice tests/bin/background tests/bin/commits \
	tests/bin/races tests/bin/reply tests/bin/samples
tests_bin_advice_SOURCES = tests/unit/format/advice.c $(model)
tests_bin_background_SOURCES = tests/unit/probes/background.c $(model)
tests_bin_commits_SOURCES = tests/unit/probes/commits.c $(model)
tests_bin_races_SOURCES = tests/unit/probes/races.c $(model)
tests_bin_reply_SOURCES = tests/unit/probes/reply.c probes/reply.c probes/site.c $(model)
tests_bin_samples_SOURCES = tests/unit/probes/samples.c $(model)
if BUILD_COMMAND
race_tests += tests/bin/stored
endif
tests_bin_stored_SOURCES = tests/unit/stored.c $(model)
tests_bin_stored_LDADD = libcommand.la $(LDADD)

modelled_tests += $(race_tests)

unit_tests += tests/bin/names tests/bin/options
tests_bin_names_SOURCES = tests/unit/probes/names.c
tests_bin_options_SOURCES = tests/unit/probes/options.c
