# Finds a HIP compiler and compiles .hip files with it. That is hipcc, or a clang++ or amdclang++ with
# the flags that hipcc would have given it. CMake's own HIP language rejects Debian's ROCm, so this
# uses custom commands.

# Sets <result> to whether the compiler can build a kernel for a target id, and otherwise
# <result>_complaint to its message. A yes is cached.
function(_umx_hipcc_accepts result target)
  set(command ${UMX_HIPCC} ${UMX_HIP_OPTIONS} --offload-arch=${target})
  string(REPLACE ";" " " question "${command}")
  if(NOT question IN_LIST UMX_HIPCC_ACCEPTS)
    set(folder ${CMAKE_BINARY_DIR}/CMakeFiles/umx)
    file(WRITE ${folder}/trial.hip
         "#include <hip/hip_runtime.h>\n__global__ void trial(int *p) { p[threadIdx.x] = 1; }\n")
    execute_process(COMMAND ${command} -std=c++17 --cuda-device-only -c trial.hip -o trial.o
                    WORKING_DIRECTORY ${folder} RESULT_VARIABLE failed
                    OUTPUT_QUIET ERROR_VARIABLE complaint)
    if(failed)
      string(REGEX MATCH "[^\n]*error[^\n]*|[^\n]+\n?$" complaint "${failed}\n${complaint}")
      string(STRIP "${complaint}" complaint)
      set(${result} OFF PARENT_SCOPE)
      set(${result}_complaint "${complaint}" PARENT_SCOPE)
      return()
    endif()
    set(UMX_HIPCC_ACCEPTS ${UMX_HIPCC_ACCEPTS} "${question}" CACHE INTERNAL "")
  endif()
  set(${result} ON PARENT_SCOPE)
endfunction()

# Caches UMX_HIPCC, and the UMX_HIP_LIBRARY and UMX_HIP_INCLUDE of the same installation. It is
# the one under <rocm_path> if that is not empty, else the one on PATH, else /opt/rocm.
function(_umx_search_rocm rocm_path)
  if(rocm_path AND DEFINED UMX_ROCM_SEARCHED AND NOT rocm_path STREQUAL UMX_ROCM_SEARCHED)
    foreach(entry UMX_HIPCC UMX_HIP_LIBRARY UMX_HIP_INCLUDE UMX_HIP_DEVICE_LIBRARIES)
      unset(${entry} CACHE)
    endforeach()
  endif()
  if(rocm_path OR NOT DEFINED UMX_ROCM_SEARCHED)
    set(UMX_ROCM_SEARCHED "${rocm_path}" CACHE INTERNAL "")
  endif()
  set(names hipcc amdclang++ clang++)
  foreach(version RANGE 15 22) # Debian gives each clang its number. The newest goes first.
    list(INSERT names 3 clang++-${version})
  endforeach()
  if(rocm_path)
    find_program(UMX_HIPCC NAMES ${names} PATHS ${rocm_path} NO_DEFAULT_PATH
                 PATH_SUFFIXES bin llvm/bin lib/llvm/bin)
  else()
    find_program(UMX_HIPCC NAMES ${names} PATHS /opt/rocm/bin /opt/rocm/llvm/bin)
  endif()
  if(NOT UMX_HIPCC)
    return()
  endif()
  find_program(_umx_compiler NAMES ${UMX_HIPCC} NO_CACHE) # The user may have given a bare name.
  if(_umx_compiler)
    set(UMX_HIPCC ${_umx_compiler} CACHE FILEPATH "hipcc, amdclang++ or clang++" FORCE)
  endif()

  # AMD's packages link /usr/bin/hipcc to their own prefix, and keep clang in its folder llvm.
  file(REAL_PATH ${UMX_HIPCC} real)
  set(prefixes ${rocm_path} ${UMX_HIPCC} ${real})
  list(TRANSFORM prefixes REPLACE "(/lib/llvm|/llvm)?/bin/[^/]+$" "")
  find_library(UMX_HIP_LIBRARY amdhip64 HINTS ${prefixes} NO_DEFAULT_PATH
               PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE})
  find_path(UMX_HIP_INCLUDE hip/hip_runtime_api.h HINTS ${prefixes} NO_DEFAULT_PATH
            PATH_SUFFIXES include)
  # Spack gives the compiler and the runtime a prefix each.
  find_library(UMX_HIP_LIBRARY amdhip64 PATHS /opt/rocm/lib)
  find_path(UMX_HIP_INCLUDE hip/hip_runtime_api.h PATHS /opt/rocm/include)
endfunction()

