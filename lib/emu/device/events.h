/* Driver events, on which the runtime sleeps, and the HSA signals that wake them. Thread-safe. */
#ifndef UMX_EMU_DEVICE_EVENTS_H
#define UMX_EMU_DEVICE_EVENTS_H

#include "emu/timing/clock.h"

int events_create(void *request);
int events_destroy(void *request);
int events_set(void *request);
int events_reset(void *request);
int events_wait(void *request);

/** Wakes those who wait for event @p id, as an interrupt would. An unknown id is ignored. */
void events_signal(uint32_t id);

/** For an interrupt from a wave, which has room for only the low byte of the event's id. */
void events_signal_from_wave(void *unused, uint32_t id);

/** Hands a fatal fault to the runtime. @return false if it has not taken it within seconds. */
bool events_signal_fault(uint32_t gpu_id, uint64_t address, bool read_only);

/** Whether the runtime's event threads have dealt with every event, and are waiting again. */
bool events_are_handled(void);

/** A comparison of a signal's masked value, laid out as in a barrier-value packet. */
struct signal_test {
    uint64_t signal;
    int64_t value, mask;
    uint32_t condition; /**< An hsa_signal_condition_t. */
};

/** A test that passes once the 64-bit word at @p address no longer holds @p value. */
struct signal_test events_test_for_change(uint64_t address, uint64_t value);

/** A test of no signal passes. */
bool events_signal_passes(const struct signal_test *test);

/* These take the address of an amd_signal_t. */
int64_t events_signal_value(uint64_t signal);
void events_store_signal(uint64_t signal, int64_t value);

/** Stamps @p period on @p signal and lowers its value by one. */
void events_complete_signal(uint64_t signal, struct period period);

void events_after_fork(void);

#endif
