#include "emu/isa/trial.h"

#include "emu/isa/engines.h"
#include "emu/isa/translate/lds_guard.h"
#include "emu/isa/translate/translate.h"
#include "emu/isa/worker.h"

#include <check.h>

#define S_BRANCH_TO_NEXT 0xbf820000

enum { CODE_BYTES = 1 << 20, BUDGET = 50 };

uint32_t *code, *data;
struct isa_dispatch dispatch;
struct state start, plain, quick;
bool may_use_any_register;
uint8_t known_misfits[512];
uint64_t seed = 1, *observed;

uint32_t below(uint32_t limit)
{
    return (uint32_t)(machine_random(&seed) % limit);
}

static void run(isa_executor *execute, uint32_t translate_after, struct state *end)
{
    static struct isa_wave wave;
    struct isa_worker *worker = isa_worker_take(&machine_memory);
    struct isa_core *core = &worker->core;
    core->dispatch = &dispatch;
    core->tlb.reuse = isa_reuse_take();
    dispatch.translate_after = translate_after;
    core->turns.rounds_limit = 0;
    for (size_t i = 0; i < sizeof known_misfits; i++)
        *isa_lds_misfits(core, (uintptr_t)&code[i]) = known_misfits[i];
    isa_begin_stretch(core);
    *end = start;
    memset(&wave, 0, may_use_any_register ? sizeof wave : offsetof(struct isa_wave, v));
    wave.core = core;
    wave.pc = (uintptr_t)code;
    wave.lds = (unsigned char *)end->lds;
    wave.lds_bytes = LDS_BYTES;
    wave.scratch = (unsigned char *)end->scratch;
    wave.private_bytes = PRIVATE_BYTES;
    observed = &end->observed;
    wave.mode = start.mode;
    memcpy(wave.s, start.s, sizeof start.s);
    memcpy(wave.v, start.v, sizeof start.v);
    memcpy(data, start.data, sizeof start.data);
    for (; execute(&wave, 1, BUDGET) < ISA_ENDED; wave.state = ISA_NEXT)
        end->turns++;
    isa_reuse_finish(core->tlb.reuse, &core->result.counts);
    memcpy(end->s, wave.s, sizeof end->s);
    memcpy(end->v, wave.v, sizeof end->v);
    memcpy(end->data, data, sizeof end->data);
    end->mode = wave.mode;
    end->scc = wave.scc;
    end->cycles = wave.cycles;
    end->result = core->result;
    wave.pc = (uintptr_t)code;
    wave.mode = start.mode;
    end->was_translated = isa_find_translation(&wave) != NULL;
    isa_worker_return(worker);
    forget_differences(end);
}

/* Which NaN an operation gives depends on the order in which the compiler names its operands. */
static void forget_nans(struct state *state)
{
    struct isa_instruction first, *instruction = &first;
    isa_decode(dispatch.target, code[0], code[1], &first);
    unsigned type = instruction->opcode->result;
    if (!isa_is_float(type) || instruction->number >= SOP2 || instruction->destination >= VGPRS)
        return;
    uint32_t(*rows)[ISA_LANES] = &state->v[instruction->destination];
    for (unsigned lane = 0; lane < ISA_LANES; lane++) {
        if (type == ISA_F64 && ((rows[1][lane] & INT32_MAX) | !!rows[0][lane]) > 0x7ff00000)
            rows[0][lane] = rows[1][lane] = UINT32_MAX;
        for (unsigned half = 0; type == ISA_F32 && half < 2; half++)
            if ((rows[half][lane] & INT32_MAX) > 0x7f800000)
                rows[half][lane] = UINT32_MAX;
        for (unsigned shift = 0; type == ISA_F16 && shift < 32; shift += 16)
            if ((rows[0][lane] >> shift & INT16_MAX) > 0x7c00)
                rows[0][lane] |= (uint32_t)UINT16_MAX << shift;
    }
}

void (*forget_differences)(struct state *state) = forget_nans;

#define CHECK_SAME(field)                                                                     \
    if (memcmp(&plain.field, &quick.field, sizeof plain.field) != 0)                          \
    ck_abort_msg("%s differs with %s, for code that starts with %s (%08x %08x)", #field, way, \
                 name, code[0], code[1])

static void compare(const char *way)
{
    char name[ISA_NAME_BYTES];
    struct isa_instruction first;
    isa_decode(dispatch.target, code[0], code[1], &first);
    isa_name(&first, name);
    CHECK_SAME(result.end);
    CHECK_SAME(result.pc);
    if (plain.result.end != ISA_DONE) {
        CHECK_SAME(result.address);
        return;
    }
    CHECK_SAME(s);
    CHECK_SAME(v);
    CHECK_SAME(data);
    CHECK_SAME(lds);
    CHECK_SAME(scratch);
    CHECK_SAME(observed);
    CHECK_SAME(mode);
    CHECK_SAME(scc);
    CHECK_SAME(turns);
    CHECK_SAME(cycles);
    CHECK_SAME(result.counts);
}

