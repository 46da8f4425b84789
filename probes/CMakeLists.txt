include(${PROJECT_SOURCE_DIR}/cmake/UmxProbes.cmake)
umx_product_flags()
include_directories(.)
umx_remember_runtimes()

# All that is installed, which is what `./run` builds when it is not running the tests.
add_custom_target(umx-programs)
add_dependencies(umx-programs umx umx-static umx-emu umx-trace umx-check umx-swap umx-cli)

# The harness, less harness/gpu.c, which each program compiles for its own runtime.
add_library(umx-harness STATIC
  harness/block.c harness/built.c harness/main.c harness/row.c harness/timing.c
)
target_link_libraries(umx-harness PUBLIC umx-options umx-results m)
# Its loops are what the CPU's bandwidth is measured with, so they have to be vectorised.
set_source_files_properties(harness/block.c PROPERTIES COMPILE_OPTIONS -O3)

umx_add_probe(placement placement.c)
umx_add_probe(migration migration.c)
umx_add_probe(zero-copy zero_copy.c zero_copy.hip)
umx_add_probe(latency latency.c latency.hip)
umx_add_probe(atomics atomics.c atomics.hip UNSAFE_FP_KERNELS atomics.hip)
umx_add_probe(coherence coherence.c coherence.hip)
umx_add_probe(allocation allocation.c)
umx_add_probe(peer peer.c peer_atomics.c peer_pairs.c atomics.hip UNSAFE_FP_KERNELS atomics.hip)
