add_subdirectory(isa)

# Everything but the interposed symbols, so that tests can link it without being hooked.
add_library(umx-emu-driver STATIC
  kfd/allocations.c kfd/ipc.c kfd/objects.c kfd/requests.c kfd/storage.c kfd/svm.c kfd/sysfs.c
  kfd/topology.c kfd/tree.c
  queues/aql.c queues/pace.c queues/prefetches.c queues/queues.c queues/sdma.c queues/submission.c
  queues/spins.c queues/turns.c
  memory/buffers.c memory/checks.c memory/fault.c memory/lock.c memory/memory.c memory/paging.c
  memory/shadow.c memory/smi.c memory/spans.c memory/stats.c memory/symbols.c memory/touch.c
  memory/huge.c memory/moves.c memory/refusal.c memory/scan.c memory/watch.c memory/witness.c
  memory/lighten.c memory/lull.c memory/sweep.c
  device/device.c device/events.c device/machine.c device/platforms.c device/settings.c
  device/shares.c host/limits.c
  host/descriptors.c host/intervals.c host/libc.c host/report.c host/threads.c host/vma.c
  timing/clock.c timing/cost.c timing/kernel.c timing/rates.c timing/sharing.c timing/wiring.c
  ../base/controls.c ../base/demangle.c ../base/spelling.c
  ../gpus/catalogue.c ../gpus/gpu_name.c ../gpus/processors.c ../gpus/published.c ../gpus/target.c
  ../journal/writer.c
)
target_link_libraries(umx-emu-driver PUBLIC umx-emu-isa Threads::Threads ${CMAKE_DL_LIBS} m)

add_library(umx-emu SHARED
  hooks/callers.c hooks/directories.c hooks/drm.c hooks/files.c hooks/host_clock.c hooks/memory.c
  hooks/objects.c hooks/process.c hooks/release.c hooks/signals.c hooks/sleeps.c hooks/timers.c
  hooks/forks.c hooks/hip_events.c hooks/limits.c hooks/pools.c hooks/versioned.c
)
target_link_libraries(umx-emu PRIVATE umx-emu-driver)
# Fortified headers define open() inline, which would clash with the hooks.
target_compile_options(umx-emu PRIVATE -U_FORTIFY_SOURCE)
target_link_options(umx-emu PRIVATE LINKER:--as-needed
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hooks/versioned.map)
