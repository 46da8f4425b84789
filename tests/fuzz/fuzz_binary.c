/* Every parser of binary data: ELF, archives, bundles, offload images, kpack, symbol tables,
 * dynamic sections and the loader's cache. */
#include "tools/disassemble/symbols.h"
#include "tools/doctor/dynamic.h"

#include <umx_binary.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static umx_status touch_function(const struct umx_function *function, void *context)
{
    *(size_t *)context += strlen(function->symbol) + function->code[function->bytes - 1];
    return UMX_OK;
}

/* What was listed can be extracted, and has a target that the matching rule takes. */
static void check_code(const umx_binary *binary, size_t number)
{
    const umx_code_object *code = umx_binary_code_object(binary, number);
    const umx_bundle *bundle = umx_binary_bundle(binary, code->bundle);
    umx_match match;
    void *bytes;
    size_t sum = 0;
    if (number - bundle->first >= bundle->count ||
        umx_target_match(code->target, code->built_for, &match))
        abort();
    if (code->format == UMX_CODE_PACKED || number > 8)
        return;
    if (umx_binary_extract(binary, number, &bytes))
        abort();
    umx_functions_visit(bytes, code->bytes, touch_function, &sum);
    free(bytes);
}

static void read_as_the_loader(const uint8_t *data, size_t size)
{
    struct umx_source source = umx_source_of_memory(data, size);
    struct umx_dynamic dynamic;
    char *cache;
    umx_dynamic_read(umx_span_of(&source), &dynamic);
    umx_dynamic_free(&dynamic);
    if (umx_span_load(umx_span_of(&source), 0, size, size, "the cache", (void **)&cache))
        return;
    const char *path;
    for (size_t next = 0; (path = umx_cache_find(cache, size, "libm.so.6", &next));)
        if (path + strlen(path) > cache + size)
            abort();
    free(cache);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    umx_binary *binary;
    if (umx_binary_open_memory(data, size, &binary) == UMX_OK)
        for (size_t i = 0; umx_binary_code_object(binary, i); i++)
            check_code(binary, i);
    umx_binary_close(binary);
    read_as_the_loader(data, size);
    return 0;
}
