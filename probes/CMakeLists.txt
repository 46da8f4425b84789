include(${PROJECT_SOURCE_DIR}/cmake/UmxProbes.cmake)
umx_product_flags()
include_directories(.)

# The command loads the runtimes that the probes link. Both find them off the loader's path too.
function(umx_remember_folder library)
  get_filename_component(folder ${library} DIRECTORY)
  if(NOT folder MATCHES "^(/usr)?/lib(64|/${CMAKE_LIBRARY_ARCHITECTURE})?$")
    set(CMAKE_INSTALL_RPATH ${CMAKE_INSTALL_RPATH} ${folder} PARENT_SCOPE)
  endif()
endfunction()
if(UMX_HAVE_HIP)
  umx_remember_folder(${UMX_HIP_LIBRARY})
endif()
if(UMX_HAVE_CUDA)
  umx_remember_folder(${CUDA_cudart_LIBRARY})
endif()

add_library(umx-options STATIC
  options/help.c options/memory.c options/options.c options/output.c options/protect.c
  options/values.c
)
target_link_libraries(umx-options PUBLIC umx-results)

add_executable(umx-cli
  cli/advise.c cli/binaries.c cli/doctor.c cli/emulate.c cli/info.c cli/inspect.c cli/main.c
  cli/report.c cli/survey.c cli/trace.c
  survey/child.c survey/gpu.c survey/keep.c survey/locate.c survey/machine.c survey/no_binary.c
  survey/plan.c survey/rank.c survey/run.c survey/survey.c
  trace/keep.c trace/recorder.c trace/supervise.c
)
if(NOT UMX_SANITIZE) # A sanitizer has to be the first to see each allocation.
  target_sources(umx-cli PRIVATE cli/heap.c)
endif()
target_link_libraries(umx-cli PRIVATE umx-advisor umx-doctor umx-findings umx-options umx-report)
set_target_properties(umx-cli PROPERTIES OUTPUT_NAME umx EXPORT_NAME cli)
add_executable(umx::cli ALIAS umx-cli)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE survey/locate.c PROPERTY COMPILE_DEFINITIONS UMX_BIN_TO_LIB="${bin_to_lib}")

# All that is installed, which is what `./run` builds when it is not running the tests.
add_custom_target(umx-programs)
add_dependencies(umx-programs umx umx-static umx-emu umx-trace umx-cli)

# The harness, less harness/gpu.c, which each program compiles for its own runtime.
add_library(umx-harness STATIC
  harness/block.c harness/built.c harness/main.c harness/row.c harness/timing.c
)
target_link_libraries(umx-harness PUBLIC umx-options m)
# Its loops are what the CPU's bandwidth is measured with, so they have to be vectorised.
set_source_files_properties(harness/block.c PROPERTIES COMPILE_OPTIONS -O3)

umx_add_probe(placement placement.c)
umx_add_probe(migration migration.c)
umx_add_probe(zero-copy zero_copy.c zero_copy.hip)
umx_add_probe(atomics atomics.c atomics.hip UNSAFE_FP_KERNELS atomics.hip)
umx_add_probe(coherence coherence.c coherence.hip)
