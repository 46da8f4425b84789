/* A case made from programs, libraries and folders. */
#ifndef UMX_DOCTOR_FILES_H
#define UMX_DOCTOR_FILES_H

#include "tools/doctor/case.h"

/** Reads the files and their libraries, and finds the release unless the case has one. If the case
 *  has no devices it takes those of the machine below @p root. Then it judges each bundle against
 *  each device. It fails if a named file cannot be read. */
umx_status umx_case_of_files(struct umx_case *matter, char *const *paths, size_t count,
                             const char *root);

#endif
