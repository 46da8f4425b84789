/* Uses the heap on a thread with the smallest stack, while managed pages are on the GPU. */
#include <hip/hip_runtime_api.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { STACK_BYTES = 16 << 10, BYTES = 4 << 20 };

/* The thread has a use of its own for a part of its stack. */
static void *use_heap(void *unused)
{
    volatile char own[2048] = "";
    void *volatile block = malloc(BYTES + (size_t)own[0]);
    free(block);
    return unused;
}

int main(void)
{
    void *managed;
    pthread_attr_t settings;
    pthread_t thread;
    if (hipMallocManaged(&managed, BYTES, hipMemAttachGlobal) ||
        hipMemPrefetchAsync(managed, BYTES, 0, NULL) || hipDeviceSynchronize())
        return 1;
    pthread_attr_init(&settings);
#ifndef __SANITIZE_THREAD__ /* Which needs far more. */
    pthread_attr_setstacksize(&settings, STACK_BYTES);
#endif
    if (pthread_create(&thread, &settings, use_heap, NULL) || pthread_join(thread, NULL))
        return 2;
    puts("done");
    return hipFree(managed) ? 3 : 0;
}
