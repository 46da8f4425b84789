umx_check_suite(cli-properties SOURCES test_properties.c LIBRARIES umx-results LABELS library)
foreach(name controls files memory spellings)
  umx_end_to_end(cli-${name} test_${name}.py)
endforeach()

add_library(refuse-allocation MODULE refuse_allocation.c)
set_target_properties(refuse-allocation PROPERTIES C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_executable(library-reader library_reader.c)
target_link_libraries(library-reader PRIVATE umx)
