# umx_strict_warnings(): turns on the project's warnings for the current folder and those below it.
macro(umx_strict_warnings)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
                      -Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wundef -Wvla
                      -Wwrite-strings $<$<BOOL:${UMX_WERROR}>:-Werror>)
endmacro()
