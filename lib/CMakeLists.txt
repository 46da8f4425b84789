umx_product_flags()

add_library(umx-objects OBJECT
  alloc/adopt.c alloc/alloc.c alloc/backing.c alloc/dump.c alloc/index.c alloc/leaks.c alloc/list.c
  alloc/process.c alloc/query.c alloc/record.c alloc/registry.c alloc/steer.c alloc/totals.c
  alloc/watch.c
  base/controls.c base/error.c base/job.c base/json.c base/json_packed.c base/json_read.c
  base/json_write.c base/list.c base/names.c base/output.c base/shape.c base/spelling.c
  binary/archive.c binary/binary.c binary/bundle.c binary/code.c binary/decoder.c binary/elf_file.c
  binary/gpu_name.c binary/host.c binary/kpack.c binary/match.c binary/md5.c binary/offload.c
  binary/processors.c binary/span.c binary/target.c
  observe/counters.c observe/events.c observe/moves.c observe/residency.c observe/smi.c
  platform/behaviour.c platform/binding.c platform/cpus.c platform/kinds.c
  platform/published.c platform/sysfs.c platform/topology.c platform/xnack.c
  runtime/cuda.c runtime/hip.c runtime/host.c runtime/library.c runtime/runtime.c
  runtime/vendor.c
)
target_compile_definitions(umx-objects PRIVATE UMX_VERSION="${PROJECT_VERSION}")
target_compile_options(umx-objects PRIVATE -fno-semantic-interposition -fno-plt)
target_link_libraries(umx-objects PUBLIC PkgConfig::JANSSON PkgConfig::NUMA Threads::Threads
                      PkgConfig::UMX_COMPRESSION ${CMAKE_DL_LIBS} m)

# nodelete: the event listener's thread runs the library's code until the process ends.
add_library(umx SHARED)
add_library(umx::umx ALIAS umx)
target_link_libraries(umx PRIVATE umx-objects)
target_include_directories(umx INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_options(umx PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/umx.map
                    LINKER:-z,nodelete)
set_target_properties(umx PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/umx.map)

# The project's own programs link this one, which also gives them the internal headers' functions.
add_library(umx-static STATIC)
add_library(umx::static ALIAS umx-static)
target_link_libraries(umx-static PUBLIC $<BUILD_INTERFACE:umx-objects>
                      "$<INSTALL_INTERFACE:PkgConfig::umx_static;pthread;${CMAKE_DL_LIBS};m>")
target_include_directories(umx-static INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(umx-static PROPERTIES OUTPUT_NAME umx EXPORT_NAME static)

add_subdirectory(advise EXCLUDE_FROM_ALL)
if(NOT UMX_BUILD_TOOLS)
  return()
endif()

add_library(umx-results STATIC
  base/text.c results/conclusions.c results/machine.c results/rows.c results/screen.c
  results/screen_atomics.c results/screen_machine.c results/screen_placement.c
  results/screen_rates.c results/table.c
)
target_link_libraries(umx-results PUBLIC umx-static)

add_library(umx-doctor STATIC
  doctor/answer.c doctor/answer_screen.c doctor/archives.c doctor/atomics.c doctor/case.c doctor/comgr.c
  doctor/devices.c doctor/dynamic.c doctor/evidence.c doctor/files.c doctor/fixes.c doctor/inspect.c
  doctor/inspect_screen.c doctor/judge.c doctor/lines.c doctor/loader.c doctor/log.c
  doctor/release.c doctor/settings.c doctor/symbols.c doctor/walk.c
)
target_link_libraries(umx-doctor PUBLIC umx-results)

add_subdirectory(emu)
add_subdirectory(report)
add_subdirectory(trace)
