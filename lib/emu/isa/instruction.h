/* Opcodes, and instructions as they are kept once decoded. */
#ifndef UMX_EMU_ISA_INSTRUCTION_H
#define UMX_EMU_ISA_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct isa_instruction;
struct isa_lanes;
struct isa_matrix;
struct isa_wave;

/** What a wave does after an instruction, in the order of how soon it can go on. */
enum isa_step {
    ISA_NEXT,
    ISA_WAITING, /**< It sleeps or polls, so others should run first. */
    ISA_AT_BARRIER,
    ISA_ENDED,
    ISA_STOPPED, /**< The dispatch cannot go on; the core's result says why. */
};

typedef enum isa_step isa_handler(struct isa_wave *wave, const struct isa_instruction *instruction);

/** All opcodes share one numbering: the encoding's own number plus one of these. The vector ALU's
 *  are numbered as in VOP3, and flat, global, scratch and buffer instructions share theirs. */
enum {
    VOPC = 0x000,
    VOP2 = 0x100,
    VOP1 = 0x140,
    VOP3 = 0x000,
    VOP3P = 0x380,
    SOP2 = 0x400,
    SOPK = 0x480,
    SOP1 = 0x500,
    SOPC = 0x600,
    SOPP = 0x680,
    SMEM = 0x700,
    DS = 0x800,
    VMEM = 0x900,
    /** Global and scratch loads into LDS, whose numbers mean something else for a buffer. */
    VMEM_TO_LDS = 0x980,
    IMAGE = 0xa00,
    ISA_OPCODES = 0xa80,
};

/** In order of width. */
enum isa_type {
    ISA_NONE,
    ISA_U16,
    ISA_I16,
    ISA_F16,
    ISA_U32,
    ISA_I32,
    ISA_F32,
    ISA_U64,
    ISA_I64,
    ISA_F64,
};

enum isa_trait {
    /* Vector ALU. A flag is one bit for each lane, in VCC or another pair of scalar registers. */
    FLAG_IN = 1 << 0,
    FLAG_OUT = 1 << 1,
    SETS_EXEC = 1 << 2,   /**< Scalar too: the result also goes to EXEC. */
    ACCUMULATES = 1 << 3, /**< The third source is the destination. */
    LITERAL_B = 1 << 4,   /**< The second source is the word after the instruction. */
    LITERAL_C = 1 << 5,   /**< The third is. */
    SATURATES = 1 << 6,   /**< An integer operation that honours the clamp bit. */
    HALVES = 1 << 7,      /**< op_sel picks the 16-bit halves to read and write. */
    KEEPS_HIGH = 1 << 8,  /**< The result replaces only the low half of its register. */
    KEEPS_LOW = 1 << 9,  /**< Only the high half. Both mark d16 accesses too, which keep nothing. */
    PACKED = 1 << 10,    /**< Runs on both halves of its operands. */
    MIXED = 1 << 11,     /**< Each source is either f32 or f16. */
    DOT = 1 << 12,       /**< The first two sources are pairs, with modifiers for each half. */
    FROM_ACC = 1 << 13,  /**< The source is an accumulator register. */
    TO_ACC = 1 << 14,    /**< The destination is. */
    INT_TESTS = 1 << 15, /**< Stands for 8 opcodes, one for each comparison. */
    FLOAT_TESTS = 1 << 16, /**< Stands for 16. */
    MULTIPLIES = 1 << 17,  /**< The operation gets the full product in place of the first source. */
    /* Scalar ALU */
    NONZERO = 1 << 18,    /**< SCC tells whether the result is other than 0. */
    SAVES_EXEC = 1 << 19, /**< The result goes to EXEC, and the old EXEC to the destination. */
    /* Memory */
    SIGNED = 1 << 20,
    STORES = 1 << 21,
    RETURNS = 1 << 22,     /**< An LDS atomic that gives the old value. */
    STRIDE_64 = 1 << 23,   /**< The two offsets count in 64 elements. */
    BUFFER = 1 << 24,      /**< A scalar access through a buffer descriptor. */
    DEVICE_WIDE = 1 << 25, /**< Has the gds bit, which no other LDS instruction may. */
    /* Any. An opcode with neither is the same on both targets. */
    GFX90A_ONLY = 1 << 26,
    GFX942_ONLY = 1 << 27,
    /* Vector ALU again */
    ONE_BYTE = 1 << 28,     /**< The result replaces the byte that op_sel picks. */
    OWN_ROUNDING = 1 << 29, /**< It rounds in one way, whatever the wave's mode. */
    /* Memory again */
    CONVERTS = 1 << 30, /**< The data are in the format that the descriptor names. */
};

struct isa_opcode {
    const char *name; /**< Without the prefix for VMEM; with %s for the test in a comparison. */
    isa_handler *run; /**< NULL where the decoder chooses by the modifiers, or if unsupported. */
    void (*lanes)(const struct isa_lanes *lanes);
    uint32_t traits;
    uint16_t number;
    uint8_t result;     /**< An isa_type. */
    uint8_t sources[3]; /**< Likewise. */
    uint8_t bytes;      /**< Moved for each lane. */
    uint8_t atomic;     /**< An isa_atomic_op. */
    /** NULL unless it is a matrix instruction. */
    const struct isa_matrix *matrix;
};

