/* In the loop, rdx has the lanes that are active from the part's first on, and k1 has the part's
 * own. */
#include "emu/isa/translate/loop.h"

#include "emu/isa/translate/registers.h"

enum { PART_LANES = 16, FEW_OPERATIONS = 2 };

static const ZydisRegister flag_registers[ISA_MOST_FLAGS] = {
    ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_R8,
    ZYDIS_REGISTER_R9,  ZYDIS_REGISTER_R10, ZYDIS_REGISTER_R11};

struct outline {
    size_t flag_offsets[ISA_MOST_FLAGS]; /**< Where in the wave the graph stores flags. */
    unsigned flags, operations;
    bool needs_active_parts; /**< It stores a row, or uses LDS. */
};

static unsigned last_input(const struct isa_node *node)
{
    return node->inputs[2] ? 2 : node->inputs[1] != 0;
}

/** Whether an operation had better read its last input from memory, if it can. */
static bool reads_from_memory(const struct isa_registers *registers, const struct isa_node *node)
{
    isa_id id = node->inputs[last_input(node)];
    const struct isa_node *input = &registers->store->graph.nodes[id];
    return registers->nodes[id].in == ISA_NO_REGISTER && !(input->form & IS_MASK) &&
           !(node->form & (NARROW_INPUT | NO_MASK_OPERAND)) &&
           (registers->nodes[id].last_use == registers->now || input->kind == NODE_WORD ||
            input->kind == NODE_PAIR);
}

static ZydisBroadcastMode broadcast_of(ZydisEncoderOperand operand)
{
    if (operand.mem.size == sizeof(uint32_t))
        return ZYDIS_BROADCAST_MODE_1_TO_16;
    return operand.mem.size == sizeof(uint64_t) ? ZYDIS_BROADCAST_MODE_1_TO_8
                                                : ZYDIS_BROADCAST_MODE_INVALID;
}

static ZydisEncoderOperand input_register(struct isa_registers *registers,
                                          const struct isa_node *node, unsigned index)
{
    return host_register(isa_register_with(registers, node->inputs[index]),
                         node->form & NARROW_INPUT);
}

/* An instruction has its result, then a mask, its inputs and an immediate. The encoder knows which
 * instructions can read which sort of memory operand, so that is simply tried. */
static void write_operation(struct isa_registers *registers, const struct isa_node *node)
{
    struct isa_code *code = &registers->store->code;
    isa_argument_list operands = {0};
    bool replaces = node->form & REPLACES_FIRST;
    unsigned count = 1, last = last_input(node);
    if (!(node->form & NO_MASK_OPERAND))
        operands[count++] = node->inputs[ISA_CHOOSING_INPUT]
                                ? input_register(registers, node, ISA_CHOOSING_INPUT)
                                : REG(K0);
    if (replaces)
        isa_register_with(registers, node->inputs[0]);
    for (unsigned index = replaces; index < last; index++)
        operands[count++] = input_register(registers, node, index);
    bool from_memory = reads_from_memory(registers, node);
    operands[count] = from_memory ? isa_in_memory(registers, node->inputs[last])
                                  : input_register(registers, node, last);
    if (node->form & HAS_IMMEDIATE)
        operands[count + 1] = immediate((int64_t)node->value);
    operands[0] = host_register(isa_register_for_result(registers, replaces ? node->inputs[0] : 0),
                                node->form & NARROW_RESULT);
    if (from_memory) {
        if (isa_try_emit(code, node->mnemonic, operands, broadcast_of(operands[count])))
            return;
        operands[count] = input_register(registers, node, last);
    }
    isa_emit(code, node->mnemonic, operands);
}

static void write_row(struct isa_registers *registers, const struct isa_node *node)
{
    ZydisEncoderOperand value = input_register(registers, node, 0);
    isa_register_rescue(registers, node->overwrites);
    EMIT(&registers->store->code, X86(VMOVDQA32), in_row(WAVE, node->value), REG(K1), value);
}

/* Nothing follows this store in the part, so it may change k1. */
static void write_to_lds(struct isa_registers *registers, const struct isa_node *node)
{
    struct isa_code *code = &registers->store->code;
    ZydisEncoderOperand first = input_register(registers, node, 0);
    ZydisEncoderOperand second = input_register(registers, node, last_input(node));
    ZydisEncoderOperand place = isa_in_lds(code, node->value, PART_LANES * sizeof(uint32_t));
    EMIT(code, node->inputs[1] ? X86(VMOVDQU64) : X86(VMOVDQU32), place, REG(K1), first);
    if (!node->inputs[1])
        return;
    place.mem.displacement += place.mem.size;
    EMIT(code, X86(KSHIFTRW), REG(K1), REG(K1), immediate(PART_LANES / 2));
    EMIT(code, X86(VMOVDQU64), place, REG(K1), second);
}

