umx_check_suite(advise-choose SOURCES test_choose.c LIBRARIES umx m LABELS library)
foreach(name command profile timings trace)
  umx_end_to_end(advise-${name} test_${name}.py)
endforeach()

add_executable(chooser chooser.c)
target_link_libraries(chooser PRIVATE umx)

if(UMX_HAVE_HIP)
  umx_end_to_end(advise-emulated test_emulated.py LABELS runtime)
else()
  umx_skipped(advise-emulated "needs hipcc and the HIP runtime")
endif()
