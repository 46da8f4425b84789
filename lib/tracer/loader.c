#include "tracer/loader.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>

/** The start of a DT_GNU_HASH table. A filter, the buckets and their chains follow it. */
struct hash_table {
    uint32_t buckets, first_symbol, filter_words, filter_shift;
    ElfW(Addr) filter[];
};

bool loader_starts_with(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix) {
        text++;
        prefix++;
    }
    return !*prefix;
}

/* The loader has made these addresses absolute, unless the dynamic section is read-only. */
static const void *table_of(const struct link_map *library, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        ElfW(Addr) address = entry->d_un.d_ptr;
        if (entry->d_tag == tag)
            return (const void *)(address < library->l_addr ? library->l_addr + address : address);
    }
    return NULL;
}

/** @return the address of a function that @p library defines, or 0. */
static uintptr_t definition_in(const struct link_map *library, const char *name)
{
    const struct hash_table *table = table_of(library, DT_GNU_HASH);
    const ElfW(Sym) *symbols = table_of(library, DT_SYMTAB);
    const char *names = table_of(library, DT_STRTAB);
    uint32_t hash = 5381, length = 0;
    if (!table || !table->buckets)
        return 0;
    for (; name[length]; length++)
        hash = hash * 33 + (unsigned char)name[length];
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *chains = buckets + table->buckets;
    for (uint32_t i = buckets[hash % table->buckets]; i; i++) {
        const char *candidate = names + symbols[i].st_name;
        if (symbols[i].st_shndx != SHN_UNDEF && loader_starts_with(candidate, name) &&
            !candidate[length])
            return library->l_addr + symbols[i].st_value;
        if (chains[i - table->first_symbol] & 1) /* The last of its chain. */
            break;
    }
    return 0;
}

/** This library's own entry in the loader's list, if that is @p library or follows it. */
static const struct link_map *self_from(const struct link_map *library)
{
    while (library && library->l_ld != _DYNAMIC)
        library = library->l_next;
    return library;
}

/* This reads the libraries' symbol tables itself, because dlsym() cannot be used to find
 * dlsym(). */
any_function *loader_next(any_function *_Atomic *known, const char *name)
{
    if (*known)
        return *known;
    const struct link_map *library = self_from(_r_debug.r_map);
    uintptr_t address = 0;
    while (!address && library && (library = library->l_next))
        address = definition_in(library, name);
    *known = (any_function *)address;
    return (any_function *)address;
}

any_function *loader_dlsym(void)
{
    static any_function *_Atomic known;
    return loader_next(&known, "dlsym");
}

any_function *loader_dlvsym(void)
{
    static any_function *_Atomic known;
    return loader_next(&known, "dlvsym");
}

/* The loader interprets RTLD_NEXT by the return address. So this must not be a tail call, and
 * `volatile` prevents that. */
void *loader_find(void *handle, const char *name, const char *version)
{
    typedef void *plain(void *, const char *);
    typedef void *versioned(void *, const char *, const char *);
    void *volatile found = version ? ((versioned *)loader_dlvsym())(handle, name, version)
                                   : ((plain *)loader_dlsym())(handle, name);
    return found;
}

static int match_library(struct dl_phdr_info *library, size_t size, void *context)
{
    const char **name = context;
    (void)size;
    if (!loader_starts_with(basename(library->dlpi_name), *name))
        return 0;
    *name = library->dlpi_name;
    return 1;
}

const char *loader_library(const char *prefix)
{
    return dl_iterate_phdr(match_library, &prefix) ? prefix : NULL;
}

static const struct link_map *library_at(const void *address)
{
    Dl_info unused;
    void *library = NULL;
    return dladdr1(address, &unused, &library, RTLD_DL_LINKMAP) ? library : NULL;
}

const char *loader_library_at(const void *address)
{
    const struct link_map *library = library_at(address);
    return library ? library->l_name : "";
}

bool loader_holds(const void *address)
{
    return library_at(address);
}

bool loader_precedes_tracer(const void *address)
{
    return self_from(library_at(address));
}
