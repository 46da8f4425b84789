/* Fixes for a program that the user did not compile: a wheel, a container or a ready-made build. */
#ifndef UMX_DOCTOR_PACKAGES_H
#define UMX_DOCTOR_PACKAGES_H

#include "tools/doctor/case.h"

/** Returns the UMX_FROM_ bits that a file's path suggests. */
unsigned umx_packages_of_path(const char *path);

/** Whether the case is about a PyTorch release that has a separate package of kernels for each
 *  processor. */
bool umx_has_device_wheels(const struct umx_case *matter);

/** Advises on getting a package that has code for @p processor. */
void umx_advise_package(json_t *advice, const struct umx_case *matter, const char *processor);

/** Suggests HSA_OVERRIDE_GFX_VERSION, if the case has one kind of GPU and that GPU can run the code
 *  of a related processor.
 *  @param has_contents  The holdings' targets are known, so the related processor must be among
 *  them. */
void umx_advise_override(json_t *advice, const struct umx_case *matter, bool has_contents);

/** Adds the rebuild command for the package's own build system, if umx knows that package.
 *  @param processors  The processors to build for, with ";" between them. */
void umx_advise_package_build(json_t *advice, const struct umx_case *matter,
                              const char *processors);

#endif
