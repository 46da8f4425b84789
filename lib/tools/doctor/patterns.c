/* A line is recognised by a marker anywhere in it, so the doctor need not understand the line's
 * prefixes. Some markers leave out their first letter, so that they match with and without a
 * capital. */
#include "tools/doctor/patterns.h"

#include "base/util.h"

enum {
    ERROR = UMX_SAW_ERROR,
    MISS = UMX_SAW_MISS,
    CRASH = UMX_SAW_CRASH,
    NO_CODE = ERROR | UMX_SAW_NO_CODE,
    REFUSED = ERROR | UMX_SAW_REFUSAL,
    NOT_UNPACKED = ERROR | UMX_SAW_UNPACKING,
    UNRELATED = CRASH | UMX_SAW_OTHER_CAUSE,
    GPU_FAULT = UNRELATED | UMX_SAW_FAULT,
    SEGFAULT = CRASH | UMX_SAW_SEGFAULT,
    NO_SYMBOL = UNRELATED | UMX_SAW_NO_SYMBOL,
    OPENMP = UMX_SAW_OPENMP,
    UNIFIED = OPENMP | UMX_SAW_UNIFIED,
};

/* The first row that matches is the only one that reads the line. */
static const struct umx_pattern messages[] = {
    /* HIP, up to ROCm 5 */
    {"Unable to find code object", umx_read_table_edge, .shows = MISS},
    {"n't find binary for", umx_read_table_file, .shows = MISS, .ends_in_path = true},
    {"[Not Found]", umx_read_table_device, .shows = MISS},
    {"[Found]", .read = umx_read_table_device},
    {"ode object targetID is", .read = umx_read_table_entry},
    {"[code object v", .read = umx_read_table_entry},
    {"[Unsupported]", .read = umx_read_table_entry},
    {"Devices:", .read = umx_read_table_start},

    /* HIP, from ROCm 6 on */
    {"Cannot find CO in the bundle", umx_read_miss_in_file, .gpu = " for ISA"},
    {"Missing CO for these ISAs", .shows = UMX_SAW_MISSING_LIST},
    {.marker = "init: Returned hipErrorNoBinaryForGpu"},
    {.marker = "continue parsing remaining modules"},
    {"No compatible code objects found", umx_read_miss,
     .code = "Available code objects:", .shows = MISS | UMX_SAW_ROCM_7},
    {"code object for device:", .read = umx_read_match},
    {"Cannot find Symbol", umx_read_symbol, .code = "with name:", .shows = NO_SYMBOL},
    {"Cannot create GlobalVar Obj", umx_read_symbol, .code = "for symbol:", .shows = NO_SYMBOL},
    {"hostcall not supported", .shows = UNRELATED | UMX_SAW_NO_ATOMICS},

    /* Code and GPU on one line */
    {"not compatible with the device ISA", umx_read_comparison, .code = "program ISA",
     .shows = ERROR},
    {"does not match GPU ISA", umx_read_comparison, .code = "object ISA", .shows = ERROR},
    {"running kernels compiled for gfx", umx_read_comparison, .gpu = " on "},

    /* LLVM's OpenMP runtime, and AMD's fork of it */
    {"Possible gpu arch mismatch", umx_read_image, "image:", "device:", .shows = ERROR | OPENMP},
    {"[Image:", umx_read_image, .gpu = "[Env", .shows = OPENMP},
    {"No images found compatible", umx_read_image_list, .shows = NO_CODE | OPENMP},
    {"No image loaded for device id", .shows = NO_CODE | OPENMP},
    {"code_object: HSA_STATUS_ERROR_INCOMPATIBLE_ARG", .shows = NO_CODE | OPENMP},
    {"program that requires XNACK", .shows = UNIFIED | UMX_SAW_XNACK_WARNING},
    {"USM SET WITHOUT XNACK", .shows = UNIFIED | UMX_SAW_XNACK_WARNING},
    {"unified_shared_memory' not used consistently",
     .shows = ERROR | UNIFIED | UMX_SAW_REQUIRES_CLASH},
    {"requires unified_shared_memory", .shows = UNIFIED},
    {"using unified_shared_memory", .shows = UNIFIED},
    {"for unified shared memory", .shows = UNIFIED},
    {"XNACK is enabled", .shows = UMX_SAW_XNACK_ON},
    {"Failure to jit IR image", .shows = UNRELATED | OPENMP | UMX_SAW_NO_JIT},
    {"Failed to load kernel __omp", umx_read_symbol, .code = "load kernel",
     .shows = NO_SYMBOL | OPENMP},

    /* Libraries that keep their kernels in files */
    {"rocBLAS error:", umx_read_data_missing, .gpu = "GPU arch", .shows = CRASH,
     .library = UMX_ROCBLAS},
    {"for GPU arch :", umx_read_data_missing, .library = UMX_ROCBLAS, .is_part = true},
    {"blaslt error:", umx_read_data_missing, .gpu = "TensileLibrary", .library = UMX_HIPBLASLT},
    {"hipModuleLoad failed:", umx_read_data_missing, .gpu = "Kernels.so", .library = UMX_HIPBLASLT},
    {"Error: Attempting to use hipBLASLt", umx_read_unsupported_gpu, .shows = ERROR,
     .library = UMX_HIPBLASLT},
    {"TensileLibrary_", umx_read_data_file, .is_part = true},
    {"kpack_load_code_object failed with error:", umx_read_kpack, .shows = ERROR},
    {"ROCM_KPACK_ENABLED=OFF", .shows = ERROR | UMX_SAW_NO_KPACK},
    {"amdgpu is not supported", umx_read_gpu_without_data, "types", .gpu = "gpu_type="},
    {"is not supported by /", umx_read_gpu_without_data, .code = "supported by", .gpu = "amdgpu ["},
    {"Ignoring visible gpu device", umx_read_gpu_without_code, .code = "versions are",
     .gpu = "with AMDGPU"},
    {"no rocblas support for gfx target", umx_read_gpu_without_data, "supported",
     .gpu = "gfx_target="},

    /* Bundles and code objects that are refused */
    {"Failed to decompress input", .shows = NOT_UNPACKED},
    {"Could not decompress embedded", .shows = NOT_UNPACKED},
    {"ACTION_UNBUNDLE) failed", .shows = NOT_UNPACKED},
    {"pressed mode which", .shows = NOT_UNPACKED | UMX_SAW_OLD_COMGR},
    {"LoaderError: symbol", .shows = REFUSED | UMX_SAW_UNDEFINED},
    {"unsupported code object version", .shows = REFUSED | UMX_SAW_TOO_NEW},
    {"Failure to load binary image", .shows = REFUSED | OPENMP},
    {"HSA_STATUS_ERROR_INVALID_CODE_OBJECT", .shows = REFUSED},
    {"Could not find the program ISA", .shows = REFUSED},
    {"failed to get code object ISA name", .shows = REFUSED},
    {"create kernel metadata map using COMgr", .shows = REFUSED},
    {"Code Object loading failed", .shows = REFUSED},
    {"code object has invalid header", .shows = REFUSED},

    /* Error codes and their texts */
    {"HSA_STATUS_ERROR_INVALID_ISA", .shows = ERROR},
    {"ErrorNoBinaryForGpu", .shows = NO_CODE},
    {"ErrorInvalidDeviceFunction", .shows = NO_CODE},
    {"ErrorInvalidImage", .shows = NO_CODE | UMX_SAW_BAD_IMAGE},
    {"ErrorInvalidKernelFile", .shows = NO_CODE},
    {"ErrorSharedObjectInitFailed", .shows = ERROR},
    {"nvalid device function", .shows = NO_CODE},
    {"evice kernel image is invalid", .shows = NO_CODE | UMX_SAW_BAD_IMAGE},
    {"o kernel image is available", .shows = NO_CODE},
    {"nvalid kernel file", .shows = NO_CODE},
    {"hared object initialization failed", .shows = ERROR},
    {"omptarget fatal error", .shows = ERROR | OPENMP},

    /* Failures that are not about code objects, or do not say */
    {"hipErrorIllegalAddress", .shows = GPU_FAULT},
    {"Memory Fault Error", .shows = GPU_FAULT},
    {"ErrorIllegalAddress", .shows = UNRELATED},
    {"illegal memory access", umx_read_illegal_access, .shows = UNRELATED},
    {"ErrorLaunchFailure", .shows = UNRELATED},
    {"unspecified launch failure", .shows = UNRELATED},
    {": Returned hip", .read = umx_read_result},
    {"AMDGPU fatal error 1: Memory access", .shows = GPU_FAULT | OPENMP},
    {"OFFLOAD ERROR: memory access fault", .shows = GPU_FAULT | OPENMP},
    {"emory access fault", .shows = GPU_FAULT},
    {"out of memory", .shows = UNRELATED},
    {.marker = "no error"},
    {"HIP error", .shows = CRASH},
    {"HIP Error", .shows = CRASH},
    {"hip error", .shows = CRASH},
    {"CUDA error", .shows = CRASH},
    {"ROCm error", .shows = CRASH},
    {"SIGSEGV", .shows = SEGFAULT},
    {"egmentation fault", .shows = SEGFAULT},
    {"segfault at", .shows = SEGFAULT},
    {"SIGABRT", .shows = CRASH},
    {"core dumped", .shows = CRASH},
    {"Aborted", .shows = CRASH},
    {"Exited with exit code", .shows = CRASH},
    {"exited with non-zero status", .shows = CRASH},
    {"exited on signal", .shows = CRASH},
    {" is invalid", .read = umx_read_invalid_value},

    /* The output of tools that list bundles */
    {"hipv4-amdgcn-", umx_read_listed_entry, .is_part = true},
    {"hip-amdgcn-", umx_read_listed_entry, .is_part = true},
    {"hcc-amdgcn-", umx_read_listed_entry, .is_part = true},
    {"-spirv64-amd-", umx_read_listed_entry, .is_part = true},
    {"host-", umx_read_listed_entry, .is_part = true},
    {"arch gfx", umx_read_listed_image, .is_part = true},
    {"$ ", umx_read_prompt, .is_part = true},
    {"amdgcn-amd-amdhsa-", umx_read_lone_isa, .is_part = true},
};

