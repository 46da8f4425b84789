/* Chooses the moves for a load or a store in global memory or LDS. */
#include "emu/isa/core/decode.h"
#include "emu/isa/quick/draft.h"

enum { FIRST_LOAD = VMEM + 0x14, LAST_LOAD = VMEM + 0x17 };
enum { FIRST_STORE = VMEM + 0x1c, LAST_STORE = VMEM + 0x1f };

static bool add_access(struct isa_plan *plan, const struct isa_access_movers *movers,
                       struct isa_move move, bool write)
{
    const struct isa_instruction *instruction = move.instruction;
    move.run = movers->by_words[write][instruction->opcode->bytes / 4];
    move.to = row_offset(write ? instruction->source[1].value : instruction->destination);
    if (move.run)
        add(plan, move);
    return move.run;
}

bool isa_plan_global(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    const struct isa_addressing *addressing = &instruction->addressing;
    unsigned number = instruction->number;
    bool write = number >= FIRST_STORE && number <= LAST_STORE;
    bool read = number >= FIRST_LOAD && number <= LAST_LOAD && !addressing->coherent;
    if (!(read || write) || addressing->into_lds ||
        (addressing->segment != ISA_GLOBAL && addressing->segment != ISA_FLAT))
        return false;
    struct isa_move move = move_for(instruction, NULL);
    move.rows[1] =
        addressing->base.kind == ISA_ABSENT ? row_offset(instruction->source[0].value + 1) : 0;
    set_source(&move, 0, addressing->base);
    set_source(&move, 1, constant(instruction->immediate));
    return add_access(plan, plan->movers->global, move, write);
}

/** The LDS instructions that have moves. One with two addresses is made of two @c single ones. */
static const struct lds_form {
    uint16_t number, single;
    bool write;
} lds_forms[] = {
    {DS + 0x0d, DS + 0x0d, true},  {DS + 0x0e, DS + 0x0d, true},  {DS + 0x0f, DS + 0x0d, true},
    {DS + 0x4d, DS + 0x4d, true},  {DS + 0x4e, DS + 0x4d, true},  {DS + 0x4f, DS + 0x4d, true},
    {DS + 0x36, DS + 0x36, false}, {DS + 0x37, DS + 0x36, false}, {DS + 0x38, DS + 0x36, false},
    {DS + 0x76, DS + 0x76, false}, {DS + 0x77, DS + 0x76, false}, {DS + 0x78, DS + 0x76, false},
    {DS + 0xdf, DS + 0xdf, true},  {DS + 0xff, DS + 0xff, false},
};

static void add_lds(struct isa_plan *plan, const struct isa_instruction *single, bool write)
{
    struct isa_move move = move_for(single, NULL);
    set_source(&move, 1, constant(single->immediate));
    add_access(plan, plan->movers->lds, move, write);
}

static struct isa_instruction *copy_of(struct isa_plan *plan, const struct isa_instruction *whole)
{
    struct isa_instruction *copy = plan->copies++;
    *copy = *whole;
    return copy;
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
}

bool isa_plan_lds(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    for (size_t i = 0; i < sizeof lds_forms / sizeof *lds_forms; i++) {
        const struct lds_form *form = &lds_forms[i];
        if (form->number != instruction->number)
            continue;
        if (form->number == form->single)
            add_lds(plan, instruction, form->write);
        else
            add_lds_pair(plan, instruction, form);
        return true;
    }
    return false;
}
