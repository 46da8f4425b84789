#include "emu/isa/wave.h"

#include <stdarg.h>
#include <stdio.h>

enum isa_step isa_fault(struct isa_result *result, uint64_t address, bool write)
{
    result->end = ISA_FAULT;
    result->address = address;
    result->write = write;
    return ISA_STOPPED;
}

enum isa_step isa_refuse(struct isa_result *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->message, sizeof result->message, format, arguments);
    va_end(arguments);
    result->end = ISA_UNSUPPORTED;
    return ISA_STOPPED;
}