enum isa_operand_kind { ISA_ABSENT, ISA_VGPR, ISA_SGPR, ISA_CONSTANT, ISA_STATUS };

/** Bits of a register. A width of 0 means all of it. */
struct isa_field {
    uint8_t shift;
    uint8_t width;
};

struct isa_operand {
    uint64_t value; /**< The constant, or the register's number. */
    uint8_t kind;
    uint8_t type;
    struct isa_field field;
    bool sign_extend;
    bool absolute;
    bool negate;
    bool widen; /**< An f16 that the operation takes as f32. */
};

/** What becomes of the destination's bits outside its field, numbered as in SDWA. */
enum isa_rest { ISA_REST_ZERO, ISA_REST_SIGN, ISA_REST_KEPT };

struct isa_modifiers {
    struct isa_field field;
    uint8_t rest;
    uint8_t scale; /**< omod: times 1, 2, 4 or 1/2. */
    bool clamp;
    bool dpp;
    bool dpp_zero;      /**< A lane with no source reads 0, instead of being left alone. */
    uint8_t dpp_enable; /**< Four bits for banks, then four for rows. */
    uint16_t dpp_control;
    /** For the low and the high result of a packed operation, a bit for each source. */
    uint8_t takes_high[2];
    uint8_t negates[2];
};

/** Named as in AMD's guides. matrix.h and core/matrix.c say what they do. */
struct isa_matrix_modifiers {
    uint8_t cbsz, abid, blgp;
};

enum isa_segment { ISA_FLAT, ISA_SCRATCH, ISA_GLOBAL, ISA_BUFFER };

/** Who must see an access, as far as its instruction tells. On gfx90a none does. */
enum isa_scope { ISA_SCOPE_UNKNOWN, ISA_SCOPE_GROUP, ISA_SCOPE_DEVICE, ISA_SCOPE_SYSTEM };

struct isa_addressing {
    struct isa_operand base; /**< A scalar address, or the first register of a descriptor. */
    uint8_t segment;
    uint8_t scope;  /**< An atomic has ISA_SCOPE_DEVICE for any scope short of the system's. */
    bool coherent;  /**< A load passes L1 by. An atomic returns the old value. */
    bool streaming; /**< Non-temporal. On gfx90a, such a load is also coherent. */
    bool indexed;
    bool offset; /**< A buffer or scratch address has a vector register for its offset. */
    bool into_lds;
    uint8_t components; /**< With CONVERTS: a bit for each one that has a register. */
    bool in_texels;     /**< A sample's coordinates are, whatever the sampler says. */
};

/** Memory instructions keep their vector address, data, and second data, scalar offset or
 *  sampler in @c source, in that order. */
struct isa_instruction {
    uint64_t pc;
    uint64_t stamp; /**< Valid while it equals the core's. */
    isa_handler *run;
    const struct isa_opcode *opcode;
    uint16_t number;
    uint16_t destination;
    uint8_t flag_destination;
    uint8_t bytes;
    uint8_t vector_cycles; /**< For which it occupies a SIMD. */
    int32_t immediate;
    struct isa_matrix_modifiers matrix;
    struct isa_operand source[3];
    union {
        struct {
            struct isa_operand flag;
            struct isa_modifiers modifiers;
        };
        struct isa_addressing addressing;
    };
};

/** Opcodes that have a name here and nothing else. Like every table, it ends at a NULL name. */
extern const struct isa_opcode isa_unsupported_opcodes[];

static inline uint32_t isa_bits(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & (UINT32_MAX >> (31 - high + low));
}

static inline bool isa_bit(uint64_t word, unsigned bit)
{
    return word >> bit & 1;
}

/** Extends the sign of the low @p width bits, 1 to 32. */
static inline int32_t isa_signed(uint32_t value, unsigned width)
{
    return (int32_t)(value << (32 - width)) >> (32 - width);
}

static inline bool isa_is_vmem_atomic(unsigned number)
{
    return number >= VMEM + 0x40 && number < VMEM_TO_LDS;
}

/** For an LDS instruction with two addresses: the bytes that the first or the second adds. */
static inline uint32_t isa_paired_offset(const struct isa_instruction *instruction, unsigned which)
{
    const struct isa_opcode *opcode = instruction->opcode;
    uint32_t elements = (uint32_t)instruction->immediate >> 8 * which & 0xff;
    return elements * opcode->bytes * (opcode->traits & STRIDE_64 ? 64 : 1);
}

static inline bool isa_is_wide(unsigned type)
{
    return type >= ISA_U64;
}

/** The 32-bit registers that a value of this @p type takes. */
static inline unsigned isa_words_of(unsigned type)
{
    return isa_is_wide(type) ? 2 : type != ISA_NONE;
}

static inline bool isa_is_half(unsigned type)
{
    return type >= ISA_U16 && type <= ISA_F16;
}

static inline bool isa_is_float(unsigned type)
{
    return type == ISA_F16 || type == ISA_F32 || type == ISA_F64;
}

/** Whether the result or a source of @p opcode has a type of that sort. */
static inline bool isa_has_operand(const struct isa_opcode *opcode, bool (*is_sort)(unsigned type))
{
    return is_sort(opcode->result) || is_sort(opcode->sources[0]) || is_sort(opcode->sources[1]) ||
           is_sort(opcode->sources[2]);
}

#endif
