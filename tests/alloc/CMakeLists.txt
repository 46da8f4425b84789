umx_check_suite(alloc-host SOURCES test_host.c LIBRARIES umx PkgConfig::JANSSON LABELS library)
umx_check_suite(alloc-failures SOURCES test_failures.c fake.c LIBRARIES umx-static LABELS library)
umx_check_suite(alloc-registry SOURCES test_registry.c LIBRARIES umx-static LABELS library)
umx_check_suite(alloc-pages SOURCES test_pages.c LIBRARIES umx PkgConfig::NUMA)

add_executable(leaker leaker.c)
target_link_libraries(leaker PRIVATE umx-static)
add_executable(example-halo ${PROJECT_SOURCE_DIR}/docs/examples/halo.c)
target_link_libraries(example-halo PRIVATE umx)
umx_end_to_end(alloc-report test_report.py LABELS runtime)

if(NOT TARGET kernels-stream-xnack-any)
  umx_skipped(alloc-emulated "needs ROCm")
  return()
endif()

add_executable(test-alloc-emulated test_emulated.c ../support/suite.c)
target_include_directories(test-alloc-emulated PRIVATE ${PROJECT_SOURCE_DIR}/probes)
target_link_libraries(test-alloc-emulated PRIVATE umx kernels-stream-xnack-any PkgConfig::CHECK)
umx_link_hip(test-alloc-emulated)

function(umx_emulated_suite name)
  add_test(NAME ${name} COMMAND umx-cli emulate -- $<TARGET_FILE:test-alloc-emulated>)
  set_tests_properties(${name} PROPERTIES LABELS runtime ENVIRONMENT "CK_DEFAULT_TIMEOUT=120;${ARGN}")
endfunction()

umx_emulated_suite(alloc-emulated)
umx_emulated_suite(alloc-emulated-mi210 UMX_EMU_PLATFORM=mi210)
umx_emulated_suite(alloc-emulated-no-hmm UMX_EMU_HMM=0)
