# Finds a CUDA toolkit and compiles .hip files with nvcc. Sets UMX_HAVE_CUDA.

option(UMX_WITH_CUDA "Build the CUDA probes if a toolkit is found" ON)
set(UMX_CUDA_ARCHITECTURES "75;80;90" CACHE STRING
    "Compute capabilities to build for; newer GPUs compile the last one's PTX as they load it")

set(UMX_HAVE_CUDA OFF)
if(UMX_WITH_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  set(UMX_HAVE_CUDA ON)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE here ERROR_QUIET)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known)
  string(REPLACE "." "" here "${here}")
  string(REGEX MATCHALL "[0-9]+" here "${here}")
  foreach(capability IN LISTS here)
    if(known MATCHES "sm_${capability}\n" AND NOT capability IN_LIST UMX_CUDA_ARCHITECTURES)
      list(PREPEND UMX_CUDA_ARCHITECTURES ${capability})
    endif()
  endforeach()
  message(STATUS "umx: CUDA ${CUDAToolkit_VERSION} probes for ${UMX_CUDA_ARCHITECTURES}")
  find_program(UMX_CUOBJDUMP cuobjdump HINTS ${CUDAToolkit_BIN_DIR})
  if(NOT UMX_CUOBJDUMP)
    message(STATUS "umx: cuobjdump not found; CUDA atomics rows will have no `method`")
  endif()
elseif(UMX_WITH_CUDA)
  message(STATUS "umx: no CUDA toolkit of release 12 or later; CUDA probes are left out")
endif()

# umx_cuda_object(<object> SOURCE <file>): as umx_hip_object().
function(umx_cuda_object object)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE" "")
  get_filename_component(source ${arg_SOURCE} ABSOLUTE)
  get_filename_component(name ${source} NAME)
  foreach(capability IN LISTS UMX_CUDA_ARCHITECTURES)
    list(APPEND code -gencode=arch=compute_${capability},code=sm_${capability})
    set(ptx -gencode=arch=compute_${capability},code=compute_${capability})
  endforeach()
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -x cu ${code} ${ptx} -O3 -std=c++17 -cudart shared
            -Xcompiler -fPIC -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Building ${name} for CUDA"
    VERBATIM)
endfunction()

# umx_link_cuda(<target>): links the shared runtime, so that libumx finds the same one.
function(umx_link_cuda target)
  target_link_libraries(${target} PRIVATE CUDA::cudart stdc++ m)
endfunction()
