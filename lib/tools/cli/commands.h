/* The subcommands of umx. For each, argv[0] is the subcommand's name, and the result is the exit
 * status. */
#ifndef UMX_CLI_COMMANDS_H
#define UMX_CLI_COMMANDS_H

int command_advise(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_emulate(int argc, char **argv);
int command_info(int argc, char **argv);
int command_inspect(int argc, char **argv);
int command_report(int argc, char **argv);
int command_survey(int argc, char **argv);
int command_trace(int argc, char **argv);
int command_try(int argc, char **argv);

#endif
