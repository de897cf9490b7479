cmake_parts = m4/cmake/choices.in m4/cmake/probe.in m4/cmake/site.in m4/cmake/words.in
pkgdata_DATA += walprobe-config-version.cmake
EXTRA_DIST += $(cmake_parts) m4/cmake/walprobe-config-version.cmake.in

walprobe-config.cmake: $(cmake_parts)

walprobe-config-version.cmake: m4/cmake/walprobe-config-version.cmake.in $(GENERATOR_INPUTS)
	$(AM_V_GEN)from=m4/cmake && $(generate)
