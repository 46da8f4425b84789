#include "emu/isa/translate/registers.h"

/* k0 cannot limit an instruction to some lanes, and k1 has the active ones. The vector registers
 * below 16 are taken last, since code that has used them must clean up for SSE code. */
enum { LOWEST_FREE_MASK = ISA_FIRST_MASK + 2, LOW_VECTORS = 16 };

static const struct isa_node *node_at(const struct isa_registers *registers, isa_id id)
{
    return &registers->store->graph.nodes[id];
}

void isa_registers_begin(struct isa_registers *registers, struct isa_store *store)
{
    memset(registers, 0, offsetof(struct isa_registers, nodes));
    registers->store = store;
    for (isa_id id = 0; id <= store->graph.last; id++)
        registers->nodes[id] = (struct isa_whereabouts){
            .in = ISA_NO_REGISTER, .is_at_source = node_at(registers, id)->kind < NODE_OPERATION};
    for (isa_id id = store->graph.last; id; id--) {
        const struct isa_node *node = node_at(registers, id);
        if (node->kind > NODE_OPERATION)
            registers->nodes[id].last_use = id;
        for (unsigned i = 0; i < 4 && registers->nodes[id].last_use; i++)
            if (node->inputs[i] && !registers->nodes[node->inputs[i]].last_use)
                registers->nodes[node->inputs[i]].last_use = id;
    }
}

static void vacate(struct isa_registers *registers, unsigned number)
{
    registers->nodes[registers->holders[number]].in = ISA_NO_REGISTER;
    registers->holders[number] = 0;
}

void isa_registers_release(struct isa_registers *registers)
{
    for (unsigned number = 0; number < ISA_HOST_REGISTERS; number++)
        if (registers->nodes[registers->holders[number]].last_use <= registers->now)
            vacate(registers, number);
    registers->pinned = 0;
}

ZydisEncoderOperand isa_in_lds(struct isa_code *code, uint64_t place, size_t bytes)
{
    ZydisEncoderOperand start = in_memory(STORE, place >> 32, sizeof(void *));
    start.mem.index = FIRST_LANE;
    start.mem.scale = 1;
    EMIT(code, X86(MOV), REG(RAX), start);
    return in_memory(ZYDIS_REGISTER_RAX, (uint32_t)place, bytes);
}

ZydisEncoderOperand isa_in_memory(struct isa_registers *registers, isa_id id)
{
    struct isa_store *store = registers->store;
    const struct isa_node *node = node_at(registers, id);
    const struct isa_whereabouts *where = &registers->nodes[id];
    size_t bytes = node->kind == NODE_WORD ? sizeof(uint32_t) : sizeof(uint64_t);
    if (!where->is_at_source)
        return in_memory(STORE, isa_offset_in(store, store->spilled[where->spill - 1]),
                         node->form & IS_MASK ? sizeof(uint16_t) : sizeof *store->spilled);
    if (node->form & IS_IN_LDS)
        return isa_in_lds(&store->code, node->value,
                          node->kind == NODE_ROW ? sizeof *store->spilled : bytes);
    if (node->kind == NODE_ROW)
        return in_row(WAVE, node->value);
    if (node->kind == NODE_LANE_NUMBERS)
        return in_row(STORE, offsetof(struct isa_store, lane_numbers));
    if (node->form & IS_CONSTANT)
        return in_memory(STORE, isa_store_constant(store, node->value), bytes);
    return in_memory(node->form & IS_SAVED ? STORE : WAVE, node->value, bytes);
}

static void copy(struct isa_code *code, ZydisEncoderOperand to, ZydisEncoderOperand from,
                 bool is_mask)
{
    if (is_mask)
        EMIT(code, X86(KMOVW), to, from);
    else
        EMIT(code, X86(VMOVDQU32), to, REG(K0), from);
}

static void load(struct isa_registers *registers, unsigned number, isa_id id)
{
    struct isa_code *code = &registers->store->code;
    const struct isa_node *node = node_at(registers, id);
    ZydisEncoderOperand to = host_register(number, false);
    if (node->kind == NODE_FLAG) {
        EMIT(code, X86(SHRX), REG(RAX), isa_in_memory(registers, id), in_register(FIRST_LANE));
        EMIT(code, X86(KMOVW), to, REG(EAX));
    } else if (node->kind == NODE_WORD || node->kind == NODE_PAIR) {
        EMIT(code, node->kind == NODE_WORD ? X86(VPBROADCASTD) : X86(VPBROADCASTQ), to, REG(K0),
             isa_in_memory(registers, id));
    } else {
        copy(code, to, isa_in_memory(registers, id), node->form & IS_MASK);
    }
}

static void evict(struct isa_registers *registers, unsigned number)
{
    isa_id id = registers->holders[number];
    struct isa_whereabouts *where = &registers->nodes[id];
    if (!where->is_at_source && !where->spill) {
        where->spill = (uint16_t)++registers->spills;
        copy(&registers->store->code, isa_in_memory(registers, id), host_register(number, false),
             number >= ISA_FIRST_MASK);
    }
    vacate(registers, number);
}

static isa_id next_use(const struct isa_registers *registers, isa_id id)
{
    isa_id user = registers->now;
    for (; user < registers->nodes[id].last_use; user++)
        for (unsigned i = 0; i < 4; i++)
            if (node_at(registers, user)->inputs[i] == id && registers->nodes[user].last_use)
                return user;
    return user;
}

/** A free register, or else the one whose value is needed latest. */
static unsigned choose(const struct isa_registers *registers, unsigned lowest, unsigned end)
{
    for (unsigned number = end; number-- > lowest;)
        if (!registers->holders[number])
            return number;
    unsigned best = lowest, latest = 0;
    for (unsigned number = lowest; number < end; number++) {
        unsigned use = next_use(registers, registers->holders[number]);
        if (!isa_bit(registers->pinned, number) && use > latest) {
            best = number;
            latest = use;
        }
    }
    return best;
}

static unsigned give(struct isa_registers *registers, unsigned number, isa_id id)
{
    registers->holders[number] = id;
    registers->nodes[id].in = (uint8_t)number;
    registers->pinned |= UINT64_C(1) << number;
    registers->has_used_low_vectors |= number < LOW_VECTORS;
    return number;
}

static unsigned take(struct isa_registers *registers, isa_id id)
{
    unsigned number = node_at(registers, id)->form & IS_MASK
                          ? choose(registers, LOWEST_FREE_MASK, ISA_HOST_REGISTERS)
                          : choose(registers, 0, ISA_FIRST_MASK);
    if (registers->holders[number])
        evict(registers, number);
    return give(registers, number, id);
}

unsigned isa_register_with(struct isa_registers *registers, isa_id id)
{
    if (registers->nodes[id].in != ISA_NO_REGISTER)
        return give(registers, registers->nodes[id].in, id);
    unsigned number = take(registers, id);
    load(registers, number, id);
    return number;
}

unsigned isa_register_for_result(struct isa_registers *registers, isa_id first)
{
    if (!first)
        return take(registers, registers->now);
    unsigned from = isa_register_with(registers, first);
    if (registers->nodes[first].last_use == registers->now)
        return give(registers, from, registers->now);
    unsigned to = take(registers, registers->now);
    copy(&registers->store->code, host_register(to, false), host_register(from, false), false);
    return to;
}

void isa_register_rescue(struct isa_registers *registers, isa_id id)
{
    if (registers->nodes[id].last_use <= registers->now)
        return;
    isa_register_with(registers, id);
    registers->nodes[id].is_at_source = false;
}
