/* The file of the blocks that are still live at exit, which UMX_REPORT asks for. */
#ifndef UMX_ALLOC_LEAKS_H
#define UMX_ALLOC_LEAKS_H

/** Makes the file's name absolute now, since the program may change its folder before it exits. */
void umx_leaks_read_name(void);

/** This process writes no such file. The programs that it starts still do. */
void umx_leaks_withhold(void);

#endif
