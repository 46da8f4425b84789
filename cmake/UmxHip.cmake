# Finds hipcc and compiles .hip files with it. CMake's own HIP language rejects Debian's ROCm, so
# this uses custom commands. Sets UMX_HAVE_HIP.

find_program(UMX_HIPCC hipcc HINTS $ENV{ROCM_PATH}/bin /opt/rocm/bin)
find_library(UMX_HIP_LIBRARY amdhip64 HINTS $ENV{ROCM_PATH}/lib /opt/rocm/lib)
find_path(UMX_HIP_INCLUDE hip/hip_runtime_api.h HINTS $ENV{ROCM_PATH}/include /opt/rocm/include)
if(UMX_HIPCC AND UMX_HIP_LIBRARY AND UMX_HIP_INCLUDE)
  set(UMX_HAVE_HIP ON)
else()
  set(UMX_HAVE_HIP OFF)
  message(STATUS "umx: hipcc or libamdhip64 not found (set ROCM_PATH); HIP probes are left out")
endif()

# umx_hip_object(<object> SOURCE <file.hip> TARGETS <target id>... [OPTIONS <flag>...])
# Compiles one file, host and device code, into <object>.
function(umx_hip_object object)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE" "TARGETS;OPTIONS")
  get_filename_component(source ${arg_SOURCE} ABSOLUTE)
  file(RELATIVE_PATH name ${PROJECT_BINARY_DIR} ${object})
  list(TRANSFORM arg_TARGETS PREPEND --offload-arch=)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${UMX_HIPCC} ${arg_TARGETS} -O3 -std=c++17 -fPIC ${arg_OPTIONS}
            -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Building HIP object ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# umx_link_hip(<target>): links the HIP runtime into a C target that holds HIP objects.
function(umx_link_hip target)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${target} SYSTEM PRIVATE ${UMX_HIP_INCLUDE})
  target_compile_definitions(${target} PRIVATE __HIP_PLATFORM_AMD__)
  target_link_libraries(${target} PRIVATE ${UMX_HIP_LIBRARY} stdc++ m)
endfunction()
