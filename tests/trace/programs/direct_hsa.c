/* Allocates through HIP, and also makes a queue of its own through HSA, as other runtimes do. */
#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>

#include <dlfcn.h>
#include <string.h>

static void find(const char *name, void *function)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    memcpy(function, &address, sizeof address);
}

/* Only a GPU has queues. */
static hsa_status_t make_queue(hsa_agent_t agent, void *queue)
{
    __typeof__(hsa_queue_create) *create;
    find("hsa_queue_create", &create);
    create(agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, queue);
    return HSA_STATUS_SUCCESS;
}

int main(void)
{
    __typeof__(hsa_iterate_agents) *for_each_agent;
    hsa_queue_t *queue = NULL;
    void *block;
    if (hipMalloc(&block, 1) || hipFree(block))
        return 1;
    find("hsa_iterate_agents", &for_each_agent);
    for_each_agent(make_queue, &queue);
    return queue ? 0 : 2;
}
