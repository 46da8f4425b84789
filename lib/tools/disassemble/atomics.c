#include "tools/disassemble/atomics.h"

#include "base/demangle.h"
#include "base/error.h"
#include "base/json.h"
#include "base/util.h"
#include "binary/span.h"
#include "gpus/target.h"
#include "tools/disassemble/comgr.h"

#include <fnmatch.h>
#include <stdlib.h>

enum role { OTHER, HARDWARE, LDS, CAS, BRANCH, FP_ADD, GET_PC, ROLES };

/* A loop counts as a floating-point atomic add if it has an FP add within this many bytes before
 * its compare-and-swap. */
enum { ADD_TO_SWAP_BYTES = 256 };

/* comgr takes microseconds for each instruction, and C++ templates repeat the same instructions.
 * The first 8 bytes of an instruction fix its opcode and its length, so the results are cached
 * under those bytes. */
enum { MEMO_BITS = 18 };
struct memo {
    uint64_t start;
    unsigned char bytes, role;
};

struct hunt {
    struct umx_disassembler disassembler;
    umx_atomics_visitor *visit;
    void *context;
    size_t *undecoded;
    struct memo memos[1 << MEMO_BITS];
};

static enum role role_of(const char *mnemonic)
{
    static const struct {
        const char *pattern;
        enum role role;
    } roles[] = {
        {"s_branch", BRANCH},
        {"s_cbranch_*", BRANCH},
        {"*_atomic_*cmpswap*", CAS},
        {"ds_cmpst*", CAS},
        {"*_atomic_*f[136][624]", HARDWARE},
        {"*_atomic_fm[ia][nx]*", HARDWARE},
        {"ds_*add_*f[136][624]", LDS},
        {"ds_m[ia][nx]_*f[36][24]", LDS},
        {"v_add_f[36][24]*", FP_ADD},
        {"v_sub*_f[36][24]*", FP_ADD},
        {"v_fma*_f[36][24]*", FP_ADD},
        {"s_getpc_b64", GET_PC},
    };
    for (size_t i = 0; i < UMX_COUNT(roles); i++)
        if (fnmatch(roles[i].pattern, mnemonic, 0) == 0)
            return roles[i].role;
    return OTHER;
}

static struct memo *memo_for(struct hunt *hunt, uint64_t start)
{
    return &hunt->memos[start * UINT64_C(0x9e3779b97f4a7c15) >> (64 - MEMO_BITS)];
}

static struct memo decode(struct hunt *hunt, const unsigned char *code, size_t size)
{
    uint64_t word = umx_number_at(code, 4), pair = size >= 8 ? umx_number_at(code, 8) : word;
    struct memo *narrow = memo_for(hunt, word), *wide = memo_for(hunt, pair);
    if (narrow->start == word && narrow->bytes == 4)
        return *narrow;
    if (wide->start == pair && wide->bytes > 4 && wide->bytes <= size)
        return *wide;
    struct umx_instruction instruction = umx_disassemble(hunt->disassembler, code, size);
    struct memo memo = {instruction.bytes == 4 ? word : pair, (unsigned char)instruction.bytes,
                        (unsigned char)role_of(instruction.mnemonic)};
    return *(instruction.bytes == 4 ? narrow : wide) = memo;
}

struct tally {
    size_t counts[ROLES];
    /* How many compare-and-swaps are not yet known to be in a loop, and the offset of the last. */
    size_t swaps, last_swap;
    size_t last_add, add_before_swap; /* The offsets of the ends of those adds, or 0. */
    size_t fp_loops;
    json_t *instructions, *callees;
};

static void name_instruction(struct hunt *hunt, struct tally *tally, const unsigned char *code,
                             size_t size)
{
    if (!tally->instructions)
        tally->instructions = json_object();
    json_object_set_new(tally->instructions,
                        umx_disassemble(hunt->disassembler, code, size).mnemonic, json_true());
}

/* A compare-and-swap is in a loop if a later branch goes back to it or to before it. */
static void follow_branch(struct tally *tally, const unsigned char *code, size_t at)
{
    int64_t to = (int64_t)at + 4 + 4 * (int64_t)(int16_t)umx_number_at(code + at, 2);
    if (tally->swaps && to <= (int64_t)tally->last_swap) {
        tally->counts[CAS] += tally->swaps;
        tally->fp_loops += to < (int64_t)tally->add_before_swap &&
                           tally->last_swap - tally->add_before_swap <= ADD_TO_SWAP_BYTES;
        tally->swaps = 0;
    }
}

