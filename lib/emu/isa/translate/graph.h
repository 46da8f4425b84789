/* What a run of vector instructions computes, as a graph of the host's vector operations.
 *
 * The graph describes one part of the wave, which is 16 lanes. Each node is a value that never
 * changes: a vector of 512 bits, or a mask with one bit for each lane. A node comes after its
 * inputs, and asking for the same node twice gives the same one. Nodes that no store needs cost
 * nothing, so callers make them freely. */
#ifndef UMX_EMU_ISA_TRANSLATE_GRAPH_H
#define UMX_EMU_ISA_TRANSLATE_GRAPH_H

#include "emu/isa/translate/code.h"

enum { ISA_NODES = 2048, ISA_NODE_BUCKETS = 4096 };

/** The number of a node. 0 stands for none. */
typedef uint16_t isa_id;

enum isa_node_kind {
    NODE_DROPPED,
    /* These are read from memory. */
    NODE_ROW,  /**< The part's lanes of a vector register, as they were before the run. */
    NODE_FLAG, /**< Their bits in a pair of scalar registers. */
    NODE_WORD, /**< 32 bits, repeated. */
    NODE_PAIR, /**< 64 bits, repeated. */
    NODE_LANE_NUMBERS,
    /* These have inputs. */
    NODE_OPERATION,
    NODE_STORE_ROW,
    NODE_STORE_FLAG, /**< Without an input, it stores 0. */
    NODE_STORE_LDS, /**< 16 words, or with two inputs 16 pairs. It must be the graph's last node. */
};

enum isa_node_form {
    IS_MASK = 1 << 0,
    IS_CONSTANT = 1 << 1, /**< Its @c value is not an offset in the wave, but the bits. */
    IS_SAVED = 1 << 2,    /**< Its @c value is an offset in the store. */
    HAS_IMMEDIATE = 1 << 3,
    REPLACES_FIRST = 1 << 4, /**< The host's instruction overwrites its first input. */
    NARROW_INPUT = 1 << 5,   /**< It reads 256 bits. */
    NARROW_RESULT = 1 << 6,
    NO_MASK_OPERAND = 1 << 7, /**< The host's instruction cannot be limited to some lanes. */
    /** The high word of its @c value is the offset in the store of an isa_lds_use's parts. The low
     *  word is added to the part's start. */
    IS_IN_LDS = 1 << 8,
};

struct isa_node {
    uint64_t value; /**< Where a node is read or stored, or an operation's immediate. */
    uint16_t kind, form;
    uint16_t mnemonic;
    isa_id overwrites; /**< For NODE_STORE_ROW: the NODE_ROW of the same register, if it has one. */
    isa_id inputs[4];  /**< Up to three, and last the mask that chooses between them. */
};

enum { ISA_CHOOSING_INPUT = 3 };

struct isa_graph {
    isa_id last;
    isa_id buckets[ISA_NODE_BUCKETS];
    struct isa_node nodes[ISA_NODES];
};

/** A value of 64 bits has two layouts. As @c rows, one node has the 16 low words and the other
 *  the high ones, as in the wave. As @c halves, each node has 8 of the lanes whole. */
struct isa_value {
    isa_id rows[2], halves[2];
};

void isa_graph_clear(struct isa_graph *graph);

/** The caller makes sure that there is room. */
isa_id isa_node(struct isa_graph *graph, struct isa_node node);

isa_id isa_word(struct isa_graph *graph, uint32_t bits);
isa_id isa_word_pair(struct isa_graph *graph, uint64_t bits);

/** An operation on two vectors, or on one if @p b is 0. Simple operations on constants are worked
 *  out at once, and a shift by a constant takes it as an immediate. */
isa_id isa_apply(struct isa_graph *graph, ZydisMnemonic mnemonic, isa_id a, isa_id b);

/** Any operation. @p value is its immediate, if the @p form has one. */
isa_id isa_operate(struct isa_graph *graph, ZydisMnemonic mnemonic, unsigned form, unsigned value,
                   const isa_id inputs[4]);

/** @p chosen in the lanes of @p mask, and @p otherwise in the rest. */
isa_id isa_choose(struct isa_graph *graph, isa_id mask, isa_id chosen, isa_id otherwise);

/** The mask of the lanes whose top bit is set. */
isa_id isa_signs(struct isa_graph *graph, isa_id vector);

/** Whether isa_signs() has made @p mask of the constant 0. */
bool isa_is_empty(const struct isa_graph *graph, isa_id mask);

/** Whether the high words of one half of a value are known to be 0. */
bool isa_is_zero_extended(const struct isa_graph *graph, isa_id half);

/** Makes f32 denormals zero. */
isa_id isa_flush(struct isa_graph *graph, isa_id vector);

/** The @p width bits from bit @p shift, extended to 32. */
isa_id isa_extract(struct isa_graph *graph, isa_id vector, struct isa_field field, bool is_signed);

struct isa_value isa_from_rows(struct isa_graph *graph, isa_id low, isa_id high);
struct isa_value isa_from_halves(struct isa_graph *graph, isa_id first, isa_id second);

#endif
