/* The functions that the rows of patterns.c name. Each takes the facts from one kind of line. */
#ifndef UMX_DOCTOR_READERS_H
#define UMX_DOCTOR_READERS_H

#include "tools/doctor/evidence.h"
#include "tools/doctor/lines.h"

/** A line that holds a pattern's marker. */
struct umx_hit {
    struct umx_evidence *evidence;
    const struct umx_line *line;
    const struct umx_pattern *pattern;
    const char *at, *after; /**< The marker's start and end. */
};

typedef void umx_line_reader(const struct umx_hit *hit);

/** A pattern recognises one kind of line in a log. Only the marker is required. */
struct umx_pattern {
    const char *marker; /**< Text that the line holds, anywhere, with single blanks. */
    umx_line_reader *read;
    /** The phrases after which the line names the code's target, the GPU's target and the GPU's
     *  number. If `code` or `gpu` is NULL, the reader searches from the marker on. */
    const char *code, *gpu, *number;
    unsigned shows; /**< UMX_SAW_ bits. */
    enum umx_witness witness;
    enum umx_library library;
    bool is_part; /**< Other messages hold this text too, so it may be the end of a folded line. */
    bool ends_in_path; /**< The rest of the line is a path, which can hold blanks. */
};

/* read_runtime.c: HIP's table, the misses of ROCm 6 and 7, and the results of calls. */
umx_line_reader umx_read_table_start, umx_read_table_device, umx_read_table_entry,
    umx_read_table_edge, umx_read_table_file, umx_read_miss_in_file, umx_read_miss,
    umx_read_lone_isa, umx_read_prompt, umx_read_match, umx_read_invalid_value, umx_read_result,
    umx_read_illegal_access, umx_read_symbol;

/* read_libraries.c: lines that compare code with a GPU, and libraries' data files. */
umx_line_reader umx_read_comparison, umx_read_image, umx_read_image_list, umx_read_data_missing,
    umx_read_data_file, umx_read_kpack, umx_read_unsupported_gpu, umx_read_gpu_without_data,
    umx_read_gpu_without_code;

/* read_builds.c: what a program was built for. */
umx_line_reader umx_read_listed_entry, umx_read_listed_image, umx_read_build, umx_read_wish;

/* read_gpus.c: which GPUs there are, and which one failed. */
umx_line_reader umx_read_gpu_heading, umx_read_gpu, umx_read_numbered_gpu, umx_read_gpu_isa,
    umx_read_gpu_version, umx_read_product, umx_read_gpu_question, umx_read_gpu_answer,
    umx_read_failing_gpu;

#endif
