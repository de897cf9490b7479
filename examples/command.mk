# Runs the installed walprobe, or takes the checked-in header: for any make, BSD's included.
WALPROBE = walprobe
WALPROBE_RUN = $(WALPROBE) --format=header --choices=sync --output=$@ $(WALPROBE_FLAGS)
walprobe_config.h:
	test -z "$$SOURCE_DATE_EPOCH" && $(WALPROBE_RUN) --expect=safe || \
	if test -n "$(WALPROBE_FLAGS)"; then $(WALPROBE_RUN) --no-probe; else cp $@.default $@; fi
