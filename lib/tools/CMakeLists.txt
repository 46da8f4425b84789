# One static library for each folder, from the lowest layer up. The probes link the first three.
add_library(umx-render STATIC
  render/fill.c render/html.c render/markdown.c render/page.c render/plot.c render/points.c
  render/svg.c render/table.c render/terminal.c
  ../base/text.c
)
target_link_libraries(umx-render PUBLIC umx-static)
# The style sheet goes into the program as an array of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS render/page.css)
file(READ render/page.css bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(CONFIGURE OUTPUT page_css.inc CONTENT "${bytes}\n")
target_include_directories(umx-render PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_library(umx-options STATIC
  options/help.c options/memory.c options/options.c options/output.c options/protect.c
  options/values.c
)
target_link_libraries(umx-options PUBLIC umx-render)

add_library(umx-results STATIC
  results/cells.c results/conclusions.c results/facts.c results/machine.c results/machine_screen.c
  results/pairs.c results/probes.c results/rows.c results/rules.c results/rules_apu.c
  results/rules_pairs.c results/severity.c results/survey.c results/tables_allocation.c
  results/tables_atomics.c results/tables_placement.c results/tables_rates.c
  results/levels.c results/rules_times.c results/stability.c results/tables_latency.c
)
target_link_libraries(umx-results PUBLIC umx-render)

add_library(umx-launch STATIC
  launch/child.c launch/cuda.c launch/emulation.c launch/locate.c launch/preload.c launch/rank.c
  launch/supervise.c
)
target_link_libraries(umx-launch PUBLIC umx-options)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(umx-launch PRIVATE UMX_BIN_TO_LIB="${bin_to_lib}")

add_library(umx-disassemble STATIC
  disassemble/atomics.c disassemble/comgr.c disassemble/symbols.c
  ../base/demangle.c
)
target_link_libraries(umx-disassemble PUBLIC umx-render)

add_library(umx-doctor STATIC
  doctor/advice.c doctor/answer.c doctor/answer_screen.c doctor/archives.c doctor/case.c
  doctor/devices.c doctor/dynamic.c doctor/evidence.c doctor/files.c doctor/fixes.c doctor/folds.c
  doctor/inspect.c doctor/inspect_screen.c doctor/judge.c doctor/lines.c doctor/loader.c
  doctor/log.c doctor/log_devices.c doctor/openmp.c doctor/packages.c doctor/patterns.c
  doctor/read_builds.c doctor/read_gpus.c doctor/read_libraries.c doctor/read_runtime.c
  doctor/release.c doctor/remarks.c doctor/reports.c doctor/settings.c doctor/walk.c
)
target_link_libraries(umx-doctor PUBLIC umx-disassemble umx-results)

add_library(umx-findings STATIC
  trace/allocations.c trace/causes.c trace/checks.c trace/code.c trace/coverage.c trace/document.c
  trace/filter.c trace/findings.c trace/fold.c trace/gpus.c trace/keep.c trace/misuse_words.c
  trace/node_words.c trace/reading.c
  trace/recorder.c trace/screen.c trace/sites.c trace/timeline.c trace/times.c trace/unobserved.c
  trace/verdict.c trace/words.c
  trace/cuda_code.c trace/cuda_document.c trace/cuda_words.c
  trace/model/accesses.c trace/model/apply.c trace/model/blocks.c trace/model/faults.c
  trace/model/frames.c trace/model/hazards.c trace/model/lifetimes.c trace/model/misuses.c
  trace/model/model.c trace/model/movement.c trace/model/pages.c trace/model/peers.c
  trace/model/staging.c trace/model/suspects.c trace/model/trees.c
  trace/map_words.c trace/model/maps.c trace/openmp_words.c trace/regions.c
  trace/model/array_gaps.c trace/model/arrays.c trace/offload.c
  ../journal/reader.c ../order/blocking.c ../order/order.c
)
target_link_libraries(umx-findings PUBLIC umx-disassemble umx-launch umx-results)

add_library(umx-report STATIC
  report/behaviour.c report/check.c report/csv.c report/draft.c report/figures.c report/findings.c
  report/fleet.c report/jobs.c report/links.c report/machines.c report/merge.c report/peers.c
  report/port.c report/report.c report/sections.c report/speed.c report/summary.c report/tables.c
  report/terms.c report/traces.c
)
target_link_libraries(umx-report PUBLIC umx-findings)

add_library(umx-advisor STATIC
  advise/answer.c advise/commands.c advise/decide.c advise/files.c advise/kokkos.c advise/names.c advise/overlap.c
  advise/pool.c advise/port.c advise/recipe.c advise/screen.c advise/screen_sites.c advise/seen.c advise/site.c
  advise/cuda_traits.c advise/from_cuda.c advise/noise.c advise/despite_noise.c
  advise/sites.c advise/summary.c advise/users.c advise/words.c advise/workload.c
  advise/omp_answer.c advise/omp_cost.c advise/omp_decide.c advise/omp_job.c advise/omp_screen.c
  advise/omp_words.c
)
target_link_libraries(umx-advisor PUBLIC umx-findings)

add_library(umx-trial STATIC
  try/result.c try/run.c try/sites.c try/trial.c try/verdict.c
)
target_link_libraries(umx-trial PUBLIC umx-findings)

add_library(umx-survey STATIC
  survey/gpu.c survey/keep.c survey/machine.c survey/no_binary.c survey/plan.c survey/run.c
  survey/rounds.c survey/survey.c
)
target_link_libraries(umx-survey PUBLIC umx-doctor umx-launch)

umx_remember_runtimes()
add_executable(umx-cli
  cli/advise.c cli/binaries.c cli/doctor.c cli/emulate.c cli/info.c cli/inspect.c cli/main.c
  cli/report.c cli/survey.c cli/trace.c cli/try.c
)
if(NOT UMX_SANITIZE) # A sanitizer has to be the first to see each allocation.
  target_sources(umx-cli PRIVATE cli/heap.c)
endif()
target_link_libraries(umx-cli PRIVATE umx-advisor umx-report umx-survey umx-trial)
set_target_properties(umx-cli PROPERTIES OUTPUT_NAME umx EXPORT_NAME cli)
add_executable(umx::cli ALIAS umx-cli)
