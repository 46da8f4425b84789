/* Runs random code from one random state in the plain loop and in each faster way that this host
 * has, and fails the test unless all give the same registers, memory and counts. */
#ifndef UMX_TESTS_EMU_ISA_TRIAL_H
#define UMX_TESTS_EMU_ISA_TRIAL_H

#include "emu/isa/core/decode.h"
#include "emu/isa/machine.h"
#include "emu/isa/wave.h"

#define S_ENDPGM 0xbf810000
#define S_WAITCNT 0xbf8c0000
#define S_BRANCHES 0xbf840000

/** Most code uses so few registers that sources and destinations often overlap. */
enum { VGPRS = 8, ROWS_KEPT = 48, SGPRS = 8 };
enum { DATA_BYTES = 8 * ISA_PAGE_BYTES, LDS_BYTES = 2048, PRIVATE_BYTES = 128 };

struct state {
    uint32_t s[ISA_SGPRS], v[ROWS_KEPT][ISA_LANES];
    uint32_t data[DATA_BYTES / 4], lds[LDS_BYTES / 4], scratch[PRIVATE_BYTES / 4 * ISA_LANES];
    uint64_t observed; /**< A hash of what the observer was told. */
    uint32_t mode, scc, turns;
    bool was_translated;
    uint64_t cycles;
    struct isa_result result;
};

extern uint32_t *code, *data;
extern struct isa_dispatch dispatch;
/** Before the code, after it in the plain loop, and after it in the last of the other ways. */
extern struct state start, plain, quick;
extern bool may_use_any_register;
/** The shapes that the translator knows an LDS access not to have, for each word of the code. */
extern uint8_t known_misfits[512];
extern uint64_t seed, *observed;

/** Called on each state after the code, to erase what may differ. At first, that is which NaN the
 *  first instruction gives. */
extern void (*forget_differences)(struct state *state);

/** Chooses a new state to start from, and a target. */
void start_anew(void);

/** Ends the code at @p end, and tries it. @return Whether it ran to its end. */
bool check_code(uint32_t *end);

/** Whether check_code() tries the translator too. */
bool can_translate(void);

uint32_t below(uint32_t limit);
uint32_t few_bits(unsigned width);
uint32_t random_source(void);

/** Of any bits, a moderate float, an edge case or a small integer; from 4 on, of any of these. */
uint32_t random_word(unsigned sort);

/* Each of these writes code at its argument, and returns where the next instruction goes. */

/** Any operation of the vector ALU, in the long encoding, with a few modifiers. */
uint32_t *append_arithmetic(uint32_t *at, bool with_floats);

/** Runs the code before @p end three times. It counts in s40. */
uint32_t *append_loop(uint32_t *end);

#endif