/* Here too the first row that matches wins. These can share a line with an error's text. */
static const struct umx_pattern facts[] = {
    /* What was built */
    {"--offload-arch=", umx_read_build, .is_part = true},
    {"--amdgpu-target=", umx_read_build, .is_part = true},
    {"-march=gfx", umx_read_build, .is_part = true},
    {"GPU_TARGETS", .read = umx_read_build},
    {"HIP_ARCHITECTURES", .read = umx_read_build},
    {"amdgpu_target=", .read = umx_read_build},
    {"Building PyTorch for GPU arch", .read = umx_read_build},
    {"['gfx", .read = umx_read_build},
    {"PYTORCH_ROCM_ARCH", .read = umx_read_wish},
    {"GPU_ARCHS", .read = umx_read_wish},

    /* The GPUs that llama.cpp, HIP and PyTorch see */
    {"ROCm devices", umx_read_gpu_heading, .witness = UMX_BY_PROGRAM},
    {"current device:", .read = umx_read_failing_gpu},
    {"Device ", umx_read_numbered_gpu, .witness = UMX_BY_PROGRAM},
    {"Gfx Major/Minor/Stepping:", umx_read_gpu_version, .witness = UMX_BY_PROGRAM},
    {"AMD arch:", umx_read_gpu, .witness = UMX_BY_PROGRAM},

    /* The GPUs of the machine, from Ollama, collect_env, rocminfo and rocm-smi */
    {"looking for compatible GPUs", umx_read_gpu_heading, .witness = UMX_BY_MACHINE},
    {"amdgpu is supported", umx_read_gpu,
     .gpu = "gpu_type=", .number = " gpu=", .witness = UMX_BY_MACHINE},
    {"compute=gfx", umx_read_gpu, .number = " id=", .witness = UMX_BY_MACHINE},
    {"GPU models and configuration:", umx_read_gpu, .witness = UMX_BY_MACHINE},
    {"gcnArchName", umx_read_gpu_question, .witness = UMX_BY_MACHINE},
    {"rocm_agent_enumerator", umx_read_gpu_question, .witness = UMX_BY_MACHINE},
    {"amdgpu-arch", umx_read_gpu_question, .witness = UMX_BY_MACHINE},
    {"HSA Agents", umx_read_gpu_heading, .witness = UMX_BY_MACHINE},
    {"Name: gfx", umx_read_gpu, .witness = UMX_BY_MACHINE},
    {"Name: amdgcn-", umx_read_gpu_isa, .witness = UMX_BY_MACHINE},
    {"GFX Version:", umx_read_gpu, .witness = UMX_BY_MACHINE},
    {"TARGET_GRAPHICS_VERSION:", umx_read_gpu, .witness = UMX_BY_MACHINE},

    /* A product's name anywhere else */
    {"Radeon", umx_read_product, .is_part = true},
    {"Instinct", umx_read_product, .is_part = true},
    {" RX ", umx_read_product, .is_part = true},

    /* A line with only a target id, after one that asks for it */
    {"gfx", umx_read_gpu_answer, .witness = UMX_BY_MACHINE, .is_part = true},
};

