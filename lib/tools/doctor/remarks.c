#include "tools/doctor/remarks.h"

#include "base/util.h"
#include "gpus/processors.h"
#include "tools/doctor/advice.h"
#include "tools/doctor/packages.h"

static void add_fixed_remarks(struct umx_case *matter, const struct umx_evidence *evidence)
{
    static const struct {
        unsigned sign;
        const char *note, *what, *command;
    } remarks[] = {
        {UMX_SAW_FORCED_SPIRV,
         "HIP_FORCE_SPIRV_CODEOBJECT=1 makes the runtime ignore all code but SPIR-V.",
         "Let the runtime use native code", "unset HIP_FORCE_SPIRV_CODEOBJECT"},
        {UMX_SAW_BAD_OVERRIDE, "An override has the form major.minor.stepping, such as 10.3.0.",
         "Remove the override, or correct it", "unset HSA_OVERRIDE_GFX_VERSION"},
        {UMX_SAW_OLD_COMGR,
         "The comgr that was loaded is older than 2.8, and older than the runtime.",
         "Take the older ROCm out of LD_LIBRARY_PATH", NULL},
        {UMX_SAW_NO_KPACK,
         "A library keeps its code in kpack archives, and this runtime was built without support "
         "for them.",
         "Use the runtime that came with that library", NULL},
        {UMX_SAW_UNDEFINED,
         "The HSA loader names a symbol that a code object uses and nothing defines.",
         "Define it, or compile and link with -fgpu-rdc if it is in another file", NULL},
        {UMX_SAW_NO_ATOMICS,
         "A kernel that calls printf, assert or malloc needs PCIe atomics, and the link to this "
         "GPU has none.",
         "Put the GPU in a slot that is wired to the CPU. Or remove those calls; for printf, this "
         "flag is enough",
         "hipcc -mprintf-kind=buffered ..."},
        {UMX_SAW_REQUIRES_CLASH,
         "LLVM 19 also prints that `requires` is not used consistently when it finds no code for "
         "any GPU. That happens, for example, when the code is for the other XNACK mode.",
         NULL, NULL},
        {UMX_SAW_NO_JIT, "The program holds bitcode, and the OpenMP runtime could not compile it.",
         "Rebuild without -fopenmp-target-jit", NULL},
    };
    for (size_t i = 0; i < UMX_COUNT(remarks); i++)
        if (evidence->seen & remarks[i].sign) {
            umx_case_note(matter, "%s", remarks[i].note);
            if (remarks[i].what)
                umx_advice_add(matter->requests, remarks[i].command, "%s", remarks[i].what);
        }
}

/* Whether to suggest XNACK: not if the log shows that it is already on, or that the GPUs lack
 * it. */
static bool may_turn_xnack_on(const struct umx_devices *devices)
{
    bool off = devices->count == 0;
    for (size_t i = 0; i < devices->count; i++) {
        const struct umx_target *gpu = &devices->kinds[i].target;
        off |=
            gpu->xnack == '-' || (!gpu->xnack && umx_processor_has(gpu->processor, UMX_CAN_RETRY));
    }
    return off;
}

static void remark_on_fault(struct umx_case *matter, unsigned seen)
{
    if (seen & UMX_SAW_OPENMP)
        umx_case_note(matter, "A GPU memory fault comes from a kernel that did load. With XNACK "
                              "off, OpenMP faults on data that is in no map clause, and on all "
                              "host data in a program that has `requires unified_shared_memory`.");
    else
        umx_case_note(matter,
                      "A GPU memory fault comes from a kernel that did load. Up to ROCm 6 it "
                      "aborts the program. From ROCm 7 on, later calls return "
                      "hipErrorIllegalAddress, and the program may still exit with status 0.");
    if (may_turn_xnack_on(&matter->devices) && !(seen & UMX_SAW_XNACK_ON))
        umx_advice_add(matter->requests, "export HSA_XNACK=1",
                       "If kernels are given memory from malloc or new, turn XNACK on");
    umx_advice_add(matter->requests, "umx trace -- ./app",
                   "Find the allocation that the kernel's bad address belongs to");
}

static void remark_on_segfault(struct umx_case *matter, unsigned seen)
{
    if (seen & UMX_SAW_ROCM_7)
        umx_case_note(matter, "The segmentation fault fits this: " UMX_LAUNCH_CRASHES);
    else if (!(seen & (UMX_SAW_OTHER_CAUSE | UMX_SAW_ERROR | UMX_SAW_MISS)) &&
             umx_release_assumed(&matter->release) >= UMX_FIRST_CRASHING_RELEASE)
        umx_case_note(
            matter,
            "A missing code object may still be the cause: " UMX_LAUNCH_CRASHES
            " With AMD_LOG_LEVEL=1, the runtime reports the missing code before it crashes.");
}

