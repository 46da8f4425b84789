set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels.co)
add_library(isa-machine STATIC machine.c)
target_link_libraries(isa-machine PUBLIC umx-emu-isa)
target_compile_definitions(isa-machine PUBLIC MACHINE_KERNELS="${kernels}")
if(UMX_HAVE_HIP)
  umx_hip_object(${kernels} SOURCE kernels.hip TARGETS gfx90a
                 OPTIONS --cuda-device-only --no-gpu-bundle-output)
  target_sources(isa-machine PRIVATE ${kernels})
endif()

umx_check_suite(isa-dispatch SOURCES test_dispatch.c LIBRARIES isa-machine)
