umx_check_suite(checks-parts SOURCES test_parts.c LIBRARIES umx-check-parts LABELS library)

if(NOT UMX_HAVE_HIP)
  umx_skipped(checks-cases "needs hipcc")
  return()
endif()

foreach(name blocking cases player)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  umx_hip_object(${object} SOURCE programs/${name}.hip TARGETS gfx90a OPTIONS -gline-tables-only)
  add_executable(checked-${name} ${object})
  umx_link_hip(checked-${name})
  target_link_libraries(checked-${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

foreach(name cases generated)
  umx_end_to_end(checks-${name} test_${name}.py LABELS runtime)
endforeach()
