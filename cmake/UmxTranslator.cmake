# Finds Zydis, with which the emulator writes x86-64 code. Sets UMX_HAVE_TRANSLATOR, or else
# UMX_WHY_NO_TRANSLATOR.

set(UMX_HAVE_TRANSLATOR FALSE)
if(NOT UMX_WITH_TRANSLATOR)
  set(UMX_WHY_NO_TRANSLATOR "UMX_WITH_TRANSLATOR is OFF")
elseif(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(UMX_WHY_NO_TRANSLATOR "it writes x86-64 code only")
else()
  find_path(UMX_ZYDIS_INCLUDE Zydis/Encoder.h) # Releases before 4 have no encoder.
  find_library(UMX_ZYDIS_LIBRARY Zydis)
  if(UMX_ZYDIS_INCLUDE AND UMX_ZYDIS_LIBRARY)
    set(UMX_HAVE_TRANSLATOR TRUE)
  else()
    set(UMX_WHY_NO_TRANSLATOR "Zydis 4 is not found (Debian's libzydis-dev)")
  endif()
endif()
