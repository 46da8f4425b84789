/* A case made from programs, libraries and folders. */
#ifndef UMX_DOCTOR_FILES_H
#define UMX_DOCTOR_FILES_H

#include "tools/doctor/case.h"

/** Reads the files and their libraries, and judges each bundle against each GPU. If the case has no
 *  ROCm release yet, this finds one. If the case has no GPUs yet, this takes those of the machine
 *  whose sys/ is under @p root. It fails if one of @p paths cannot be read. */
umx_status umx_case_of_files(struct umx_case *matter, char *const *paths, size_t count,
                             const char *root);

#endif
