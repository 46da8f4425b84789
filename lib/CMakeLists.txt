umx_strict_warnings()

add_subdirectory(emu)
