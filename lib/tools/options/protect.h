/* Stops a command's outputs from overwriting its inputs or each other. Files are compared by device
 * and inode, so a file is also recognised through a link or another path. */
#ifndef UMX_OPTIONS_PROTECT_H
#define UMX_OPTIONS_PROTECT_H

#include <umx.h>

/** Protects a file that the command reads, or standard input for "-". */
void protect_input(const char *path);

/** Protects every file under a folder. */
void protect_folder(const char *path);

/** Protects the files that a user's program may read. These are the program itself, as found on
 *  PATH; standard input; the files that its arguments name; and the files that are named in the
 *  script of `sh -c SCRIPT`. */
void protect_command(char *const *command);

/** Protects a file that another program will write. @p pattern is as in base/output.h. */
void protect_output(const char *pattern);

/** Checks that the command may write a file, or standard output for "-", and remembers it as an
 *  output. Call it after all inputs are protected. A binary or a script is always refused, since it
 *  may be an input that is found only later, in a folder or as a library of a program.
 *  @param option  The option's name for the message, such as "-o". */
umx_status protect_from_output(const char *option, const char *pattern);

/** If the file at @p path is a protected input, returns that input's name. Otherwise returns
 *  NULL. */
const char *protected_input(const char *path);

#endif
