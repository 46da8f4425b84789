# Builds one GPU program once for each XNACK setting, and once for CUDA.
#
#   xnack-any   gfx90a                        loads in either mode
#   xnack+      gfx90a:xnack+                 needs HSA_XNACK=1
#   xnack-      gfx90a:xnack-                 needs HSA_XNACK=0
#   xnack-both  gfx90a:xnack+, gfx90a:xnack-  loads in either mode
#
# A target with no XNACK feature, such as gfx1100, is in xnack-any alone.

set(UMX_DESCRIBE_KERNELS ${CMAKE_CURRENT_LIST_DIR}/UmxDescribeKernels.cmake)

# Sets <result> to whether hipcc can compile for a target id. The answer is cached.
function(_umx_hipcc_accepts result target)
  string(REPLACE "+" "_on" key "UMX_ACCEPTS_${target}")
  string(MAKE_C_IDENTIFIER ${key} key)
  if(NOT DEFINED CACHE{${key}})
    file(WRITE ${PROJECT_BINARY_DIR}/empty.hip "")
    execute_process(COMMAND ${UMX_HIPCC} --offload-arch=${target} -fsyntax-only -c empty.hip
                    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} RESULT_VARIABLE failed
                    OUTPUT_QUIET ERROR_QUIET)
    string(COMPARE EQUAL "${failed}" 0 accepted)
    set(${key} ${accepted} CACHE INTERNAL "")
  endif()
  set(${result} ${${key}} PARENT_SCOPE)
endfunction()

# Sets <result> to gfx90a and the processors that the driver lists, if hipcc knows them.
function(_umx_default_targets result)
  set(targets gfx90a)
  file(GLOB nodes ${UMX_SYSROOT}/sys/class/kfd/kfd/topology/nodes/*/properties)
  foreach(node IN LISTS nodes)
    # file(READ) would stop the configuration at a GPU that the device cgroup denies.
    execute_process(COMMAND cat ${node} OUTPUT_VARIABLE properties ERROR_QUIET)
    if(properties MATCHES "gfx_target_version ([1-9][0-9]+)")
      math(EXPR major_minor "${CMAKE_MATCH_1} / 10000 * 10 + ${CMAKE_MATCH_1} / 100 % 100")
      math(EXPR stepping "${CMAKE_MATCH_1} % 100" OUTPUT_FORMAT HEXADECIMAL)
      string(REPLACE 0x gfx${major_minor} target ${stepping})
      _umx_hipcc_accepts(accepted ${target})
      if(accepted)
        list(APPEND targets ${target})
      else()
        message(WARNING "umx: this machine has a ${target}, which ${UMX_HIPCC} does not know")
      endif()
    endif()
  endforeach()
  list(REMOVE_DUPLICATES targets)
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

set(UMX_GPU_TARGETS "" CACHE STRING "AMD processors to build for; empty for gfx90a and those here")
set(UMX_BUILDS "")
if(UMX_HAVE_HIP)
  string(REGEX MATCHALL "[^;, ]+" UMX_TARGETS_xnack-any "${UMX_GPU_TARGETS}")
  if(NOT UMX_TARGETS_xnack-any)
    _umx_default_targets(UMX_TARGETS_xnack-any)
  endif()
  foreach(target IN LISTS UMX_TARGETS_xnack-any)
    _umx_hipcc_accepts(known ${target})
    if(NOT known OR target MATCHES xnack)
      message(FATAL_ERROR "umx: UMX_GPU_TARGETS takes processors that ${UMX_HIPCC} knows, such as "
                          "gfx90a, with no xnack suffix; '${target}' is not one")
    endif()
    _umx_hipcc_accepts(has_xnack ${target}:xnack+)
    if(has_xnack)
      list(APPEND UMX_TARGETS_xnack+ ${target}:xnack+)
      list(APPEND UMX_TARGETS_xnack- ${target}:xnack-)
      list(APPEND UMX_TARGETS_xnack-both ${target}:xnack+ ${target}:xnack-)
    endif()
  endforeach()
  foreach(build xnack-any xnack+ xnack- xnack-both)
    if(UMX_TARGETS_${build})
      list(APPEND UMX_BUILDS ${build})
    endif()
  endforeach()
  message(STATUS "umx: HIP probes for ${UMX_TARGETS_xnack-any}")
endif()
if(UMX_HAVE_CUDA)
  list(APPEND UMX_BUILDS cuda)
endif()

# Makes the static library kernels-<stem>-<build>, unless it exists: the compiled kernels, and the
# table `built_<stem>` that says what each holds.
function(_umx_kernel_library stem build source)
  set(name kernels-${stem}-${build})
  if(TARGET ${name})
    return()
  endif()
  set(folder ${PROJECT_BINARY_DIR}/kernels/${stem}-${build})
  file(MAKE_DIRECTORY ${folder})
  if(build STREQUAL cuda)
    umx_cuda_object(${folder}/kernels.o SOURCE ${source})
  else()
    umx_hip_object(${folder}/kernels.o SOURCE ${source} TARGETS ${UMX_TARGETS_${build}}
                   OPTIONS -save-temps=obj -Wall -Wextra $<$<BOOL:${UMX_WERROR}>:-Werror> ${ARGN})
  endif()
  add_custom_command(
    OUTPUT ${folder}/built.c
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DSTEM=${stem} -DBUILD=${build}
            "-DTARGETS=${UMX_TARGETS_${build}}" -DCUOBJDUMP=${UMX_CUOBJDUMP}
            -P ${UMX_DESCRIBE_KERNELS}
    DEPENDS ${folder}/kernels.o ${UMX_DESCRIBE_KERNELS}
    COMMENT "Reading the instructions of ${stem}-${build}"
    VERBATIM)
  add_library(${name} STATIC ${folder}/kernels.o ${folder}/built.c)
  set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${folder})
endfunction()

# umx_add_variants(<name> SOURCES <file.c>... KERNELS <file.hip>...
#                  [UNSAFE_FP_KERNELS <file.hip>...] [LIBRARIES <target>...])
# Adds the program <name>-<build> for each of UMX_BUILDS. SOURCES see UMX_BUILD, the build's name,
# and UMX_CUDA in the CUDA build. UNSAFE_FP_KERNELS are compiled with -munsafe-fp-atomics, which
# CUDA lacks, so they are not in its build.
function(umx_add_variants name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;KERNELS;UNSAFE_FP_KERNELS;LIBRARIES")
  foreach(build IN LISTS UMX_BUILDS)
    set(program ${name}-${build})
    add_executable(${program} ${arg_SOURCES})
    target_compile_definitions(${program} PRIVATE UMX_BUILD="${build}")
    target_link_libraries(${program} PRIVATE ${arg_LIBRARIES})
    foreach(source IN LISTS arg_KERNELS)
      get_filename_component(stem ${source} NAME_WE)
      _umx_kernel_library(${stem} ${build} ${source})
      target_link_libraries(${program} PRIVATE kernels-${stem}-${build})
    endforeach()
    if(build STREQUAL cuda)
      target_compile_definitions(${program} PRIVATE UMX_CUDA)
      umx_link_cuda(${program})
      continue()
    endif()
    foreach(source IN LISTS arg_UNSAFE_FP_KERNELS)
      get_filename_component(stem ${source} NAME_WE)
      _umx_kernel_library(${stem}_unsafe ${build} ${source} -munsafe-fp-atomics -DUMX_UNSAFE_FP)
      target_link_libraries(${program} PRIVATE kernels-${stem}_unsafe-${build})
    endforeach()
    umx_link_hip(${program})
  endforeach()
endfunction()
