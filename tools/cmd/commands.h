/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. Each gets its own name as argv[0], and returns the exit status. */
#ifndef COMMANDS_H
#define COMMANDS_H

int cmd_counters(int argc, char **argv);
int cmd_explain(int argc, char **argv);
int cmd_incidents(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_release(int argc, char **argv);
int cmd_selftest(int argc, char **argv);
int cmd_shadow(int argc, char **argv);
int cmd_stat(int argc, char **argv);
int cmd_status(int argc, char **argv);
int cmd_takeover(int argc, char **argv);
int cmd_top(int argc, char **argv);

#endif
