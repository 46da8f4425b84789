/* Calls a part of libumx that reads or writes a file, and ends with the name of its status.
 * Usage: library-reader profile|binary|dump FILE_OR_TAG */
#include <umx.h>
#include <umx_binary.h>

#include <string.h>

static umx_status choose(const char *profile)
{
    umx_workload work = UMX_WORKLOAD_INIT;
    umx_choice best = UMX_CHOICE_INIT;
    work.bytes = 1 << 26;
    work.profile = profile;
    umx_status status = umx_choose(&work, &best);
    if (!status)
        printf("%s %g\n", best.strategy, best.seconds);
    return status;
}

static umx_status list(const char *path)
{
    umx_binary *binary;
    umx_status status = umx_binary_open(path, &binary);
    for (size_t i = 0; !status && umx_binary_code_object(binary, i); i++)
        puts(umx_binary_code_object(binary, i)->target);
    umx_binary_close(binary);
    return status;
}

static umx_status dump(const char *tag)
{
    void *block;
    umx_status status = umx_alloc(&block, 100, UMX_KIND_SYSTEM, tag);
    return status ? status : umx_dump_json(stdout);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    umx_status status = strcmp(argv[1], "profile") == 0  ? choose(argv[2])
                        : strcmp(argv[1], "binary") == 0 ? list(argv[2])
                                                         : dump(argv[2]);
    printf("\n%s\n", umx_status_name(status));
    return 0;
}
