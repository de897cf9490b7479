# Runs the installed walprobe, or takes the checked-in header: for any make, BSD's included.
WALPROBE ?= walprobe
WALPROBE_RUN = $(WALPROBE) --format=header --choices=sync --output=$@.new $(WALPROBE_FLAGS)
WALPROBE_ASKED = $(WALPROBE) $(WALPROBE_FLAGS) $(CROSS_COMPILE) $${SOURCE_DATE_EPOCH:+reproducible}
walprobe_config.h: walprobe_config.h.default walprobe.flags
	set -- $^ $>; test -z "$$SOURCE_DATE_EPOCH$(CROSS_COMPILE)" && $(WALPROBE_RUN) --expect=safe || { \
	  echo "$@: not measured, so it has the pins and the defaults"; \
	  if test -n "$(WALPROBE_FLAGS)"; then $(WALPROBE_RUN) --no-probe; else cp "$$1" $@.new; fi; }
	mv $@.new $@
walprobe.flags: walprobe-force
	@echo "$(WALPROBE_ASKED)" | cmp -s - $@ || { rm -f walprobe_config.h; echo "$(WALPROBE_ASKED)" >$@; }
walprobe-force:
