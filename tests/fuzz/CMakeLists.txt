# The libFuzzer targets exist only in a build that the script `run` beside this file configures.
if(UMX_SANITIZE MATCHES fuzzer-no-link)
  foreach(name binary log)
    add_executable(fuzz-${name} fuzz_${name}.c)
    target_link_libraries(fuzz-${name} PRIVATE umx-doctor)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
