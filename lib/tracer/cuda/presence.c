/* Detects a CUDA program before it starts the driver. There are two reasons. Programs often call
 * malloc before their first CUDA call, and blocks are recorded only once the tracer is attached.
 * And if the driver never starts the tracer, the trace has to say that CUDA was there. */
#include "tracer/hook.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool read_at(int file, void *to, size_t bytes, uint64_t offset)
{
    return pread(file, to, bytes, (off_t)offset) == (ssize_t)bytes;
}

/* Looks for the section in which nvcc puts kernels. With a statically linked runtime, that is the
 * only sign of CUDA that survives `strip`. */
static bool has_kernels(int file)
{
    static const char wanted[] = ".nv_fatbin";
    Elf64_Ehdr header;
    Elf64_Shdr names;
    char text[2048];
    if (!read_at(file, &header, sizeof header, 0) ||
        !read_at(file, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names))
        return false;
    ssize_t bytes = pread(file, text, names.sh_size < sizeof text ? names.sh_size : sizeof text,
                          (off_t)names.sh_offset);
    return bytes > 0 && memmem(text, (size_t)bytes, wanted, sizeof wanted);
}

__attribute__((constructor)) static void attach_if_cuda(void)
{
    int error = errno;
    int program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (loader_library("libcudart.") || loader_library("libcuda.") || has_kernels(program)) {
        hook_attach();
        journal_write(&(struct record){.type = RECORD_GAP, .gap = GAP_CUDA}, NULL, 0);
    }
    if (program >= 0)
        close(program);
    errno = error;
}
