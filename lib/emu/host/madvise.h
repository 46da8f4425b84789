/* The advice that Linux takes and that older C libraries do not name. */
#ifndef UMX_EMU_HOST_MADVISE_H
#define UMX_EMU_HOST_MADVISE_H

#include <sys/mman.h>

#ifndef MADV_COLD
#define MADV_COLD 20
#endif
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

#endif
