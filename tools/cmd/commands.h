/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The subcommands. Each file here parses options, and calls the folder that does the job.
 *
 * To add one: write cmd/NAME.c, list it here and in main.c, write
 * Documentation/man/nmiwatch-NAME.rst, and name that page in nmiwatch.rst beside it.
 */
#ifndef CMD_COMMANDS_H
#define CMD_COMMANDS_H

#include "lib/options.h"

extern const struct command cmd_counters;
extern const struct command cmd_explain;
extern const struct command cmd_incidents;
extern const struct command cmd_last;
extern const struct command cmd_latency;
extern const struct command cmd_record;
extern const struct command cmd_release;
extern const struct command cmd_selftest;
extern const struct command cmd_shadow;
extern const struct command cmd_stat;
extern const struct command cmd_status;
extern const struct command cmd_takeover;
extern const struct command cmd_top;
extern const struct command cmd_why;

#endif
