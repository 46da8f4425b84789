/* Scalar loads and stores. */
#include "emu/isa/core/access.h"
#include "emu/isa/core/buffer.h"
#include "emu/isa/core/decode.h"
#include "emu/isa/core/traffic.h"
#include "emu/isa/observe.h"

#include <sys/param.h>

/* Word by word, so that no store is made twice and none is too wide for the next instruction to
 * take from the host's store buffer. */
static enum isa_step move_words(struct isa_wave *wave, uint64_t address, uint32_t *registers,
                                unsigned bytes, bool write)
{
    struct isa_core *core = wave->core;
    wave->clock_pc = 0;
    isa_tlb_refresh(&core->tlb);
    for (unsigned done = 0; done < bytes;) {
        const struct isa_page *page = isa_tlb_find(&core->tlb, address + done, write);
        if (!page)
            return isa_fault(&core->result, address + done, write);
        if (!write && !done)
            count_scalar_load(wave, (uint32_t)wave->cycles, page, address);
        volatile uint32_t *word = (uint32_t *)(page->host + (address + done) % ISA_PAGE_BYTES);
        for (unsigned end = done + isa_within_page(address + done, bytes - done); done < end;
             done += 4)
            if (write)
                *word++ = *registers++;
            else
                *registers++ = *word++;
    }
    return ISA_NEXT;
}

static enum isa_step move(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    const struct isa_opcode *opcode = instruction->opcode;
    uint32_t *registers = &wave->s[instruction->destination];
    bool write = opcode->traits & STORES;
    unsigned bytes = opcode->bytes;
    uint64_t base = isa_scalar(wave, &instruction->addressing.base);
    uint64_t offset = isa_scalar(wave, &instruction->source[2]) + (uint64_t)instruction->immediate;
    if (opcode->traits & BUFFER) {
        struct isa_buffer buffer = isa_buffer_at(wave, instruction->addressing.base.value);
        uint64_t size = (uint64_t)buffer.records * MAX(buffer.stride, 1);
        base = buffer.base;
        bytes = offset < size ? (unsigned)MIN(bytes, size - offset) & ~3u : 0;
        if (!write)
            memset(registers, 0, opcode->bytes);
    }
    uint64_t address = (base + offset) & ~UINT64_C(3);
    if (wave->core->tlb.memory->observe && bytes == opcode->bytes)
        isa_observe(wave, instruction, write ? CHECKER_STORE : CHECKER_LOAD,
                    &(struct isa_lane_addresses){.address = &address, .lanes = 1});
    if (move_words(wave, address, registers, bytes, write) != ISA_NEXT)
        return ISA_STOPPED;
    return instruction->addressing.coherent && !write ? isa_poll(wave, address, *registers)
                                                      : ISA_NEXT;
}

const struct isa_opcode isa_scalar_memory_opcodes[] = {
    {"s_load_dword", move, .number = SMEM + 0x00, .bytes = 4},
    {"s_load_dwordx2", move, .number = SMEM + 0x01, .bytes = 8},
    {"s_load_dwordx4", move, .number = SMEM + 0x02, .bytes = 16},
    {"s_load_dwordx8", move, .number = SMEM + 0x03, .bytes = 32},
    {"s_load_dwordx16", move, .number = SMEM + 0x04, .bytes = 64},
    {"s_buffer_load_dword", move, .number = SMEM + 0x08, .bytes = 4, .traits = BUFFER},
    {"s_buffer_load_dwordx2", move, .number = SMEM + 0x09, .bytes = 8, .traits = BUFFER},
    {"s_buffer_load_dwordx4", move, .number = SMEM + 0x0a, .bytes = 16, .traits = BUFFER},
    {"s_buffer_load_dwordx8", move, .number = SMEM + 0x0b, .bytes = 32, .traits = BUFFER},
    {"s_buffer_load_dwordx16", move, .number = SMEM + 0x0c, .bytes = 64, .traits = BUFFER},
    {"s_store_dword", move, .number = SMEM + 0x10, .bytes = 4, .traits = STORES},
    {"s_store_dwordx2", move, .number = SMEM + 0x11, .bytes = 8, .traits = STORES},
    {"s_store_dwordx4", move, .number = SMEM + 0x12, .bytes = 16, .traits = STORES},
    {"s_buffer_store_dword", move, .number = SMEM + 0x18, .bytes = 4, .traits = BUFFER | STORES},
    {"s_buffer_store_dwordx2", move, .number = SMEM + 0x19, .bytes = 8, .traits = BUFFER | STORES},
    {"s_buffer_store_dwordx4", move, .number = SMEM + 0x1a, .bytes = 16, .traits = BUFFER | STORES},
    {"s_dcache_inv", fence, .number = SMEM + 0x20},
    {"s_dcache_wb", fence, .number = SMEM + 0x21},
    {"s_dcache_inv_vol", fence, .number = SMEM + 0x22},
    {"s_dcache_wb_vol", fence, .number = SMEM + 0x23},
    {"s_dcache_discard", fence, .number = SMEM + 0x28},
    {"s_dcache_discard_x2", fence, .number = SMEM + 0x29},
    {0},
};
