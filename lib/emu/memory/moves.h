/* Moves a span between the host and a GPU, and counts the bytes. Only the bookkeeping changes: the
 * data stays at its address. No function here adds or removes a span.
 *
 * Each move is added to @p account, from which the caller works out its modelled time. Callers hold
 * the memory lock. */
#ifndef UMX_EMU_MEMORY_MOVES_H
#define UMX_EMU_MEMORY_MOVES_H

#include "emu/memory/smi.h"

/** Whether @p span is of a kind that migrates, and is not on @p gpu yet. */
bool moves_can_go_to(const struct span *span, const struct gpu *gpu);

/** Moves @p span to @p gpu, and evicts other spans if that is needed. The caller sends the SMI
 *  event for @p span itself. @return false if the span cannot move there. */
bool moves_to_gpu(struct span *span, struct gpu *gpu, enum smi_trigger trigger,
                  struct paging *account);

/** Moves @p span from its GPU to the host. The caller sends the SMI event. */
void moves_to_host(struct span *span, struct paging *account);

/** The same, with the SMI event. */
void moves_bring_back(struct span *span, enum smi_trigger trigger, struct paging *account);

/** The same, for a span that running jobs may be using. */
void moves_evict(struct span *span, enum smi_trigger trigger, struct paging *account);

/** Evicts the oldest spans of @p gpu until @p bytes are free. @return false if it is too small. */
bool moves_make_room(const struct gpu *gpu, uint64_t bytes, struct paging *account);

/** Whether a move of @p bytes to some GPU could push other spans back to the host. */
bool moves_may_displace(uint64_t bytes);

#endif
