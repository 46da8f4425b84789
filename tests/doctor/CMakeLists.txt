foreach(name files loader logs machine)
  umx_end_to_end(doctor-${name} test_${name}.py)
endforeach()

if(UMX_HAVE_HIP)
  foreach(name atomics matrix)
    umx_end_to_end(doctor-${name} test_${name}.py LABELS runtime)
    set_property(TEST doctor-${name} APPEND PROPERTY ENVIRONMENT UMX_HIPCC=${UMX_HIPCC}
                 UMX_HIP_LIBRARY=${UMX_HIP_LIBRARY})
  endforeach()
else()
  umx_skipped(doctor-atomics "needs hipcc and comgr")
  umx_skipped(doctor-matrix "needs hipcc and the HIP runtime")
endif()
