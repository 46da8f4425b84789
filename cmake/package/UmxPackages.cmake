# `cpack` in the build folder makes a tarball, and a .deb where dpkg's tools and `file` are.

set(CPACK_GENERATOR TGZ)
find_program(UMX_DPKG_SHLIBDEPS dpkg-shlibdeps)
find_program(UMX_FILE file)
if(UMX_DPKG_SHLIBDEPS AND UMX_FILE)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_CONTACT "The umx authors" CACHE STRING "The maintainer that a package names")
set(CPACK_PACKAGE_FILE_NAME umx-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
string(JOIN "\n" CPACK_PACKAGE_DESCRIPTION
       "A C library that tags allocations and records their grain and migration,"
       "probes that show what each HIP allocator does, tools that trace a program"
       "and explain hipErrorNoBinaryForGpu, and an emulated AMD MI250X.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/UmxPackageModes.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "/__pycache__/" "^${PROJECT_BINARY_DIR}/"
    "^${PROJECT_SOURCE_DIR}/build(-[^/]*)?/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS numactl)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, hipcc")

# With this, the package of a program that links libumx gets a dependency on umx's package.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/package/shlibs)
file(WRITE ${CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA}
     "libumx ${PROJECT_VERSION_MAJOR} umx (>= ${PROJECT_VERSION})\n")

# dpkg-shlibdeps can name a library's package only if that has a shlibs file, which a vendor's own
# package of ROCm may lack.
if(UMX_DPKG_SHLIBDEPS AND UMX_HAVE_HIP)
  file(REAL_PATH ${UMX_HIP_LIBRARY} runtime)
  execute_process(COMMAND dpkg-query --search ${runtime} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(NOT runtime MATCHES "^/usr/lib/" AND owner MATCHES "^([a-z0-9.+-]+):")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS ${CMAKE_MATCH_1})
  endif()
endif()

include(CPack)
