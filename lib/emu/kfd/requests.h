/* The requests on /dev/kfd. */
#ifndef UMX_EMU_KFD_REQUESTS_H
#define UMX_EMU_KFD_REQUESTS_H

/** Serves the request with this _IOC_NR. One that is not emulated fails, and a message names it.
 *  @return 0 or an errno value. */
int requests_serve(unsigned number, void *arguments);

#endif
