# umx_product_flags(): sets up the current folder, and those below it, for code that is installed.
macro(umx_product_flags)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
                      -Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wundef -Wvla
                      -Wwrite-strings $<$<BOOL:${UMX_WERROR}>:-Werror>)

  # Outside a Debug build, debug information names files from the root of the checkout.
  foreach(tree ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    add_compile_options("$<$<NOT:$<CONFIG:Debug>>:-ffile-prefix-map=${tree}=.>")
  endforeach()

  # No part of umx links another dynamically, so one run path serves before and after installation.
  # It is a RUNPATH, over which LD_LIBRARY_PATH wins, so that a module can swap the GPU runtime.
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  add_link_options(LINKER:--enable-new-dtags)
endmacro()

# umx_remember_runtimes(): the programs made from here on in the current folder find the GPU
# runtimes even off the loader's path. The probes link them, and the command loads them.
function(umx_remember_runtimes)
  set(libraries)
  if(UMX_HAVE_HIP)
    list(APPEND libraries ${UMX_HIP_LIBRARY})
  endif()
  if(UMX_HAVE_CUDA)
    list(APPEND libraries ${CUDA_cudart_LIBRARY})
  endif()
  foreach(library ${libraries})
    get_filename_component(folder ${library} DIRECTORY)
    if(NOT folder MATCHES "^(/usr)?/lib(64|/${CMAKE_LIBRARY_ARCHITECTURE})?$")
      list(APPEND CMAKE_INSTALL_RPATH ${folder})
    endif()
  endforeach()
  set(CMAKE_INSTALL_RPATH ${CMAKE_INSTALL_RPATH} PARENT_SCOPE)
endfunction()