const char *umx_describe_failure(unsigned seen)
{
    static const char unrelated[] =
        "The log shows a failure, but nothing in it points to a missing code object.";
    static const struct {
        unsigned signs;
        const char *summary;
    } failures[] = {
        {UMX_SAW_REFUSAL, "A code object was found and then refused. The log does not say why; "
                          "often it is newer than the runtime."},
        {UMX_SAW_ERROR | UMX_SAW_MISS,
         "The log shows a failure, but not both what the GPU needs and what the program holds."},
        {UMX_SAW_FAULT,
         "The log shows a kernel that used a bad address, not a missing code object."},
        {UMX_SAW_NO_ATOMICS,
         "The code did load. The launch failed because the GPU's link has no PCIe atomics."},
        {UMX_SAW_OTHER_CAUSE, unrelated},
        {UMX_SAW_SEGFAULT, "The log shows a segmentation fault, but not its cause."},
    };
    for (size_t i = 0; i < UMX_COUNT(failures); i++)
        if (seen & failures[i].signs)
            return failures[i].summary;
    return unrelated;
}

void umx_add_remarks(struct umx_case *matter, const struct umx_evidence *evidence)
{
    unsigned seen = evidence->seen;
    add_fixed_remarks(matter, evidence);
    if (seen & UMX_SAW_FAULT && !umx_case_has_cause(matter))
        remark_on_fault(matter, seen);
    if (seen & UMX_SAW_SEGFAULT)
        remark_on_segfault(matter, seen);
    if (seen & UMX_SAW_NO_SYMBOL && seen & UMX_SAW_RDC)
        umx_advice_add(matter->requests, NULL,
                       "Try a build without -fgpu-rdc. That flag has caused this in programs that "
                       "use a library which was built with it too");
}

static void ask_about_file(struct umx_case *matter)
{
    const struct umx_finding *finding = matter->finding_count ? matter->findings : NULL;
    const char *file = finding ? matter->holdings[finding->holding].file : NULL;
    const char *program = matter->packages & UMX_FROM_WHEEL ? "VENV_FOLDER" : "./app";
    struct umx_text path = file ? umx_text_quote(file) : umx_text("%s", program);
    if (!finding || !finding->devices) {
        umx_advice_add(matter->requests, umx_text("umx doctor %s", program).text,
                       "Run the doctor on the program itself, on the node and in the environment "
                       "where it fails");
        return;
    }
    const struct umx_target *device =
        &matter->devices.kinds[__builtin_ctzll(finding->devices)].target;
    umx_advice_add(
        matter->requests,
        umx_text("umx doctor --device %s %s", umx_target_id(device).text, path.text).text,
        "Compare the file with that GPU, on any machine");
    umx_advice_add(matter->requests, umx_text("umx inspect %s", path.text).text,
                   "Or list what it holds");
}

/* OpenMP does not go through HIP, so AMD_LOG_LEVEL shows nothing of it. */
static void ask_for_output(struct umx_case *matter, unsigned seen)
{
    bool has_log = seen & (UMX_SAW_DETAIL | UMX_SAW_OPENMP);
    struct umx_text commands =
        umx_text("%s./app", seen & UMX_SAW_OPENMP ? "LIBOMPTARGET_INFO=-1 " : "AMD_LOG_LEVEL=3 ");
    struct umx_text lacking = {""};
    if (seen & UMX_SAW_DETAIL)
        commands = umx_text("cat LOG");
    if (!matter->devices.count) {
        umx_text_add(&commands, "; rocminfo");
        umx_text_list(&lacking, " and ", "the list of GPUs");
    }
    if (!matter->release.number) {
        umx_text_add(&commands, "; hipconfig --version");
        umx_text_list(&lacking, " and ", "the release of ROCm");
    }
    struct umx_text command = umx_text("(%s) 2>&1 | umx doctor --log -", commands.text);
    if (!has_log)
        umx_advice_add(matter->requests, command.text, "Or run it again with the runtime's log%s%s",
                       lacking.text[0] ? ", and add " : "", lacking.text);
    else if (lacking.text[0])
        umx_advice_add(matter->requests, command.text, "Or add %s to the log", lacking.text);
}

void umx_ask_for_more(struct umx_case *matter, const struct umx_evidence *evidence)
{
    const struct umx_devices *devices = &matter->devices;
    unsigned seen = evidence->seen;
    if (seen & UMX_SAW_NO_ATOMICS)
        return;
    if (seen & UMX_SAW_NO_CODE && !(seen & UMX_SAW_REFUSAL) && matter->packages & UMX_FROM_TORCH)
        umx_advise_package(matter->requests, matter,
                           devices->count ? devices->kinds[0].target.processor : "gfxNNN");
    ask_about_file(matter);
    ask_for_output(matter, seen);
}
