add_subdirectory(isa)

# Everything but the interposed symbols, so that tests can link it without being hooked.
add_library(umx-emu-driver STATIC
  driver/aql.c driver/buffers.c driver/device.c driver/events.c driver/fault.c driver/intervals.c
  driver/libc.c driver/memory.c driver/objects.c driver/paging.c driver/platforms.c driver/queues.c
  driver/report.c driver/requests.c driver/sdma.c driver/settings.c driver/shadow.c driver/smi.c
  driver/spans.c driver/stats.c driver/submission.c driver/svm.c driver/symbols.c driver/sysfs.c
  driver/touch.c driver/vma.c driver/witness.c timing/clock.c timing/cost.c timing/rates.c
  ../base/controls.c ../base/spelling.c ../binary/gpu_name.c ../binary/processors.c
  ../binary/target.c ../journal/writer.c)
target_link_libraries(umx-emu-driver PUBLIC umx-emu-isa Threads::Threads ${CMAKE_DL_LIBS} m)

add_library(umx-emu SHARED
  driver/hook_directories.c driver/hook_drm.c driver/hook_files.c driver/hook_memory.c
  driver/hook_objects.c driver/hook_process.c driver/hook_signals.c)
target_link_libraries(umx-emu PRIVATE umx-emu-driver)
# Fortified headers define open() inline, which would clash with the hooks.
target_compile_options(umx-emu PRIVATE -U_FORTIFY_SOURCE)
target_link_options(umx-emu PRIVATE LINKER:--as-needed)
