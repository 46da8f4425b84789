/* The fixed ways in which DPP and ds_swizzle_b32 pass values between lanes. */
#ifndef UMX_EMU_ISA_CROSS_LANE_H
#define UMX_EMU_ISA_CROSS_LANE_H

#include "emu/isa/core/lanes.h"

/** The offsets from here on choose the rotate and FFT modes, which are not run. */
enum { ISA_FIRST_UNKNOWN_SWIZZLE = 0xc000 };

struct isa_lane_pattern {
    uint8_t from[ISA_LANES]; /**< The lane that each one reads, or a greater number for none. */
    uint64_t enabled;        /**< The other lanes are left alone. */
    bool takes_zero; /**< A lane with no active source reads 0, instead of being left alone. */
};

/** For a ds_swizzle_b32, or an instruction with DPP. */
struct isa_lane_pattern isa_pattern_of(const struct isa_instruction *instruction);

#endif
