# Benchmarks are built with the tests and run by hand; see docs/performance.md.

add_executable(bench-alloc-cost alloc_cost.c)
target_link_libraries(bench-alloc-cost PRIVATE umx Threads::Threads m)

if(UMX_HAVE_CUDA)
  set(kernels ${CMAKE_CURRENT_BINARY_DIR}/plain_atomics.o)
  umx_cuda_object(${kernels} SOURCE plain_atomics.hip)
  add_executable(bench-plain-atomics plain_atomics.c ${kernels}
                 ${PROJECT_SOURCE_DIR}/probes/harness/gpu.c)
  target_include_directories(bench-plain-atomics PRIVATE ${PROJECT_SOURCE_DIR}/probes)
  target_compile_definitions(bench-plain-atomics PRIVATE UMX_CUDA UMX_BUILD="cuda")
  target_link_libraries(bench-plain-atomics PRIVATE umx)
  umx_link_cuda(bench-plain-atomics)
endif()
