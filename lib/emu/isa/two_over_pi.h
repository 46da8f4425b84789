/* The constant with which the maths library reduces large angles. */
#ifndef UMX_EMU_ISA_TWO_OVER_PI_H
#define UMX_EMU_ISA_TWO_OVER_PI_H

#include <stdint.h>

/** The 53 bits of 2/pi that follow the first @p skip after the binary point. */
uint64_t isa_two_over_pi(unsigned skip);

#endif
