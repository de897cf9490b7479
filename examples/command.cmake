# Runs the installed walprobe, or takes the checked-in header: for CMakeLists.txt.
set(WALPROBE walprobe CACHE STRING "the walprobe command")
set(header ${CMAKE_CURRENT_BINARY_DIR}/walprobe_config.h)
set(run ${WALPROBE} ${CMAKE_BINARY_DIR} --format=header --choices=sync --output=${header} ${WALPROBE_FLAGS})
set(failed yes)
if(NOT DEFINED ENV{SOURCE_DATE_EPOCH})
  execute_process(COMMAND ${run} --expect=safe RESULT_VARIABLE failed)
endif()
if(NOT failed EQUAL 0 AND WALPROBE_FLAGS)
  execute_process(COMMAND ${run} --no-probe COMMAND_ERROR_IS_FATAL ANY)  # CMake 3.19
elseif(NOT failed EQUAL 0)
  configure_file(walprobe_config.h.default ${header} COPYONLY)
endif()