/* Every row that matches counts. */
static const struct {
    const char *marker;
    unsigned packages;
} hints[] = {
    {"-packages/", UMX_FROM_WHEEL},
    {"pip install", UMX_FROM_WHEEL},
    {"torch", UMX_FROM_WHEEL | UMX_FROM_TORCH},
    {"TORCH", UMX_FROM_WHEEL | UMX_FROM_TORCH},
    {"tensorflow", UMX_FROM_WHEEL},
    {"ocker", UMX_FROM_CONTAINER},
    {"podman", UMX_FROM_CONTAINER},
    {"singularity", UMX_FROM_CONTAINER},
    {"apptainer", UMX_FROM_CONTAINER},
    {"ggml", UMX_FROM_GGML},
    {"ollama", UMX_FROM_OLLAMA},
    {"source=amd_", UMX_FROM_OLLAMA},
};

/* A text, with a hash table of the pairs of adjacent characters in it. Most markers contain a pair
 * that the text lacks, so they are ruled out without a search. */
struct haystack {
    const char *text;
    bool pairs[2048];
};

static size_t pair_at(const char *text)
{
    return ((size_t)(unsigned char)text[0] * 67 + (unsigned char)text[1]) % 2048;
}

static void index_pairs(struct haystack *haystack)
{
    for (const char *at = haystack->text; *at; at++)
        haystack->pairs[pair_at(at)] = true;
}