# Sets <result> to the version of the headers, such as 6.4.43484, or to nothing.
function(_umx_hip_header_version result)
  set(lines "")
  if(EXISTS ${UMX_HIP_INCLUDE}/hip/hip_version.h)
    file(STRINGS ${UMX_HIP_INCLUDE}/hip/hip_version.h lines
         REGEX "^#define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
  endif()
  string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
  list(JOIN numbers . version)
  set(${result} ${version} PARENT_SCOPE)
endfunction()

# Sets <result> to the flags that tell a plain clang where the parts of ROCm are.
function(_umx_clang_options result)
  get_filename_component(prefix ${UMX_HIP_INCLUDE} DIRECTORY)
  get_filename_component(libraries ${UMX_HIP_LIBRARY} DIRECTORY)
  execute_process(COMMAND ${UMX_HIPCC} -print-resource-dir OUTPUT_VARIABLE resources ERROR_QUIET
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_path(UMX_HIP_DEVICE_LIBRARIES ockl.bc NO_DEFAULT_PATH PATH_SUFFIXES amdgcn/bitcode
            HINTS ${resources} ${resources}/lib ${prefix} ${libraries} ${prefix}/lib)
  set(options -x hip --rocm-path=${prefix})
  if(UMX_HIP_DEVICE_LIBRARIES)
    list(APPEND options --hip-device-lib-path=${UMX_HIP_DEVICE_LIBRARIES})
  endif()
  if(NOT prefix STREQUAL /usr) # Or clang would take the system's own HIP headers first.
    list(APPEND options -isystem ${UMX_HIP_INCLUDE})
  endif()
  if(UMX_HIP_VERSION)
    list(APPEND options --hip-version=${UMX_HIP_VERSION})
  endif()
  # A newer clang's default code object version can be one that the runtime refuses.
  if(UMX_HIP_VERSION VERSION_LESS 5.3)
    list(APPEND options -mcode-object-version=4)
  elseif(UMX_HIP_VERSION VERSION_LESS 6.3)
    list(APPEND options -mcode-object-version=5)
  endif()
  set(${result} ${options} PARENT_SCOPE)
endfunction()

# Caches UMX_HIP_VERSION, and UMX_HIP_OPTIONS: the flags that every run of the compiler gets.
function(_umx_describe_compiler)
  set(UMX_HIP_FLAGS "" CACHE STRING "More flags for the HIP compiler")
  _umx_hip_header_version(version)
  set(UMX_HIP_VERSION "${version}" CACHE INTERNAL "")
  get_filename_component(name ${UMX_HIPCC} NAME)
  set(options "")
  if(NOT name MATCHES hipcc)
    _umx_clang_options(options)
  endif()
  separate_arguments(flags UNIX_COMMAND "${UMX_HIP_FLAGS}")
  set(UMX_HIP_OPTIONS ${options} ${flags} CACHE INTERNAL "")
endfunction()

# Sets UMX_HAVE_HIP, and UMX_WHY_NO_HIP if it is off.
function(_umx_find_hip)
  option(UMX_WITH_HIP "Build for AMD GPUs if ROCm is found" ON)
  set(UMX_HAVE_HIP OFF PARENT_SCOPE)
  if(NOT UMX_WITH_HIP)
    set(UMX_WHY_NO_HIP "UMX_WITH_HIP is OFF" PARENT_SCOPE)
    return()
  endif()
  if(NOT ROCM_PATH)
    set(ROCM_PATH "$ENV{ROCM_PATH}")
  endif()
  set(chosen "${UMX_HIPCC}")
  set(works OFF)
  _umx_search_rocm("${ROCM_PATH}")
  if(NOT UMX_HIPCC AND ROCM_PATH)
    set(why "ROCM_PATH is ${ROCM_PATH}, which has no bin/hipcc, amdclang++ or clang++")
  elseif(NOT UMX_HIPCC)
    set(why "no hipcc on PATH or in /opt/rocm, nor amdclang++ or clang++; set ROCM_PATH")
  elseif(NOT UMX_HIP_LIBRARY OR NOT UMX_HIP_INCLUDE)
    set(why "${UMX_HIPCC} has no libamdhip64.so or no hip/hip_runtime_api.h with it")
  else()
    _umx_describe_compiler()
    _umx_hipcc_accepts(works gfx90a)
    set(UMX_HAVE_HIP ${works} PARENT_SCOPE)
    set(why "${UMX_HIPCC} cannot compile for gfx90a: ${works_complaint}")
  endif()
  set(UMX_WHY_NO_HIP "${why}" PARENT_SCOPE)
  if(NOT works AND UMX_HIPCC AND NOT chosen)
    # A compiler that was only found must not keep out a ROCm that is installed later.
    unset(UMX_HIPCC CACHE)
  endif()
endfunction()

# umx_hip_object(<object> SOURCE <file.hip> TARGETS <target id>... [OPTIONS <flag>...])
# Compiles one file, host and device code, into <object>.
function(umx_hip_object object)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE" "TARGETS;OPTIONS")
  get_filename_component(source ${arg_SOURCE} ABSOLUTE)
  file(RELATIVE_PATH name ${CMAKE_BINARY_DIR} ${object})
  list(TRANSFORM arg_TARGETS PREPEND --offload-arch=)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${UMX_HIPCC} ${UMX_HIP_OPTIONS} ${arg_TARGETS} -O3 -std=c++17 -fPIC ${arg_OPTIONS}
            -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Building HIP object ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
