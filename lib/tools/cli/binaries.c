#include "tools/cli/binaries.h"

#include "base/util.h"
#include "binary/reader.h"
#include "tools/doctor/devices.h"
#include "tools/options/options.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_PIPED_BYTES UMX_GIB

/* Copies standard input to a file in memory, because the reader has to seek, which a pipe does not
 * allow. If the input does not start like a binary, the first chunk is enough for the error
 * message. */
static void keep_piped_input(void)
{
    char chunk[64 * UMX_KIB] = "";
    int copy = memfd_create("standard input", MFD_CLOEXEC);
    for (size_t total = 0, length; (length = fread(chunk, 1, sizeof chunk, stdin));) {
        if (write(copy, chunk, length) != (ssize_t)length)
            exit_with(EXIT_CANNOT_TELL, "cannot make a copy of standard input: %s",
                      strerror(errno));
        if (total == 0 && !umx_reader_of(chunk))
            break;
        total += length;
        if (total > MOST_PIPED_BYTES)
            exit_with(EXIT_USAGE, "standard input is past the limit of 1 GiB; name the file");
    }
    if (ferror(stdin) || dup2(copy, STDIN_FILENO) < 0)
        exit_with(EXIT_USAGE, "cannot read standard input: %s", strerror(errno));
    close(copy);
}

void binaries_take(char **paths, size_t count)
{
    static char standard_input[] = "/dev/stdin";
    for (size_t i = 0; i < count; i++) {
        struct stat file;
        exit_if_failed(take_input(paths[i]));
        if (!umx_is_standard(paths[i]))
            continue;
        if (fstat(STDIN_FILENO, &file) != 0 || !S_ISREG(file.st_mode))
            keep_piped_input();
        paths[i] = standard_input;
    }
}

struct umx_target binaries_device(const char *text)
{
    struct umx_gpu_name name;
    if (umx_device_parse(text, &name))
        exit_with(EXIT_USAGE, "--device %s", umx_last_error());
    if (name.is_series)
        warn_that("--device '%.100s' is taken as %s", text, name.target.processor);
    return name.target;
}
