set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels.co)
add_library(isa-machine STATIC machine.c)
target_link_libraries(isa-machine PUBLIC umx-emu-isa)
target_compile_definitions(isa-machine PUBLIC MACHINE_KERNELS="${kernels}")
if(UMX_HAVE_HIP)
  umx_hip_object(${kernels} SOURCE kernels.hip TARGETS gfx90a
                 OPTIONS --cuda-device-only --no-gpu-bundle-output)
  target_sources(isa-machine PRIVATE ${kernels})
endif()

# Not for the thread sanitizer, which takes a kernel's atomic loads for races: they are plain loads.
umx_check_suite(isa-dispatch SOURCES test_dispatch.c LIBRARIES isa-machine)
umx_check_suite(isa-pages SOURCES test_pages.c LIBRARIES isa-machine LABELS library)
umx_check_suite(isa-targets SOURCES test_targets.c LIBRARIES isa-machine LABELS library)
umx_check_suite(isa-matrix-cores SOURCES test_matrix.c LIBRARIES isa-machine LABELS library)
umx_check_suite(isa-bad-code SOURCES test_bad_code.c LIBRARIES isa-machine LABELS library)
umx_check_suite(isa-engines SOURCES test_engines.c trial.c LIBRARIES isa-machine LABELS library)
umx_check_suite(isa-translator SOURCES test_translator.c trial.c LIBRARIES isa-machine
                LABELS library)
umx_check_suite(isa-translated-lds SOURCES test_translated_lds.c trial.c LIBRARIES isa-machine
                LABELS library)
umx_check_suite(isa-functions SOURCES test_functions.c LIBRARIES isa-machine LABELS library)

add_executable(isa-print-decoded print_decoded.c)
target_link_libraries(isa-print-decoded PRIVATE umx-emu-isa)
umx_end_to_end(isa-decoder test_decoder.py)

set(targets gfx90a)
if(UMX_HIP_VERSION VERSION_GREATER_EQUAL 6)
  list(APPEND targets gfx942)
endif()

# isa_program(<name> <source in programs/> [TARGETS <target>...] [OPTIONS <flag>...]
#             [LIBRARIES <library>...])
# Contraction is off, so that the host and the device round alike.
function(isa_program name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "TARGETS;OPTIONS;LIBRARIES")
  if(NOT arg_TARGETS)
    set(arg_TARGETS ${targets})
  endif()
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  umx_hip_object(${object} SOURCE programs/${source}.hip TARGETS ${arg_TARGETS}
                 OPTIONS -ffp-contract=off ${arg_OPTIONS})
  add_executable(isa-${name} ${object})
  umx_link_hip(isa-${name})
  target_link_libraries(isa-${name} PRIVATE ${arg_LIBRARIES})
endfunction()

if(UMX_HAVE_HIP)
  foreach(program arithmetic instructions language matrix messages)
    isa_program(${program} ${program})
  endforeach()
  isa_program(textures textures TARGETS gfx90a)
  isa_program(language-debug language OPTIONS -O0 -g)
  isa_program(messages-debug messages OPTIONS -O0 -g)
  if(gfx942 IN_LIST targets)
    isa_program(gfx942 gfx942 TARGETS gfx942 OPTIONS -mllvm -amdgpu-kernarg-preload-count=16)
  endif()

  # Only those beside the runtime in use: another release's would load a second HIP.
  foreach(library rocrand rocsparse)
    find_library(UMX_${library}_LIBRARY ${library} PATHS ${UMX_HIP_FOLDER} NO_DEFAULT_PATH)
    if(UMX_${library}_LIBRARY)
      isa_program(${library} ${library} OPTIONS -Wno-cpp LIBRARIES ${UMX_${library}_LIBRARY})
    endif()
  endforeach()
  find_file(UMX_rocprim_HEADER rocprim/rocprim.hpp PATHS ${UMX_HIP_INCLUDE} NO_DEFAULT_PATH)
  if(UMX_rocprim_HEADER)
    list(GET targets -1 newest)
    isa_program(rocprim rocprim TARGETS ${newest})
  endif()
endif()
umx_end_to_end(isa-programs test_programs.py LABELS runtime)
umx_end_to_end(isa-gfx942 test_gfx942.py LABELS runtime)
