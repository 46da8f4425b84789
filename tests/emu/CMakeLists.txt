set(emulated_targets gfx90a)
if(UMX_HIP_VERSION VERSION_GREATER_EQUAL 6)
  list(APPEND emulated_targets gfx942)
endif()

add_subdirectory(isa)

# umx_preload(<test> [<variable=value>...]): runs a test with the emulator preloaded.
function(umx_preload name)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:umx-emu> ${ARGN})
endfunction()

umx_check_suite(emu-parts SOURCES test_parts.c LIBRARIES umx-emu-driver LABELS library)
umx_check_suite(emu-machine SOURCES test_machine.c LIBRARIES umx-emu-driver)
umx_check_suite(emu-storage SOURCES test_storage.c LIBRARIES umx-emu-driver)
umx_check_suite(emu-wiring SOURCES test_wiring.c LIBRARIES umx-emu-driver m LABELS library)
umx_check_suite(emu-sharing SOURCES test_sharing.c LIBRARIES umx-emu-driver m LABELS library)
umx_check_suite(emu-cost SOURCES test_cost.c LIBRARIES umx-emu-driver m LABELS library)

# These play the runtime's part themselves, and need no ROCm.
add_library(emu-observer STATIC observer.c)
target_link_libraries(emu-observer PUBLIC PkgConfig::CHECK PkgConfig::NUMA)
add_dependencies(emu-observer umx-emu)
foreach(suite files requests shares)
  umx_check_suite(emu-${suite} SOURCES test_${suite}.c LIBRARIES emu-observer)
  umx_preload(emu-${suite})
endforeach()

umx_end_to_end(emu-programs test_programs.py LABELS runtime)
umx_end_to_end(emu-host-clock test_host_clock.py LABELS runtime)
umx_end_to_end(emu-accuracy accuracy/test_accuracy.py)
if(UMX_HAVE_HIP)
  add_subdirectory(accuracy)
  add_subdirectory(runtime)
  add_subdirectory(programs)
endif()
