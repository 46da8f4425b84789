# Script: writes FOLDER/built.c, the table that probes/harness/built.h describes, from the
# instructions of FOLDER/kernels.o. For HIP they are the assembly that -save-temps kept for each of
# TARGETS; for CUDA, what CUOBJDUMP prints. Without cuobjdump the table is empty.

cmake_minimum_required(VERSION 3.22)
set(rows "")

# Appends a row for one kernel. Any atomic instruction that is not a CAS is the hardware's own.
function(describe target name bytes code atomic_pattern cas_pattern)
  string(REGEX MATCHALL "${atomic_pattern}" atomics "${code}")
  set(swaps ${atomics})
  list(FILTER swaps INCLUDE REGEX "${cas_pattern}")
  list(FILTER atomics EXCLUDE REGEX "${cas_pattern}")
  list(LENGTH atomics hardware)
  list(LENGTH swaps cas)
  set(rows "${rows}    {\"${target}\", \"${name}\", ${bytes}, ${hardware}, ${cas}},\n" PARENT_SCOPE)
endfunction()

# Reads a listing with the characters that CMake's lists would trip over replaced.
macro(as_plain_text variable)
  string(REGEX REPLACE "[][;]" " " ${variable} "${${variable}}")
endmacro()

if(NOT BUILD STREQUAL cuda)
  file(GLOB listings ${FOLDER}/*amdgcn*.s)
  foreach(listing IN LISTS listings)
    file(READ ${listing} text)
    as_plain_text(text)
    string(REGEX MATCH "amdgcn_target \"amdgcn-amd-amdhsa--([^\"]+)\"" unused "${text}")
    set(target ${CMAKE_MATCH_1})
    if(NOT target IN_LIST TARGETS)
      continue() # Left by an earlier configuration.
    endif()
    string(REPLACE "-- Begin function " ";" functions "${text}")
    foreach(code IN LISTS functions)
      if(code MATCHES "\\.amdhsa_kernel ([^\n]+)")
        set(name ${CMAKE_MATCH_1})
        string(REGEX MATCH "codeLenInByte = ([0-9]+)" unused "${code}")
        describe(${target} ${name} "${CMAKE_MATCH_1}" "${code}"
                 "\t((global|flat|buffer)_atomic_|ds_(add|min|max|cmpst))[a-z_]*" "cmpswap|cmpst")
      endif()
    endforeach()
  endforeach()
  if(NOT rows)
    message(FATAL_ERROR "no kernels in the assembly that hipcc left in ${FOLDER}")
  endif()
elseif(CUOBJDUMP)
  get_filename_component(tools ${CUOBJDUMP} DIRECTORY)
  set(ENV{PATH} "${tools}:$ENV{PATH}") # It runs nvdisasm.
  execute_process(COMMAND ${CUOBJDUMP} -sass ${FOLDER}/kernels.o OUTPUT_VARIABLE text
                  COMMAND_ERROR_IS_FATAL ANY)
  as_plain_text(text)
  string(REPLACE "Function : " ";" functions "${text}")
  foreach(code IN LISTS functions)
    if(target)
      string(REGEX MATCH "^[^\n]+" name "${code}")
      string(REGEX MATCHALL "\n +/\\*[0-9a-f]+\\*/" instructions "${code}")
      list(LENGTH instructions count)
      math(EXPR bytes "16 * ${count}")
      describe(${target} ${name} ${bytes} "${code}" " (ATOM[GS]?|REDG?)\\.[A-Z.]*" "CAS")
    endif()
    if(code MATCHES "code for (sm_[0-9]+)")
      set(target ${CMAKE_MATCH_1})
    endif()
  endforeach()
endif()

file(WRITE ${FOLDER}/built.c "#include \"harness/built.h\"

const struct built_kernel built_${STEM}[] = {
${rows}    {0},
};
")
