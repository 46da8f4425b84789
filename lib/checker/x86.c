#include "checker/x86.h"

#include "checker/extents.h"

#include <string.h>

enum {
    MOST_PREFIXES = 4,
    LOCK = 0xf0,
    OPERAND_SIZE = 0x66,
    REPEAT = 0xf3,
    REPEAT_WHILE_UNEQUAL = 0xf2,
    ESCAPE = 0x0f,
    SHORT_VEX = 0xc5,
    LONG_VEX = 0xc4,
    REX_WIDE = 0x48,
};

/** An instruction, past its prefixes. */
struct head {
    const unsigned char *opcode;
    unsigned char prefix; /**< The last prefix that chooses a size, or 0. */
    bool is_wide;
};

static struct head head_of(const unsigned char *code)
{
    static const unsigned char segments[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x67};
    struct head head = {.opcode = code};
    for (; head.opcode < code + MOST_PREFIXES; head.opcode++) {
        unsigned char byte = *head.opcode;
        if (byte == OPERAND_SIZE || byte == REPEAT || byte == REPEAT_WHILE_UNEQUAL)
            head.prefix = byte;
        else if ((byte & 0xf0) == 0x40)
            head.is_wide = byte >= REX_WIDE;
        else if (!memchr(segments, byte, sizeof segments))
            break;
    }
    return head;
}

bool x86_is_atomic(const unsigned char *code)
{
    unsigned char opcode = *head_of(code).opcode;
    return opcode == LOCK || opcode == 0x86 || opcode == 0x87;
}

bool x86_updates(const unsigned char *code)
{
    static const unsigned char opcodes[] = {
        0x00, 0x01, 0x08, 0x09, 0x20, 0x21, 0x28, 0x29, 0x30, 0x31, /* add, or, and, sub, xor */
        0x80, 0x81, 0x83,                                           /* The same with a constant. */
        0xc0, 0xc1, 0xd0, 0xd1, 0xd2, 0xd3, 0xf6, 0xf7, 0xfe, 0xff, /* Shifts, neg, not, inc, dec */
    };
    return memchr(opcodes, *head_of(code).opcode, sizeof opcodes);
}

/** For an SSE or an AVX instruction whose vectors have @p vector bytes. */
static unsigned vector_bytes(unsigned char opcode, unsigned char prefix, unsigned vector)
{
    bool is_scalar = prefix == REPEAT || prefix == REPEAT_WHILE_UNEQUAL;
    if ((opcode == 0x10 || opcode == 0x11) && is_scalar) /* movss and movsd */
        return prefix == REPEAT ? 4 : 8;
    if (opcode == 0x11 || opcode == 0x29 || (opcode == 0x7f && prefix)) /* stores */
        return vector;
    return opcode == 0xd6 && prefix == OPERAND_SIZE ? 8 : 1; /* movq */
}

static unsigned vex_bytes(unsigned char fields, unsigned char opcode)
{
    static const unsigned char prefixes[] = {0, OPERAND_SIZE, REPEAT, REPEAT_WHILE_UNEQUAL};
    return vector_bytes(opcode, prefixes[fields & 3], fields & 4 ? 32 : 16);
}

unsigned x86_access_bytes(const unsigned char *code)
{
    struct head head = head_of(code);
    const unsigned char *opcode = head.opcode;
    if (*opcode == 0x89 || *opcode == 0x8b || *opcode == 0xc7) /* mov */
        return head.is_wide ? 8 : head.prefix == OPERAND_SIZE ? 2 : 4;
    if (*opcode == ESCAPE)
        return vector_bytes(opcode[1], head.prefix, 16);
    if (*opcode == SHORT_VEX)
        return vex_bytes(opcode[1], opcode[2]);
    return *opcode == LONG_VEX && (opcode[1] & 0x1f) == 1 ? vex_bytes(opcode[2], opcode[3]) : 1;
}

static bool may_be_branch(const unsigned char *at)
{
    return (*at & 0xf0) == 0x70 || *at == 0xeb || *at == 0xe9 || *at == 0xc3 ||
           (*at == ESCAPE && (at[1] & 0xf0) == 0x80);
}

/* A loop that waits tests its flag before it calls anything. So look for a branch before the next
 * call. */
bool x86_may_wait_or_be_atomic(const unsigned char *next)
{
    enum { BEHIND = 10, AHEAD = 24, CALL = 0xe8 };
    struct extent code = extent_of((uintptr_t)next - BEHIND, BEHIND + AHEAD + 1);
    if (extent_bytes(extent_pages(code)) > UMX_PAGE_BYTES || memchr(next - BEHIND, LOCK, BEHIND))
        return true;
    for (const unsigned char *at = next; at < next + AHEAD && *at != CALL; at++)
        if (*at == LOCK || may_be_branch(at))
            return true;
    return false;
}
