#include "emu/memory/shadow.h"

#include "emu/host/libc.h"

#include <string.h>

enum {
    BLOCK_PAGES = 512,
    WORDS = ISA_PAGE_BYTES / sizeof(uint64_t),
    IDLE_BLOCKS_KEPT = 32, /* Fresh ones cost a host page fault for every page. */
};

struct storage {
    uint64_t copy[BLOCK_PAGES][WORDS];
    uint64_t agreed[BLOCK_PAGES][WORDS]; /**< What both sides held when they last met. */
    uint64_t users[BLOCK_PAGES];         /**< By queue bit. */
};

struct block {
    struct interval at; /**< For the CPU. */
    uint64_t users;
    struct storage *storage;
};

static struct intervals blocks = {.record_bytes = sizeof(struct block)};

/** Copies only those bytes of @p from that differ from @p agreed. Another thread may be changing
 *  the other bytes of @p to right now. */
static void carry_changes(uint64_t *to, const uint64_t *from, uint64_t *agreed)
{
    for (size_t i = 0; i < WORDS; i++) {
        uint64_t word = __atomic_load_n(&from[i], __ATOMIC_RELAXED);
        uint64_t changed = word ^ agreed[i];
        agreed[i] = word;
        for (unsigned char *byte = (unsigned char *)&to[i]; changed; byte++) {
            if (changed & 0xff)
                *byte = (unsigned char)word;
            changed >>= 8;
            word >>= 8;
        }
    }
}

static struct block *block_for(uint64_t host)
{
    struct block *block = intervals_find(&blocks, host);
    if (block)
        return block;
    struct block fresh = {
        .at = interval_block(host, (uint64_t)BLOCK_PAGES * ISA_PAGE_BYTES),
        .storage = libc_map(sizeof(struct storage)),
    };
    return intervals_insert(&blocks, &fresh);
}

void shadow_redirect(const struct job *job, uint64_t address, struct mapping *mapping)
{
    struct interval page = interval_block(address, ISA_PAGE_BYTES);
    const uint64_t *host = (uint64_t *)(mapping->host + (page.start - mapping->at.start));
    struct block *block = block_for((uint64_t)host);
    struct storage *storage = block->storage;
    size_t index = ((uint64_t)host - block->at.start) / ISA_PAGE_BYTES;

    if (!storage->users[index]) {
        memcpy(storage->agreed[index], host, ISA_PAGE_BYTES);
        memcpy(storage->copy[index], storage->agreed[index], ISA_PAGE_BYTES);
    } else if (!(storage->users[index] & job->queue_bit)) {
        carry_changes(storage->copy[index], host, storage->agreed[index]);
    }
    storage->users[index] |= job->queue_bit;
    block->users |= job->queue_bit;
    mapping->at = page;
    mapping->host = (unsigned char *)storage->copy[index];
}

static void write_back(struct block *block, uint64_t queue_bit)
{
    struct storage *storage = block->storage;
    for (size_t index = 0; index < BLOCK_PAGES; index++) {
        if (storage->users[index] & queue_bit)
            carry_changes((uint64_t *)(block->at.start + index * ISA_PAGE_BYTES),
                          storage->copy[index], storage->agreed[index]);
        storage->users[index] &= ~queue_bit;
    }
    block->users &= ~queue_bit;
}

void shadow_release(const struct job *job)
{
    struct interval rest = EVERYWHERE;
    for (struct block *block; (block = intervals_first(&blocks, rest));) {
        rest.start = block->at.end;
        if (block->users & job->queue_bit)
            write_back(block, job->queue_bit);
        if (!block->users && blocks.count > IDLE_BLOCKS_KEPT) {
            libc_unmap(block->storage, sizeof *block->storage);
            intervals_erase(&blocks, block->at);
        }
    }
}

void shadow_after_fork(void)
{
    blocks = (struct intervals){.record_bytes = sizeof(struct block)};
}