/* A call starts with s_getpc_b64, and the next instruction adds the callee's distance as a
 * literal. */
static void follow_call(struct tally *tally, const struct umx_function *function, size_t at)
{
    if (at + 12 > function->bytes)
        return;
    if (!tally->callees)
        tally->callees = json_array();
    json_array_append_new(
        tally->callees,
        json_integer((json_int_t)at + 4 + (int32_t)umx_number_at(function->code + at + 8, 4)));
}

static umx_status search_function(const struct umx_function *function, void *context)
{
    struct hunt *hunt = context;
    struct tally tally = {0};
    for (size_t at = 0; at + 4 <= function->bytes;) {
        struct memo memo = decode(hunt, function->code + at, function->bytes - at);
        if (memo.role == HARDWARE || memo.role == LDS || memo.role == CAS)
            name_instruction(hunt, &tally, function->code + at, function->bytes - at);
        if (memo.role == BRANCH) {
            follow_branch(&tally, function->code, at);
        } else if (memo.role == CAS) {
            tally.swaps++;
            tally.last_swap = at;
            tally.add_before_swap = tally.last_add;
        } else if (memo.role == FP_ADD) {
            tally.last_add = at + memo.bytes;
        } else if (memo.role == GET_PC) {
            follow_call(&tally, function, at);
        } else {
            tally.counts[memo.role]++;
        }
        *hunt->undecoded += memo.bytes == 0;
        at += memo.bytes ? memo.bytes : 4;
    }
    hunt->visit(function,
                &(struct umx_atomics_held){tally.counts[HARDWARE], tally.counts[LDS],
                                           tally.counts[CAS], tally.fp_loops, tally.instructions,
                                           tally.callees},
                hunt->context);
    json_decref(tally.callees);
    json_decref(tally.instructions);
    return UMX_OK;
}

static umx_status search_code(struct hunt *hunt, const umx_binary *binary, size_t number)
{
    void *bytes;
    UMX_TRY(umx_binary_extract(binary, number, &bytes));
    umx_status status = umx_functions_visit(bytes, umx_binary_code_object(binary, number)->bytes,
                                            search_function, hunt);
    free(bytes);
    return status;
}

umx_status umx_atomics_visit(const umx_binary *binary, size_t number, umx_atomics_visitor *visit,
                             void *context, size_t *undecoded)
{
    const umx_code_object *code = umx_binary_code_object(binary, number);
    if (code->format != UMX_CODE_ELF)
        return umx_fail(UMX_ERR_UNSUPPORTED, "it is %s, not machine code",
                        umx_code_format_name(code->format));
    struct hunt *hunt = calloc(1, sizeof *hunt);
    if (!hunt)
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory for the disassembler");
    hunt->visit = visit;
    hunt->context = context;
    hunt->undecoded = undecoded;
    struct umx_target target; /* Features change no encoding, and comgr 2.4 garbles them. */
    umx_target_parse(code->built_for, &target);
    umx_status status = umx_disassembler_open(target.processor, &hunt->disassembler);
    if (!status) {
        status = search_code(hunt, binary, number);
        umx_disassembler_close(hunt->disassembler);
    }
    free(hunt);
    return status;
}

struct listing {
    const char *target;
    json_t *found;
};

static json_t *name_of(const struct umx_function *function)
{
    char *plain = umx_demangle(function->symbol);
    json_t *name = umx_json_text(plain ? plain : function->symbol);
    free(plain);
    return name;
}

static void list(const struct umx_function *function, const struct umx_atomics_held *held,
                 void *context)
{
    const struct listing *listing = context;
    if (!held->hardware && !held->lds && !held->cas)
        return;
    json_t *names = json_array(), *unused;
    const char *name;
    json_object_foreach (held->instructions, name, unused)
        json_array_append_new(names, json_string(name));
    json_array_append_new(listing->found,
                          json_pack("{so so sb ss sI sI sI so}", "name", name_of(function),
                                    "symbol", umx_json_text(function->symbol), "kernel",
                                    function->kernel, "target", listing->target, "hardware",
                                    (json_int_t)held->hardware, "lds", (json_int_t)held->lds, "cas",
                                    (json_int_t)held->cas, "instructions", names));
}

umx_status umx_atomics_find(const umx_binary *binary, size_t number, json_t *found,
                            size_t *undecoded)
{
    struct listing listing = {umx_binary_code_object(binary, number)->target, found};
    return umx_atomics_visit(binary, number, list, &listing, undecoded);
}
