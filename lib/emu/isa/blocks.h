/* Blocks: straight runs of a kernel's instructions, prepared once so that they run quickly.
 *
 * A block is an array of moves. A move does one instruction, or a part of one, and then calls the
 * next move itself. The last move leaves the block, and so does a branch that is taken. quick/
 * makes and runs blocks. Each host thread keeps its own. */
#ifndef UMX_EMU_ISA_BLOCKS_H
#define UMX_EMU_ISA_BLOCKS_H

#include "emu/isa/instruction.h"
#include "emu/isa/isa.h"

enum { ISA_BLOCK_SLOTS = 1 << 13, ISA_MOVES = 1 << 16 };
enum { ISA_ARGUMENTS_KEPT = 256, ISA_LDS_SITES = 1 << 18 };

struct isa_move;
struct isa_store;

/** @return The move that left the block. It has set the wave's pc, and its state unless that is
 *  ISA_NEXT. */
typedef const struct isa_move *isa_mover(struct isa_wave *wave, const struct isa_move *move);

/** One word of a scalar: the register at offset @c at in the wave, ORed with @c constant. */
struct isa_word {
    uint32_t at, constant;
};

struct isa_move {
    isa_mover *run;
    const struct isa_instruction *instruction;
    uint32_t to;      /**< A scalar register's number, or a row's offset in the wave. */
    uint32_t rows[3]; /**< The offsets of the sources that are rows. */
    struct isa_word scalars[3][2]; /**< The low and the high word of the other sources. */
    uint8_t flag_from, flag_to;    /**< Scalar registers. */
    bool inverts;                  /**< Its function makes the opposite comparison. */
    /** These two are sums from the start of the block, with this move's instruction. */
    uint8_t instructions;
    uint32_t vector_cycles;
};

struct isa_block {
    uint64_t pc;
    uint64_t stamp; /**< Valid while it equals the core's. */
    uint32_t mode;  /**< The wave's MODE register, for which the moves were chosen. */
    uint32_t runs;  /**< In all dispatches, since it was last translated. */
    uint64_t work;  /**< The instructions of those runs. */
    const struct isa_move *moves;
};

/** Where a load of the kernel's arguments, or of its dispatch packet, has found them. */
struct isa_argument {
    uint64_t address;
    uint64_t stamp; /**< Valid while it equals the TLB's. */
    const unsigned char *host;
    unsigned bytes;
    enum isa_place place;
};

struct isa_blocks {
    uint64_t stamp; /**< The core's, when the moves in use were made. */
    unsigned moves_used, instructions_used;
    unsigned times_full; /**< How often the translations have been forgotten for lack of room. */
    struct isa_store *store; /**< Of translations. NULL until the first is made. */
    struct isa_argument arguments[ISA_ARGUMENTS_KEPT];
    struct isa_block slots[ISA_BLOCK_SLOTS]; /**< Placed by their addresses. */
    struct isa_move moves[ISA_MOVES];
    uint8_t lds_misfits[ISA_LDS_SITES]; /**< See translate/lds_guard.h. */
};

#endif
