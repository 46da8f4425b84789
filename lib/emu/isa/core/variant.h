/* Every external symbol of core/, renamed in the build that uses AVX2. */
#ifndef UMX_EMU_ISA_VARIANT_H
#define UMX_EMU_ISA_VARIANT_H

#ifdef ISA_BUILDING_AVX2
#define isa_arithmetic_opcodes isa_arithmetic_opcodes_avx2
#define isa_atomic isa_atomic_avx2
#define isa_control_opcodes isa_control_opcodes_avx2
#define isa_cross_lane_opcodes isa_cross_lane_opcodes_avx2
#define isa_decode isa_decode_avx2
#define isa_decode_source isa_decode_source_avx2
#define isa_decode_vector isa_decode_vector_avx2
#define isa_dpp isa_dpp_avx2
#define isa_fetch isa_fetch_avx2
#define isa_find_opcode isa_find_opcode_avx2
#define isa_grid_barrier_opcodes isa_grid_barrier_opcodes_avx2
#define isa_half_source isa_half_source_avx2
#define isa_lds_opcodes isa_lds_opcodes_avx2
#define isa_locate isa_locate_avx2
#define isa_matrix_opcodes isa_matrix_opcodes_avx2
#define isa_memory_opcodes isa_memory_opcodes_avx2
#define isa_name isa_name_avx2
#define isa_pack isa_pack_avx2
#define isa_pattern_of isa_pattern_of_avx2
#define isa_run_dot isa_run_dot_avx2
#define isa_run_modified isa_run_modified_avx2
#define isa_run_packed isa_run_packed_avx2
#define isa_run_plain isa_run_plain_avx2
#define isa_scalar_memory_opcodes isa_scalar_memory_opcodes_avx2
#define isa_scalar_opcodes isa_scalar_opcodes_avx2
#define isa_texture_opcodes isa_texture_opcodes_avx2
#define isa_transfer isa_transfer_avx2
#define isa_unpack isa_unpack_avx2
#define isa_vector_finish isa_vector_finish_avx2
#define isa_vector_source isa_vector_source_avx2
#endif

#endif
