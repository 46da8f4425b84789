#include "tools/trace/map_words.h"

#include "tools/trace/sites.h"

const char *words_variable(const struct hazard *hazard)
{
    return hazard->label && hazard->label->clause ? hazard->label->clause : "...";
}

const char *words_bare_variable(const struct hazard *hazard)
{
    return hazard->label && hazard->label->clause ? hazard->label->text : "...";
}

struct umx_text words_map_all(const struct hazard *hazard)
{
    const char *name = hazard->label ? words_bare_variable(hazard) : "p";
    const char *suffix = strrchr(site_text(hazard->sides[0].site), '.');
    if (suffix && (suffix[1] == 'f' || suffix[1] == 'F'))
        return umx_text("Map all data that the region uses, for example with map(tofrom: %s). An "
                        "allocatable or a pointer inside a derived type needs a map of its own.",
                        name);
    return umx_text("Map all data that the region uses, for example with map(tofrom: %s[0:n]) for "
                    "n elements. To map a pointer without an array section does not map its data. "
                    "To map a struct does not map the data behind its pointers.",
                    name);
}

/** Describes the first side's access, such as "At a.c:12, the CPU reads byte 8 of the ...". */
static struct umx_text first_deed(const struct hazard *hazard)
{
    return words_sentence(
        words_deed(&hazard->sides[0], words_byte(hazard, hazard->address).text, false));
}

static void tell_of_portability(struct words *words)
{
    if (words->process->runtime.requires_unified)
        umx_text_add(
            &words->evidence,
            " The program requires unified_shared_memory, so its maps copy nothing here. The "
            "mistake shows if you remove that requirement, or add `close` to the map.");
    words->names_sides = true;
}

void words_unmapped(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary = umx_text("A target region uses host memory that no map covers.");
    words->evidence = umx_text("%s. It uses %s outside the maps. That works only with XNACK on.",
                               first_deed(hazard).text, umx_text_count(hazard->part, "byte").text);
    words->fix = umx_text("%s Or declare `omp requires unified_shared_memory`, and always run with "
                          "HSA_XNACK=1.",
                          words_map_all(hazard).text);
    words->names_sides = true;
}

void words_not_mapped_to(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary = umx_text("A target region reads data that its map does not copy to the GPU. "
                              "That works only under zero-copy.");
    words->evidence =
        umx_text("%s. %s mapped it without `to`, so where maps copy the region reads %s.",
                 first_deed(hazard).text, words_who(&hazard->sides[1], false).text,
                 umx_text_count(hazard->part, "unset byte").text);
    words->fix =
        umx_text("At %s, map it with map(to: %s) or map(tofrom: %s). Or add `target update "
                 "to(%s)` before the region.",
                 site_text(hazard->sides[1].site), words_variable(hazard), words_variable(hazard),
                 words_variable(hazard));
    tell_of_portability(words);
}

void words_not_updated(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary =
        umx_text("A target region reads data that the CPU has changed since they were copied to "
                 "the GPU. It sees the change only under zero-copy.");
    words->evidence =
        umx_text("%s. That byte was last copied by %s, and %s has changed it since.",
                 first_deed(hazard).text, words_who(&hazard->sides[1], false).text,
                 words->process->gpu_count > 1 ? "the CPU or another GPU" : "the CPU");
    words->fix = umx_text("Add `target update to(%s)` after the CPU's change, and before %s. A "
                          "map(to:) copies nothing while the data are already mapped, unless it "
                          "says `always`.",
                          words_variable(hazard), site_text(hazard->sides[0].site));
    tell_of_portability(words);
}

void words_not_returned(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    const struct party *reader = &hazard->sides[0], *writer = &hazard->sides[1];
    words->summary = umx_text("The results of a target region are not copied back from the GPU. "
                              "They reach the %s only under zero-copy.",
                              reader->kind == PARTY_CPU ? "CPU" : "next region");
    words->evidence =
        umx_text("%s. %s, and no map or update has copied it back since.", first_deed(hazard).text,
                 words_sentence(words_deed(writer, "it before that", false)).text);
    words->fix = umx_text("Use map(tofrom: %s) in the outermost map, since data are copied back "
                          "only when that map ends. "
                          "If the data are still mapped at %s, add `target update from(%s)` before "
                          "that line instead. "
                          "If the old values are the ones that you want, give the region an array "
                          "of its own to write.",
                          words_variable(hazard), site_text(reader->site), words_variable(hazard));
    tell_of_portability(words);
}

void words_overwritten(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary =
        umx_text("A map copies unset or outdated bytes back from the GPU. The host's own "
                 "values survive only under zero-copy.");
    words->evidence = umx_text("%s. %s copied it from the GPU. There it had never been set, or it "
                               "lacked a change that the CPU had made.",
                               first_deed(hazard).text, words_who(&hazard->sides[1], false).text);
    words->fix =
        umx_text("Copy back only the section that the GPU writes. Or send the host's values "
                 "to the GPU first, with map(tofrom: %s) or `target update to(%s)`.",
                 words_variable(hazard), words_variable(hazard));
    tell_of_portability(words);
}

void words_repeated_map(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary = umx_text("A map copies the same data to the GPU again.");
    words->evidence = umx_text(
        "%s made %s of %s in all, from %s. The CPU had not changed it since the copy by %s.",
        words_who(&hazard->sides[0], false).text,
        hazard->count == 1 ? "a needless copy"
                           : umx_text(COUNT " needless copies", hazard->count).text,
        words_size(hazard->amount).text, words_block(hazard).text,
        words_who(&hazard->sides[1], false).text);
    if (hazard->nanoseconds)
        umx_text_add(&words->evidence, " That costs %s, modelled at the rate of pinned memory.",
                     umx_text_seconds((double)hazard->nanoseconds / 1e9).text);
    words->fix = umx_text(
        "Keep it on the GPU: put `target data map(to: %s)` around the loop or the regions that use "
        "it, with `tofrom` if the CPU needs their results. The maps inside then copy nothing, so "
        "add `target update` wherever the CPU reads or changes it in between.",
        words_variable(hazard));
    words->names_sides = true;
}