static const char *find(const struct haystack *haystack, const char *phrase)
{
    for (const char *at = phrase; at[1]; at++)
        if (!haystack->pairs[pair_at(at)])
            return NULL;
    return strstr(haystack->text, phrase);
}

static const struct umx_pattern *first_match(const struct umx_pattern *rows, size_t count,
                                             const char *text)
{
    struct haystack haystack = {.text = text};
    index_pairs(&haystack);
    for (size_t i = 0; i < count; i++)
        if (find(&haystack, rows[i].marker))
            return &rows[i];
    return NULL;
}

const struct umx_pattern *umx_message_in(const char *text)
{
    return first_match(messages, UMX_COUNT(messages), text);
}

const struct umx_pattern *umx_fact_in(const char *text)
{
    return first_match(facts, UMX_COUNT(facts), text);
}

unsigned umx_packages_in(const char *text)
{
    unsigned packages = 0;
    for (size_t i = 0; i < UMX_COUNT(hints); i++)
        if (strstr(text, hints[i].marker))
            packages |= hints[i].packages;
    return packages;
}

/* Whether @p phrase lies across the seam. A space at either end of the phrase does not count, since
 * it is no evidence that two rows belong together. */
static bool crosses(const struct haystack *haystack, size_t seam, const char *phrase)
{
    for (const char *at = phrase ? find(haystack, phrase) : NULL; at; at = strstr(at + 1, phrase)) {
        size_t start = (size_t)(at - haystack->text), length = strlen(phrase);
        if (start + (phrase[0] == ' ') < seam &&
            seam < start + length - (phrase[length - 1] == ' '))
            return true;
    }
    return false;
}

static bool any_crosses(const struct umx_pattern *rows, size_t count,
                        const struct haystack *haystack, size_t seam)
{
    for (size_t i = 0; i < count; i++)
        if (crosses(haystack, seam, rows[i].marker) || crosses(haystack, seam, rows[i].code) ||
            crosses(haystack, seam, rows[i].gpu))
            return true;
    return false;
}

bool umx_wording_crosses(const char *text, size_t seam)
{
    struct haystack haystack = {.text = text};
    index_pairs(&haystack);
    return any_crosses(messages, UMX_COUNT(messages), &haystack, seam) ||
           any_crosses(facts, UMX_COUNT(facts), &haystack, seam) ||
           crosses(&haystack, seam, "HSA_OVERRIDE_GFX_VERSION") ||
           crosses(&haystack, seam, "HSA_XNACK");
}
