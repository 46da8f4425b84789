# core/ executes instructions. On x86-64 it is built twice, and core/variant.h keeps the two sets
# of symbols apart.
set(core_sources
    core/arithmetic.c core/atomics.c core/control.c core/cross_lane.c core/decode.c
    core/decode_vector.c core/fetch.c core/grid_barrier.c core/lds.c core/matrix.c core/memory.c
    core/opcodes.c core/packed.c core/scalar.c core/scalar_memory.c core/staging.c core/textures.c
    core/transfer.c core/vector.c)
set(core_options -ffp-contract=off -fno-math-errno -fno-trapping-math $<$<NOT:$<CONFIG:Debug>>:-O3>)

add_library(umx-emu-isa STATIC
            dispatch.c engines.c entry.c group.c image.c liveness.c observe.c pool.c reuse.c
            schedule.c target.c texels.c tlb.c two_over_pi.c unsupported.c wave.c worker.c
            core/execute.c ${core_sources})
target_compile_options(umx-emu-isa PRIVATE ${core_options})
target_link_libraries(umx-emu-isa PUBLIC Threads::Threads m)
set(translator ISA_HAS_TRANSLATOR=$<BOOL:${UMX_HAVE_TRANSLATOR}>)
target_compile_definitions(umx-emu-isa PUBLIC ${translator})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # quick/ runs blocks of instructions. Its work on rows is built for each width of vectors.
  set(row_sources quick/arithmetic.c quick/comparisons.c quick/cross_lane.c quick/global.c
                  quick/lds.c quick/private.c quick/tour.c)
  add_library(umx-emu-isa-avx2 OBJECT ${core_sources} ${row_sources}
              quick/control.c quick/execute.c quick/making.c quick/plan.c quick/plan_arithmetic.c
              quick/plan_cross_lane.c quick/plan_memory.c quick/scalar.c quick/scalar_loads.c)
  add_library(umx-emu-isa-avx512 OBJECT ${row_sources})
  target_compile_options(umx-emu-isa-avx512 PRIVATE
                         -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
  foreach(build umx-emu-isa-avx2 umx-emu-isa-avx512)
    target_compile_options(${build} PRIVATE ${core_options} -mavx2 -mfma -mbmi -mbmi2 -mlzcnt)
    target_compile_definitions(${build} PRIVATE ISA_BUILDING_AVX2 ${translator})
    target_sources(umx-emu-isa PRIVATE $<TARGET_OBJECTS:${build}>)
  endforeach()
  target_compile_definitions(umx-emu-isa PRIVATE ISA_HAVE_AVX2)

  # translate/ turns the blocks that run most into AVX-512 code.
  if(UMX_HAVE_TRANSLATOR)
    target_sources(umx-emu-isa-avx2 PRIVATE
                   translate/ahead.c translate/block.c translate/code.c translate/control.c
                   translate/exits.c translate/float_recipes.c
                   translate/graph.c translate/integer_recipes.c translate/lds.c translate/loop.c
                   translate/registers.c translate/run.c translate/scalar.c translate/store.c
                   translate/vector.c)
    target_sources(umx-emu-isa-avx512 PRIVATE translate/lds_guard.c)
    target_include_directories(umx-emu-isa-avx2 SYSTEM PRIVATE ${UMX_ZYDIS_INCLUDE})
    target_link_libraries(umx-emu-isa PUBLIC ${UMX_ZYDIS_LIBRARY})
  endif()
endif()
