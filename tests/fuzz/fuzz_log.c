/* Every parser of text: logs, target ids, products, overrides and releases. */
#include "tools/doctor/answer.h"
#include "tools/doctor/log.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever the log holds, the screen has no control character but the end of a line. */
static void print_and_check(const json_t *answer)
{
    char *screen = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&screen, &length);
    umx_answer_print(answer, true, stream);
    fclose(stream);
    for (size_t i = 0; i < length; i++)
        if (screen[i] != '\n' && ((unsigned char)screen[i] < ' ' || screen[i] == 0x7f))
            abort();
    free(screen);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *log = size ? fmemopen((void *)data, size, "r") : NULL;
    if (!log)
        return 0;
    struct umx_case *matter = umx_case_new();
    if (umx_case_of_log(matter, log) == UMX_OK) {
        json_t *answer = umx_answer(matter, true);
        print_and_check(answer);
        json_decref(answer);
    }
    umx_case_free(matter);
    fclose(log);

    struct umx_gpu_name name;
    char *word = strndup((const char *)data, size < 200 ? size : 200);
    umx_device_parse(word, &name);
    free(word);
    return 0;
}
