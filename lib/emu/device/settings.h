/* What the variables of emulator.h select. */
#ifndef UMX_EMU_DEVICE_SETTINGS_H
#define UMX_EMU_DEVICE_SETTINGS_H

#include "emu/device/platforms.h"

struct settings {
    const struct platform *platform;
    unsigned gpus;
    uint64_t memory_bytes; /**< Of each GPU. */
    uint32_t translate_after;
    bool touch_migrates; /**< A CPU touch brings a page back from the device. */
    bool models_host_clock;
    bool warns_of_timers;
    bool hmm;
    bool stats;
};

/** Reads the environment once. A bad value ends the process with a message and status 2. */
const struct settings *settings(void);

#endif
