# The installed tree. Each file in it finds the others by a relative path, so it can be moved.

include(CMakePackageConfigHelpers)

set(generated ${PROJECT_BINARY_DIR}/package)
set(module_folder ${CMAKE_INSTALL_DATADIR}/modulefiles/umx)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/umx)
if(CMAKE_INSTALL_LIBDIR STREQUAL "lib64" AND CMAKE_LIBRARY_ARCHITECTURE)
  set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/umx) # Debian's CMake does not search lib64.
endif()

# Fills in <name>.in, for a file that is to be installed in <folder>. @TO_PREFIX@ is the path
# from that folder to the prefix. @BINDIR@ and the other folders are relative to the prefix.
function(_umx_fill_in name folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH TO_PREFIX ${folder} ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" TO_PREFIX ${TO_PREFIX})
  foreach(part BINDIR INCLUDEDIR LIBDIR MANDIR)
    file(RELATIVE_PATH ${part} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${part}})
  endforeach()
  configure_file(cmake/package/${name}.in ${generated}/${name} @ONLY)
endfunction()

install(TARGETS umx EXPORT umxTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS umx-static EXPORT umxStaticTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY lib/include/ TYPE INCLUDE FILES_MATCHING PATTERN *.h PATTERN *.hpp)
install(FILES ${UMX_FORTRAN_SOURCE} TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright) # Where Debian looks for it.
# Files are chosen by name, to leave out what the labs build. Each lab has a script named check.
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN man EXCLUDE
        REGEX "\\.(c|cu|cpp|f90|h|hip|log|md|png|sbatch|sh|svg)$|/examples/[^/]*\\.json$" PATTERN check PERMISSIONS
        OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

if(UMX_BUILD_TOOLS)
  get_property(probes GLOBAL PROPERTY UMX_PROBES)
  install(TARGETS umx-cli EXPORT umxTargets)
  install(TARGETS umx-emu umx-trace umx-check umx-swap ${probes})
  install(FILES cmake/package/completion.bash RENAME umx
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

_umx_fill_in(umx.pc ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${generated}/umx.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

_umx_fill_in(modulefile ${module_folder})
install(FILES ${generated}/modulefile DESTINATION ${module_folder} RENAME ${PROJECT_VERSION})

write_basic_package_version_file(${generated}/umxConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT umxTargets NAMESPACE umx:: DESTINATION ${package_folder})
install(EXPORT umxStaticTargets NAMESPACE umx:: DESTINATION ${package_folder})
install(FILES cmake/package/umxConfig.cmake ${generated}/umxConfigVersion.cmake
              cmake/UmxBuilds.cmake cmake/UmxCuda.cmake cmake/UmxFortran.cmake
              cmake/UmxHip.cmake cmake/UmxVariants.cmake
        DESTINATION ${package_folder})
