/* Chooses the moves for a load or a store in global memory, private memory or LDS. */
#include "emu/isa/core/decode.h"
#include "emu/isa/quick/draft.h"

enum { FIRST_LOAD = VMEM + 0x10, LAST_LOAD = VMEM + 0x25 };
enum { FIRST_STORE = VMEM + 0x18, LAST_STORE = VMEM + 0x1f }; /* These lie among the loads. */

static void add_access(struct isa_plan *plan, const struct isa_access_movers *movers,
                       struct isa_move move, bool write)
{
    const struct isa_instruction *instruction = move.instruction;
    move.run = movers->by_size[write][isa_access_size(instruction->opcode->bytes)];
    move.to = row_offset(write ? instruction->source[1].value : instruction->destination);
    set_source(&move, 1, constant(instruction->immediate));
    add(plan, move);
}

bool isa_plan_global(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    const struct isa_addressing *addressing = &instruction->addressing;
    unsigned number = instruction->number;
    uint64_t address = instruction->source[0].value;
    if (number < FIRST_LOAD || number > LAST_LOAD || addressing->into_lds || addressing->indexed ||
        addressing->base.kind == ISA_STATUS)
        return false;
    /* Kernels rely on such an access being whole, and a move may take it word by word. */
    if (addressing->coherent && instruction->opcode->bytes > sizeof(uint32_t))
        return false;
    bool is_private = addressing->segment == ISA_SCRATCH || addressing->segment == ISA_BUFFER;
    struct isa_move move = move_for(instruction, NULL);
    set_source(&move, 0, addressing->base);
    move.rows[0] = !is_private || addressing->offset ? row_offset(address) : 0;
    move.rows[1] = addressing->base.kind == ISA_ABSENT ? row_offset(address + 1) : 0;
    add_access(plan, is_private ? plan->movers->private : plan->movers->global, move,
               number >= FIRST_STORE && number <= LAST_STORE);
    return true;
}

/** The LDS instructions that have moves. Those with two addresses are made of two @c single ones.
 */
static const struct lds_form {
    uint16_t first, last, single;
    bool write;
} lds_forms[] = {
    {DS + 0x0d, DS + 0x0d, .write = true},
    {DS + 0x0e, DS + 0x0f, .write = true, .single = DS + 0x0d},
    {DS + 0x1e, DS + 0x1f, .write = true},
    {DS + 0x36, DS + 0x36, .write = false},
    {DS + 0x37, DS + 0x38, .write = false, .single = DS + 0x36},
    {DS + 0x39, DS + 0x3c, .write = false},
    {DS + 0x4d, DS + 0x4d, .write = true},
    {DS + 0x4e, DS + 0x4f, .write = true, .single = DS + 0x4d},
    {DS + 0x54, DS + 0x55, .write = true},
    {DS + 0x56, DS + 0x5b, .write = false},
    {DS + 0x76, DS + 0x76, .write = false},
    {DS + 0x77, DS + 0x78, .write = false, .single = DS + 0x76},
    {DS + 0xde, DS + 0xdf, .write = true},
    {DS + 0xfe, DS + 0xff, .write = false},
};

static void add_lds(struct isa_plan *plan, const struct isa_instruction *single, bool write)
{
    add_access(plan, plan->movers->lds, move_for(single, NULL), write);
}

/* A load that replaces the register of the addresses is made second. */
static void add_lds_pair(struct isa_plan *plan, const struct isa_instruction *pair,
                         const struct lds_form *form)
{
    unsigned words = pair->opcode->bytes / 4u;
    bool swaps = !form->write && pair->source[0].value - pair->destination < words;
    for (unsigned turn = 0; turn < 2; turn++) {
        unsigned which = turn ^ swaps;
        struct isa_instruction *single = copy_of(plan, pair);
        single->number = form->single;
        single->opcode = isa_find_opcode(plan->core->dispatch->target, form->single);
        single->run = single->opcode->run;
        single->immediate = (int32_t)isa_paired_offset(pair, which);
        single->destination = (uint16_t)(pair->destination + which * words);
        single->source[1] = pair->source[1 + which];
        add_lds(plan, single, form->write);
    }
    if (!form->write)
        plan->next[-2].run = plan->movers->lds->load_twice[words - 1];
}

static const struct lds_form *lds_form_of(const struct isa_instruction *instruction)
{
    for (size_t i = 0; i < sizeof lds_forms / sizeof *lds_forms; i++)
        if (instruction->number >= lds_forms[i].first && instruction->number <= lds_forms[i].last)
            return &lds_forms[i];
    return NULL;
}

struct isa_lds_accesses isa_lds_accesses_of(const struct isa_instruction *instruction)
{
    const struct lds_form *form = lds_form_of(instruction);
    if (!form)
        return (struct isa_lds_accesses){0};
    return (struct isa_lds_accesses){form->single ? 2 : 1, form->write};
}

bool isa_plan_lds(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    const struct lds_form *form = lds_form_of(instruction);
    if (form && form->single)
        add_lds_pair(plan, instruction, form);
    else if (form)
        add_lds(plan, instruction, form->write);
    return form;
}
