#include "emu/queues/spins.h"

#include <sys/param.h>

enum {
    LONGEST_GAP_NS = 5000, /* Between two polls of one spin. */
    SHORTEST_SPIN_NS = 100000,
    SPIN_PER_NAP = 8,
    LONGEST_NAP_NS = 1000000,
};

uint64_t spin_note(struct spin *spin, uint64_t now_ns)
{
    if (now_ns - spin->latest_ns > LONGEST_GAP_NS)
        spin->began_ns = now_ns;
    spin->latest_ns = now_ns;
    uint64_t spun = now_ns - spin->began_ns;
    return spun < SHORTEST_SPIN_NS ? 0 : MIN(spun / SPIN_PER_NAP, LONGEST_NAP_NS);
}

void spin_resume(struct spin *spin, uint64_t now_ns)
{
    spin->latest_ns = now_ns;
}