static void gather_flag(struct isa_registers *registers, const struct isa_node *node,
                        ZydisRegister gathered)
{
    struct isa_code *code = &registers->store->code;
    if (!node->inputs[0])
        return;
    EMIT(code, X86(KMOVW), REG(EAX), input_register(registers, node, 0));
    EMIT(code, X86(SHLX), REG(RAX), REG(RAX), in_register(FIRST_LANE));
    EMIT(code, X86(OR), in_register(gathered), REG(RAX));
}

static void write_part(struct isa_registers *registers)
{
    const struct isa_graph *graph = &registers->store->graph;
    const ZydisRegister *flag_register = flag_registers;
    for (registers->now = 1; registers->now <= graph->last; registers->now++) {
        const struct isa_node *node = &graph->nodes[registers->now];
        if (node->kind < NODE_OPERATION || !registers->nodes[registers->now].last_use)
            continue;
        if (node->kind == NODE_OPERATION)
            write_operation(registers, node);
        else if (node->kind == NODE_STORE_ROW)
            write_row(registers, node);
        else if (node->kind == NODE_STORE_LDS)
            write_to_lds(registers, node);
        else
            gather_flag(registers, node, *flag_register++);
        isa_registers_release(registers);
    }
}

static struct outline outline_of(const struct isa_registers *registers)
{
    const struct isa_graph *graph = &registers->store->graph;
    struct outline outline = {0};
    for (isa_id id = 1; id <= graph->last; id++) {
        const struct isa_node *node = &graph->nodes[id];
        if (node->kind == NODE_STORE_FLAG)
            outline.flag_offsets[outline.flags++] = node->value;
        outline.needs_active_parts |= node->kind == NODE_STORE_ROW || node->form & IS_IN_LDS;
        outline.operations += node->kind == NODE_OPERATION && registers->nodes[id].last_use;
    }
    return outline;
}

static void write_active_parts(struct isa_registers *registers)
{
    struct isa_code *code = &registers->store->code;
    EMIT(code, X86(XOR), REG(ECX), REG(ECX));
    EMIT(code, X86(MOV), REG(RDX), in_sgpr(ISA_EXEC, 8));
    const unsigned char *top = code->at;
    EMIT(code, X86(TEST), REG(DX), REG(DX));
    unsigned char *skip = isa_emit_jump(code, X86(JZ), NULL);
    EMIT(code, X86(KMOVW), REG(K1), REG(EDX));
    write_part(registers);
    isa_land_jump(code, skip);
    EMIT(code, X86(ADD), REG(ECX), immediate(PART_LANES));
    EMIT(code, X86(SHR), REG(RDX), immediate(PART_LANES));
    isa_emit_jump(code, X86(JNZ), top);
}

/* A lone comparison takes less time than the loop around it would. */
static void write_all_parts(struct isa_registers *registers)
{
    for (int first = 0; first < ISA_LANES; first += PART_LANES) {
        EMIT(&registers->store->code, X86(MOV), REG(ECX), immediate(first));
        isa_registers_begin(registers, registers->store);
        write_part(registers);
    }
}

void isa_write_loop(struct isa_store *store)
{
    struct isa_code *code = &store->code;
    struct isa_registers registers;
    isa_registers_begin(&registers, store);
    struct outline outline = outline_of(&registers);
    for (unsigned i = 0; i < outline.flags; i++)
        EMIT(code, X86(XOR), in_register(flag_registers[i]), in_register(flag_registers[i]));
    if (outline.needs_active_parts || outline.operations > FEW_OPERATIONS)
        write_active_parts(&registers);
    else
        write_all_parts(&registers);
    for (unsigned i = 0; i < outline.flags; i++) {
        ZydisEncoderOperand gathered = in_register(flag_registers[i]);
        EMIT(code, X86(AND), gathered, in_sgpr(ISA_EXEC, 8));
        EMIT(code, X86(MOV), in_memory(WAVE, outline.flag_offsets[i], 8), gathered);
    }
    if (registers.has_used_low_vectors)
        EMIT(code, X86(VZEROUPPER), {0});
}
