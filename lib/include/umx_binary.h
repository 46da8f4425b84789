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

/** How code suits a device. It fits if the value is above zero, and nearer misses are higher. */
typedef enum umx_match {
    UMX_MATCH_WRONG_PROCESSOR = -3,
    UMX_MATCH_WRONG_SRAMECC = -2, /**< Its xnack may differ too. */
    UMX_MATCH_WRONG_XNACK = -1,   /**< All else fits. */
    UMX_MATCH_SPIRV = 1,          /**< It is compiled for the device on loading: ROCm 6.4 on. */
    UMX_MATCH_GENERIC = 2,        /**< It is for the processor's family: ROCm 6.4 on. */
    UMX_MATCH_PROCESSOR = 3,      /**< It is for this very processor. */
} umx_match;

/** Compares two target ids, such as "gfx90a:xnack+", or ISA names or bundle entry ids that end in
 *  one. Code that leaves a feature out fits either sign. A device names every feature that it has,
 *  so code that names one which @p device leaves out does not fit. Processors that umx has not
 *  heard of are compared by name.
 *  @retval UMX_ERR_INVALID  One of them is malformed. */
umx_status umx_target_match(const char *code, const char *device, umx_match *match);

/* ---- The reader ------------------------------------------------------------------------------ */

typedef struct umx_binary umx_binary;

typedef enum umx_container {
    UMX_CONTAINER_BARE,       /**< None: a code object that is a file of its own. */
    UMX_CONTAINER_PLAIN,      /**< A clang offload bundle. */
    UMX_CONTAINER_COMPRESSED, /**< The same, compressed. */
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

/** The code objects among which a runtime chooses. Each bundle needs its own match. */
typedef struct umx_bundle {
    umx_container container;
    unsigned version;        /**< Of the compressed format, or 0. */
    const char *compression; /**< "zlib", "zstd" or NULL. */
    const char *member;      /**< The archive member that holds it, or NULL. */
    uint64_t offset;         /**< In the file; in a thin archive, in the member's file. */
    uint64_t bytes;          /**< As stored. */
    size_t first;            /**< The number of its first code object. */
    size_t count;            /**< 0 if it holds only a host entry. */
} umx_bundle;

typedef struct umx_code_object {
    const char *target;    /**< The target id by which a runtime chooses it. */
    const char *built_for; /**< The one in its own header; as @c target unless it is mislabelled. */
    umx_code_format format;
    unsigned version; /**< The code object version, or 0 if the format is not ELF. */
    size_t bundle;    /**< The number of its bundle. */
    uint64_t offset;  /**< From its bundle's start, once that is decompressed. */
    uint64_t bytes;
} umx_code_object;

/** What else a file shows. */
typedef enum umx_binary_trait {
    UMX_BINARY_LOADABLE = 1 << 0,   /**< It is an executable or a shared library. */
    UMX_BINARY_CUDA = 1 << 1,       /**< It holds code for NVIDIA GPUs. */
    UMX_BINARY_KPACK = 1 << 2,      /**< Its device code is kept in kpack archives. */
    UMX_BINARY_DEBUG_ONLY = 1 << 3, /**< Its device code was left out, as of a debug file. */
    UMX_BINARY_HOST_ONLY = 1 << 4,  /**< It registers HIP kernels and has no code for them. */
    UMX_BINARY_OPENMP = 1 << 5,     /**< It has LLVM's table of OpenMP offload entries. */
    /** That table has `requires unified_shared_memory`. LLVM lists this from version 19 on. */
    UMX_BINARY_UNIFIED_MEMORY = 1 << 6,
} umx_binary_trait;

/** Reads an executable, shared library, object, archive, bundle, offload image or code object. It
 *  reads only headers, except of compressed bundles, which it checks whole in bounded memory. A
 *  file with no device code is no error. The limits are in docs/reference/inspect.md.
 *  @retval UMX_ERR_IO           It cannot be read, or is not a regular file.
 *  @retval UMX_ERR_UNSUPPORTED  It is none of those kinds, or in a format newer than umx.
 *  @retval UMX_ERR_INVALID      It is truncated or damaged.
 *  @retval UMX_ERR_OVERFLOW     It is past a limit. */
umx_status umx_binary_open(const char *path, umx_binary **binary);

/** The same for bytes in memory, which must outlive @p binary. Thin archives are refused. */
umx_status umx_binary_open_memory(const void *bytes, size_t size, umx_binary **binary);

/** Frees @p binary and all that it handed out. NULL is allowed. */
void umx_binary_close(umx_binary *binary);

/** The bundles and the code objects are each numbered from 0 in file order.
 *  @return NULL past the last. */
const umx_bundle *umx_binary_bundle(const umx_binary *binary, size_t number);
const umx_code_object *umx_binary_code_object(const umx_binary *binary, size_t number);

/** A set of umx_binary_trait bits. */
unsigned umx_binary_traits(const umx_binary *binary);

/** Where a UMX_BINARY_KPACK file looks for its archives, or NULL past the last. A path is relative
 *  to the file, and @GFXARCH@ in it stands for a target id. */
const char *umx_binary_kpack_path(const umx_binary *binary, size_t number);

/** Copies a code object, decompressed, into memory that the caller frees with free().
 *  @retval UMX_ERR_NOT_FOUND    There is none of that number.
 *  @retval UMX_ERR_UNSUPPORTED  It is UMX_CODE_PACKED. */
umx_status umx_binary_extract(const umx_binary *binary, size_t number, void **bytes);

/** Names as in JSON, such as "compressed" and "bitcode"; "unknown" for another value. */
const char *umx_container_name(umx_container container);
const char *umx_code_format_name(umx_code_format format);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
