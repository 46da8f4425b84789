# Benchmarks are built with the tests and run by hand; see docs/internals/performance.md.

add_executable(bench-alloc-cost alloc_cost.c)
target_link_libraries(bench-alloc-cost PRIVATE umx Threads::Threads m)

if(UMX_HAVE_HIP)
  add_executable(bench-pool-cost pool_cost.c)
  target_link_libraries(bench-pool-cost PRIVATE umx m)
  umx_link_hip(bench-pool-cost)
endif()

if(UMX_HAVE_CUDA)
  add_executable(bench-pool-cost-cuda pool_cost.c)
  target_compile_definitions(bench-pool-cost-cuda PRIVATE UMX_CUDA)
  target_link_libraries(bench-pool-cost-cuda PRIVATE umx m)
  umx_link_cuda(bench-pool-cost-cuda)

  set(kernels ${CMAKE_CURRENT_BINARY_DIR}/plain_atomics.o)
  umx_cuda_object(${kernels} SOURCE plain_atomics.hip)
  add_executable(bench-plain-atomics plain_atomics.c ${kernels}
                 ${PROJECT_SOURCE_DIR}/probes/harness/gpu.c)
  target_include_directories(bench-plain-atomics PRIVATE ${PROJECT_SOURCE_DIR}/probes)
  target_compile_definitions(bench-plain-atomics PRIVATE UMX_CUDA UMX_BUILD="cuda")
  target_link_libraries(bench-plain-atomics PRIVATE umx)
  umx_link_cuda(bench-plain-atomics)
endif()

if(UMX_HAVE_HIP)
  set(kernels ${CMAKE_CURRENT_BINARY_DIR}/emu_kernels.o)
  umx_hip_object(${kernels} SOURCE emu_kernels.hip TARGETS gfx90a)
  add_executable(bench-emu-speed emu_speed.c ${kernels})
  target_compile_options(bench-emu-speed PRIVATE -O3)
  umx_link_hip(bench-emu-speed)

  umx_hip_object(${CMAKE_CURRENT_BINARY_DIR}/trace_cost.o SOURCE trace_cost.hip TARGETS gfx90a)
  add_executable(bench-trace-cost trace_cost.c ${CMAKE_CURRENT_BINARY_DIR}/trace_cost.o)
  umx_link_hip(bench-trace-cost)

  umx_hip_object(${CMAKE_CURRENT_BINARY_DIR}/check_cost.o SOURCE check_cost.hip TARGETS gfx90a)
  add_executable(bench-check-cost ${CMAKE_CURRENT_BINARY_DIR}/check_cost.o)
  umx_link_hip(bench-check-cost)

  add_executable(bench-emu-driver emu_driver.c ${PROJECT_SOURCE_DIR}/tests/support/suite.c)
  target_link_libraries(bench-emu-driver PRIVATE emu-gpu m)
endif()
