/* The subcommands. Each takes the arguments from its own name on, and returns the exit status. */
#pragma once

int command_run(int argc, char **argv);
int command_report(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_top(int argc, char **argv);
int command_list(int argc, char **argv);
int command_doctor(int argc, char **argv);
