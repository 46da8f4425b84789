/* What libumx-emu.so shows of itself to the process that it is preloaded into.
 *
 * Nothing links the emulator. A program finds this one symbol with dlsym(RTLD_DEFAULT), and uses
 * it only to label its results. The tracer also tells it of a few calls. */
#ifndef UMX_EMU_EMULATOR_H
#define UMX_EMU_EMULATOR_H

#include <stdint.h>

#define UMX_EMULATOR_SYMBOL "umx_emulator"

/** Variables through which `umx emulate` configures the emulator. */
#define UMX_EMULATOR_PLATFORM "UMX_EMU_PLATFORM"   /* an emulated GPU of gpus/specs.h */
#define UMX_EMULATOR_GPUS "UMX_EMU_GPUS"           /* how many of them; 1 by default */
#define UMX_EMULATOR_CPU_TOUCH "UMX_EMU_CPU_TOUCH" /* migrate (the default) or stay */
#define UMX_EMULATOR_MEMORY \
    "UMX_EMU_MEMORY" /* device memory: bytes, or with K, M, G or T; 16M up */
#define UMX_EMULATOR_TRANSLATE_AFTER "UMX_EMU_TRANSLATE_AFTER" /* runs of a block; 0 for never */
#define UMX_EMULATOR_HMM "UMX_EMU_HMM"     /* 1 (the default), or 0 for a kernel without HMM */
#define UMX_EMULATOR_STATS "UMX_EMU_STATS" /* 1 prints a table of kernels to stderr at exit */
#define UMX_EMULATOR_HOST_CLOCK "UMX_EMU_HOST_CLOCK" /* real (the default) or modelled */
/* 1 prints a line at exit if the program has timed the GPU by a real clock */
#define UMX_EMULATOR_TIMER_WARNING "UMX_EMU_TIMER_WARNING"
/* the arguments that umx was given, quoted for a shell, for the message on too old a ROCm */
#define UMX_EMULATOR_COMMAND "UMX_EMU_COMMAND"

/** Totals since the process started, over all finished kernels and copies. */
struct umx_emulator_counts {
    uint64_t lane_instructions; /**< Instructions, each times the lanes active at it. */
    uint64_t cas_retries;       /**< Lanes whose compare-and-swap did not match. */
    /** Kernels and copies whose time the model cannot give, because no rate is published for what
     *  bounds them. An event interval in which this grew is no GPU figure. */
    uint64_t unpriced;
};

struct umx_emulator {
    const char *(*platform)(void);
    void (*counts)(struct umx_emulator_counts *counts);
    /** The modelled time from the start to the end of all work so far. Overlaps count once. */
    double (*seconds)(void);
    /** For the tracer, whose hooks hide the emulator's: see hooks/versioned.h. */
    void (*before_stream_destroy)(void);
    void (*after_failed_allocation)(void);
    void (*before_event_record)(void);
    void (*after_event_record)(void);
};

#endif
