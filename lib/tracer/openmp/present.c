#include "tracer/openmp/present.h"

#include "tracer/hook.h"

#include <pthread.h>
#include <sys/param.h>

enum { MOST_MAPPINGS = 1 << 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mapping *table; /**< By device, and then by address. */
static size_t count;

void present_lock(void)
{
    pthread_mutex_lock(&lock);
}

void present_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/** The index of the first mapping that does not lie wholly before the address. */
static size_t search(int device, uint64_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct mapping *mapping = &table[middle];
        if (mapping->device == device ? mapping->end > address : mapping->device > device)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct mapping *present_find(int device, uint64_t address, uint64_t bytes)
{
    size_t index = search(device, address);
    return index < count && table[index].device == device &&
                   table[index].start < address + MAX(bytes, 1)
               ? &table[index]
               : NULL;
}

struct mapping *present_find_copy(int device, uint64_t allocation)
{
    for (size_t i = 0; allocation && i < count; i++)
        if (table[i].allocation == allocation && table[i].device == device)
            return &table[i];
    return NULL;
}

bool present_add(struct mapping mapping)
{
    if (!table)
        table = hook_map(MOST_MAPPINGS * sizeof *table);
    if (!table || count == MOST_MAPPINGS)
        return false;
    size_t index = search(mapping.device, mapping.start);
    memmove(&table[index + 1], &table[index], (count++ - index) * sizeof *table);
    table[index] = mapping;
    return true;
}

void present_remove(struct mapping *mapping)
{
    memmove(mapping, mapping + 1, (size_t)(&table[--count] - mapping) * sizeof *table);
}
