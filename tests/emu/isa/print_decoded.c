/* Reads pairs of hexadecimal words, and prints how each decodes as a line of JSON. */
#include "emu/isa/core/decode.h"
#include "emu/isa/wave.h"

#include <inttypes.h>
#include <stdio.h>

static void print_operand(const char *key, const struct isa_operand *operand)
{
    static const char *const kinds[] = {"", "v", "s", "constant", "s"};
    printf("\"%s\": {\"kind\": \"%s\", \"value\": %" PRIu64 ", \"negate\": %d, \"absolute\": %d, "
           "\"shift\": %d, \"width\": %d}, ",
           key, kinds[operand->kind], operand->value, operand->negate, operand->absolute,
           operand->field.shift, operand->field.width);
}

int main(void)
{
    uint32_t word, next;
    while (scanf("%" SCNx32 " %" SCNx32, &word, &next) == 2) {
        struct isa_instruction instruction;
        char name[ISA_NAME_BYTES];
        isa_decode(word, next, &instruction);
        isa_name(&instruction, name);
        printf("{\"name\": \"%s\", \"bytes\": %d, \"runs\": %d, ", name, instruction.bytes,
               instruction.run != NULL);
        print_operand("a", &instruction.source[0]);
        print_operand("b", &instruction.source[1]);
        print_operand("c", &instruction.source[2]);
        print_operand("base",
                      instruction.number < SOP2 ? &instruction.flag : &instruction.addressing.base);
        printf("\"destination\": %d, \"flag\": %d, \"immediate\": %d}\n", instruction.destination,
               instruction.flag_destination, instruction.immediate);
    }
    return 0;
}
