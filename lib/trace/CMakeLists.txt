# What `umx trace` makes of the records.
add_library(umx-findings STATIC
  allocations.c code.c coverage.c document.c filter.c findings.c screen.c sites.c timeline.c
  unobserved.c wording.c
  model/accesses.c model/blocks.c model/faults.c model/frames.c model/hazards.c model/lifetimes.c
  model/model.c model/movement.c model/pages.c model/trees.c ../journal/reader.c
)
target_link_libraries(umx-findings PUBLIC umx-doctor)

# The preloaded library shares some sources with libumx, and links nothing of it.
add_library(umx-trace SHARED
  preload/allocations.c preload/copies.c preload/crash.c preload/gaps.c preload/hook.c
  preload/kernels.c preload/launches.c preload/loader.c preload/lookups.c preload/metadata.c
  preload/others.c preload/questions.c preload/spare_stack.c preload/stack.c preload/system.c
  preload/unwinding.c preload/waits.c preload/watch.c
  ../base/error.c ../base/job.c ../journal/writer.c ../observe/counters.c ../observe/events.c
  ../observe/moves.c ../observe/smi.c ../platform/sysfs.c ../platform/topology.c
)
target_link_libraries(umx-trace PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/preload/exports.map)
set(replaceable ${CMAKE_CURRENT_SOURCE_DIR}/preload/replaceable.list)
target_link_options(umx-trace PRIVATE LINKER:-z,defs,-z,now LINKER:--version-script=${exports}
                    LINKER:--dynamic-list=${replaceable})
set_target_properties(umx-trace PROPERTIES LINK_DEPENDS "${exports};${replaceable}")
