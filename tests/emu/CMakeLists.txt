add_subdirectory(isa)

# umx_preloaded_suite(<name> SOURCES <file>... [LIBRARIES <target>...] [LABELS <label>...]
#                     [SETTINGS <variable=value>...])
# A Check suite that runs with the emulator preloaded.
function(umx_preloaded_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;LABELS;SETTINGS")
  umx_check_suite(${name} SOURCES ${arg_SOURCES} LIBRARIES emu-observer ${arg_LIBRARIES}
                  LABELS ${arg_LABELS})
  add_dependencies(test-${name} umx-emu)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
               LD_PRELOAD=$<TARGET_FILE:umx-emu> ${arg_SETTINGS})
endfunction()

add_library(emu-observer STATIC observer.c)
target_link_libraries(emu-observer PUBLIC PkgConfig::CHECK PkgConfig::NUMA)

if(UMX_HAVE_HIP)
  set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
  umx_hip_object(${kernels} SOURCE runtime/kernels.hip TARGETS gfx90a)
  add_library(emu-gpu STATIC runtime/gpu.c ${kernels})
  find_path(UMX_HIP_INCLUDE hip/hip_runtime_api.h HINTS $ENV{ROCM_PATH}/include /opt/rocm/include)
  target_include_directories(emu-gpu SYSTEM PUBLIC ${UMX_HIP_INCLUDE})
  target_compile_definitions(emu-gpu PUBLIC __HIP_PLATFORM_AMD__)
  target_link_libraries(emu-gpu PUBLIC emu-observer ${CMAKE_DL_LIBS})
  umx_link_hip(emu-gpu)

  foreach(suite placement timing)
    umx_preloaded_suite(emu-${suite} SOURCES runtime/test_${suite}.c LIBRARIES emu-gpu
                        LABELS runtime)
  endforeach()
endif()
