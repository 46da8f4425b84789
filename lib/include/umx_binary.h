/* The AMD code objects in a file, and the rule by which one fits a GPU. Link with -lumx.
 *
 * Nothing here needs a GPU or ROCm, and no file is ever executed. A umx_binary does not change once
 * it is open, so threads may share it. The library owns the structs that it hands out, and later
 * releases may add fields at their ends and values to the enums. */
#ifndef UMX_BINARY_H
#define UMX_BINARY_H

#include <umx.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- The matching rule ----------------------------------------------------------------------- */

/** Whether code fits a GPU. It fits if the value is above zero. Among the values below zero, a
 *  higher value means that the code comes closer to fitting. */
typedef enum umx_match {
    UMX_MATCH_WRONG_PROCESSOR = -3,
    UMX_MATCH_WRONG_SRAMECC = -2, /**< sramecc differs. xnack may differ too. */
    UMX_MATCH_WRONG_XNACK = -1,   /**< Only xnack differs. */
    /** The code is compiled for the GPU when it is loaded. This needs ROCm 6.4 or later. */
    UMX_MATCH_SPIRV = 1,
    /** The code is for the processor's whole family. This needs ROCm 6.4 or later. */
    UMX_MATCH_GENERIC = 2,
    UMX_MATCH_PROCESSOR = 3, /**< The code is for exactly this processor. */
} umx_match;

/** Tells whether code for one target fits a GPU with another target. Each argument is a target id
 *  such as "gfx90a:xnack+", or an ISA name or bundle entry id that ends in a target id.
 *
 *  If @p code leaves out a feature, it fits either sign of that feature. If @p device leaves out a
 *  feature, the GPU does not have it, so code that names the feature does not fit. Processors that
 *  umx does not know are compared by name.
 *  @retval UMX_ERR_INVALID  @p code or @p device is malformed. */
umx_status umx_target_match(const char *code, const char *device, umx_match *match);

/* ---- The reader ------------------------------------------------------------------------------ */

typedef struct umx_binary umx_binary;

typedef enum umx_container {
    UMX_CONTAINER_BARE,       /**< None: a code object that is a file of its own. */
    UMX_CONTAINER_PLAIN,      /**< A clang offload bundle. */
    UMX_CONTAINER_COMPRESSED, /**< A compressed clang offload bundle. */
    UMX_CONTAINER_RDC,        /**< The sections of a -fgpu-rdc object. */
    UMX_CONTAINER_OFFLOAD,    /**< The images of OpenMP, or of clang's new offload driver. */
    UMX_CONTAINER_KPACK,      /**< A kpack archive. It has one code object for each target. */
} umx_container;

typedef enum umx_code_format {
    UMX_CODE_ELF,
    UMX_CODE_BITCODE, /**< It cannot run until it is linked. */
    UMX_CODE_SPIRV,
    UMX_CODE_PACKED, /**< In a kpack archive, of which only the index is read. */
} umx_code_format;

/** A bundle is a set of code objects, from which the runtime chooses one for each GPU. A file works
 *  on a GPU only if each of its bundles has a code object that fits. */
typedef struct umx_bundle {
    umx_container container;
    unsigned version;        /**< The version of the compressed format, or 0. */
    const char *compression; /**< "zlib", "zstd" or NULL. */
    const char *member;      /**< The archive member that holds it, or NULL. */
    /** The bundle's offset in the file. For a thin archive, it is the offset in the member's
     *  file. */
    uint64_t offset;
    uint64_t bytes; /**< The size in the file, so after any compression. */
    size_t first;   /**< The number of its first code object. */
    size_t count;   /**< How many code objects it has: 0 if it has only a host entry. */
} umx_bundle;

typedef struct umx_code_object {
    const char *target; /**< The target id by which a runtime chooses it. */
    /** The target id in the code object's own header. It equals @c target unless the bundle labels
     *  the code object wrongly. */
    const char *built_for;
    umx_code_format format;
    unsigned version; /**< The code object version, or 0 if the format is not ELF. */
    size_t bundle;    /**< The number of its bundle. */
    uint64_t offset;  /**< From its bundle's start, once that is decompressed. */
    uint64_t bytes;
} umx_code_object;

/** Other facts about a file. They are the bits of umx_binary_traits(). */
typedef enum umx_binary_trait {
    UMX_BINARY_LOADABLE = 1 << 0,   /**< It is an executable or a shared library. */
    UMX_BINARY_CUDA = 1 << 1,       /**< It holds code for NVIDIA GPUs. */
    UMX_BINARY_KPACK = 1 << 2,      /**< Its device code is kept in kpack archives. */
    UMX_BINARY_DEBUG_ONLY = 1 << 3, /**< It is a separate debug file, without device code. */
    UMX_BINARY_HOST_ONLY = 1 << 4,  /**< It registers HIP kernels and has no code for them. */
    UMX_BINARY_OPENMP = 1 << 5,     /**< It has LLVM's table of OpenMP offload entries. */
    /** Its OpenMP code has `requires unified_shared_memory`. Only LLVM 19 and later record this. */
    UMX_BINARY_UNIFIED_MEMORY = 1 << 6,
} umx_binary_trait;

/** Opens a file and lists the GPU code in it. The file may be an executable, shared library,
 *  object, archive, bundle, offload image or code object. A file without GPU code is not an error.
 *  Close the result with umx_binary_close().
 *
 *  Usually only headers are read. A compressed bundle is decompressed and checked completely, using
 *  a bounded amount of memory. The limits are in docs/reference/inspect.md.
 *  @retval UMX_ERR_IO           The file cannot be read, or is not a regular file.
 *  @retval UMX_ERR_UNSUPPORTED  The file is none of those kinds, or its format is newer than umx.
 *  @retval UMX_ERR_INVALID      The file is truncated or damaged.
 *  @retval UMX_ERR_OVERFLOW     The file exceeds a limit. */
umx_status umx_binary_open(const char *path, umx_binary **binary);

/** Lists the GPU code in a file that is already in memory, as umx_binary_open() does. The bytes
 *  must stay valid until @p binary is closed. Thin archives are refused. */
umx_status umx_binary_open_memory(const void *bytes, size_t size, umx_binary **binary);

/** Frees @p binary, with all structs and strings that came from it. NULL is accepted. */
void umx_binary_close(umx_binary *binary);

/** Return a bundle or a code object by its number. Each of the two lists is numbered from 0, in the
 *  order of the file.
 *  @return NULL if @p number is past the end of the list. */
const umx_bundle *umx_binary_bundle(const umx_binary *binary, size_t number);
const umx_code_object *umx_binary_code_object(const umx_binary *binary, size_t number);

/** Returns the file's umx_binary_trait bits. */
unsigned umx_binary_traits(const umx_binary *binary);

/** Returns one of the paths at which a UMX_BINARY_KPACK file looks for its archives. The paths are
 *  numbered from 0. A path is relative to the file, and @GFXARCH@ in it stands for a target id.
 *  @return NULL if @p number is past the last path. */
const char *umx_binary_kpack_path(const umx_binary *binary, size_t number);

/** Copies a code object, decompressed, into memory that the caller frees with free().
 *  @retval UMX_ERR_NOT_FOUND    No code object has that number.
 *  @retval UMX_ERR_UNSUPPORTED  The code object's format is UMX_CODE_PACKED. */
umx_status umx_binary_extract(const umx_binary *binary, size_t number, void **bytes);

/** Return the name of a value as JSON has it, such as "compressed" or "bitcode". A value that is
 *  out of range gives "unknown". */
const char *umx_container_name(umx_container container);
const char *umx_code_format_name(umx_code_format format);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
