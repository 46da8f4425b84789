# The style sheet goes into the program as an array of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report.css)
file(READ report.css bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(CONFIGURE OUTPUT report_css.inc CONTENT "${bytes}\n")

add_library(umx-report STATIC
  behaviour.c check.c csv.c figures.c fleet.c html.c jobs.c markdown.c merge.c page.c peers.c
  port.c report.c screen.c speed.c summary.c svg.c tables.c traces.c
)
target_include_directories(umx-report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(umx-report PUBLIC umx-doctor umx-findings)
