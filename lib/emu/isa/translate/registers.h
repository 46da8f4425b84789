/* Keeps the nodes of a graph in the host's vector and mask registers while its code is written. */
#ifndef UMX_EMU_ISA_TRANSLATE_REGISTERS_H
#define UMX_EMU_ISA_TRANSLATE_REGISTERS_H

#include "emu/isa/translate/store.h"

/** In the loop, this register has the number of the part's first lane. */
#define FIRST_LANE ZYDIS_REGISTER_RCX

/** There are 32 vector registers, which are numbered first, and 8 for masks. */
enum { ISA_FIRST_MASK = 32, ISA_HOST_REGISTERS = 40, ISA_NO_REGISTER = UINT8_MAX };

struct isa_registers {
    struct isa_store *store;
    isa_id now;      /**< The node whose code is being written. */
    uint64_t pinned; /**< The registers that it uses, which are not taken from it. */
    bool has_used_low_vectors;
    unsigned spills;
    isa_id holders[ISA_HOST_REGISTERS];
    struct isa_whereabouts {
        isa_id last_use;   /**< 0 if nothing needs the node. */
        uint16_t spill;    /**< Its place among the store's spilled values, counted from 1. */
        uint8_t in;        /**< A register, or ISA_NO_REGISTER. */
        bool is_at_source; /**< It can be read from where the node says. */
    } nodes[ISA_NODES];
};

/** Starts with empty registers, and finds out which of the store's nodes are needed. */
void isa_registers_begin(struct isa_registers *registers, struct isa_store *store);

/** Frees the registers of all values that are not needed after the current node. */
void isa_registers_release(struct isa_registers *registers);

/** Pins a register that holds node @p id, and loads it if need be. */
unsigned isa_register_with(struct isa_registers *registers, isa_id id);

/** Pins a register for the current node's result. If @p first is not 0, the register starts with
 *  the value of that node, and may be overwritten. */
unsigned isa_register_for_result(struct isa_registers *registers, isa_id first);

/** Call this before the memory from which node @p id is read changes. */
void isa_register_rescue(struct isa_registers *registers, isa_id id);

/** The part's data at a @p place in LDS. The operand holds until the code changes rax. */
ZydisEncoderOperand isa_in_lds(struct isa_code *code, uint64_t place, size_t bytes);

/** Where a node that is in no register can be read, likewise. It must not be a NODE_FLAG. */
ZydisEncoderOperand isa_in_memory(struct isa_registers *registers, isa_id id);

static inline ZydisEncoderOperand host_register(unsigned number, bool is_narrow)
{
    if (number >= ISA_FIRST_MASK)
        return in_register(ZYDIS_REGISTER_K0 + (number - ISA_FIRST_MASK));
    return in_register((is_narrow ? ZYDIS_REGISTER_YMM0 : ZYDIS_REGISTER_ZMM0) + number);
}

/** The part's lanes of the row at @p offset from the register @p base. */
static inline ZydisEncoderOperand in_row(ZydisRegister base, size_t offset)
{
    ZydisEncoderOperand row = in_memory(base, offset, 64);
    row.mem.index = FIRST_LANE;
    row.mem.scale = sizeof(uint32_t);
    return row;
}

#endif
