# Everything but the interposed symbols, so that tests can link it without being hooked.
add_library(umx-check-parts STATIC bits.c extents.c ../order/blocking.c ../order/order.c)

# The preloaded library shares the tracer's view of the loader, and links nothing of umx.
add_library(umx-check SHARED
  blocks.c calls.c checker.c copies.c cpu.c faults.c graphs.c guards.c jobs.c lifetimes.c
  operations.c progress.c queries.c races.c settle.c sharing.c state.c store.c system_calls.c
  tally.c traps.c unset.c uses.c visits.c waste.c watchpoints.c
  ../tracer/loader.c
)
target_link_libraries(umx-check PRIVATE umx-check-parts Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(umx-check PRIVATE LINKER:-z,defs,-z,now)
target_compile_options(umx-check PRIVATE -U_FORTIFY_SOURCE)
