/* Translates HIP's constants into those of the journal. */
#ifndef UMX_TRACER_TRANSLATE_H
#define UMX_TRACER_TRANSLATE_H

#include "journal/records.h"
#include "tracer/abi.h"

struct record_outcome translate_status(int status);
enum advice translate_advice(int advice);
struct record_place translate_device(int device);
struct record_place translate_location(struct hip_location location);

#endif