bool can_translate(void)
{
    return ISA_HAS_TRANSLATOR && isa_best_executor(NULL) != isa_best_executor("avx2");
}

bool check_code(uint32_t *end)
{
    static const char *const ways[] = {"avx2", "avx512", "the translator"};
    end[0] = S_BRANCH_TO_NEXT; /* A translation stores nothing that only the end would follow. */
    end[1] = S_ENDPGM;
    run(isa_execute, 0, &plain);
    for (unsigned i = 0; i < 2u + can_translate(); i++) {
        run(isa_best_executor(ways[i]), i == 2, &quick);
        compare(ways[i]);
    }
    return plain.result.end == ISA_DONE;
}

uint32_t random_word(unsigned sort)
{
    static const uint32_t edges[] = {0,          1,          UINT32_MAX, 0x80000000, 0x7f800000,
                                     0x7ff00000, 0x00800000, 0x00100000, 0x3f800000, 0x3ff00000};
    uint32_t bits = (uint32_t)machine_random(&seed);
    uint32_t words[] = {bits, (bits & 0x8fffffff) + 0x38000000, edges[below(10)], bits % 70};
    return words[sort < 4 ? sort : below(4)];
}

static uint64_t random_lanes(void)
{
    uint64_t masks[] = {UINT64_MAX,
                        UINT64_MAX,
                        UINT64_MAX >> below(64),
                        UINT64_MAX << below(64),
                        UINT64_MAX >> below(64) << below(32),
                        machine_random(&seed),
                        below(2)};
    return masks[below(7)];
}

void start_anew(void)
{
    static const uint32_t modes[] = {0xf0, 0xf0, 0xf0, 0xf0, 0xf0, 0xc0, 0xf5};
    if (!code) {
        code = machine_alloc(CODE_BYTES);
        data = machine_alloc(DATA_BYTES);
        for (size_t i = 0; i < DATA_BYTES / 4; i++)
            start.data[i] = start.lds[i % (LDS_BYTES / 4)] = random_word(0);
        memcpy(start.scratch, start.data, sizeof start.scratch);
    }
    unsigned sort = below(5);
    for (unsigned i = 0; i < ISA_SGPRS; i++)
        start.s[i] = random_word(sort);
    for (unsigned i = 0; i < (VGPRS + 1) * ISA_LANES; i++)
        start.v[i / ISA_LANES][i % ISA_LANES] = random_word(sort);
    memcpy(&start.s[ISA_EXEC], &(uint64_t){random_lanes()}, sizeof(uint64_t));
    memcpy(&start.s[ISA_VCC], &(uint64_t){below(2) ? random_lanes() : 0}, sizeof(uint64_t));
    start.mode = modes[below(7)];
    dispatch.target = below(ISA_TARGETS);
}

uint32_t random_source(void)
{
    static const uint32_t others[] = {ISA_VCC, ISA_EXEC, 128, 131, 193, 242, ISA_SCC};
    return below(3) ? 256 + below(VGPRS) : below(2) ? below(SGPRS) : others[below(7)];
}

uint32_t few_bits(unsigned width)
{
    uint32_t bits = below(1u << width);
    return bits & below(1u << width);
}

uint32_t *append_arithmetic(uint32_t *at, bool with_floats)
{
    for (;;) {
        struct isa_instruction made;
        uint32_t number = below(SOP2), modifiers = below(3) ? 0 : few_bits(8);
        at[0] = 0xd0000000 | number << 16 | modifiers << 8 | below(VGPRS);
        at[1] = (below(3) ? 0 : few_bits(5)) << 27 | random_source() << 18 | random_source() << 9 |
                random_source();
        isa_decode(dispatch.target, at[0], at[1], &made);
        const struct isa_opcode *opcode = made.opcode;
        bool has_floats = isa_is_float(opcode->result) || isa_is_float(opcode->sources[0]);
        if (made.run && !opcode->matrix && (with_floats || !has_floats))
            return at + made.bytes / 4;
    }
}

uint32_t *append_loop(uint32_t *end)
{
    start.s[40] = 2;
    end[0] = 0x80a88128;                                /* s_sub_u32 s40, s40, 1 */
    end[1] = S_BRANCHES | (uint16_t)(code - (end + 2)); /* s_cbranch_scc0 */
    return end + 2;
}
