/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A subcommand declares its options once, in a table. Parsing and --help come from the table,
 * and the bash completion reads --help. selftests/host/options checks the man pages against it.
 */
#ifndef LIB_OPTIONS_H
#define LIB_OPTIONS_H

#include <getopt.h>

/* The first key for options that have no letter. */
#define OPT_LONG_ONLY	256

/* How the usage line shows an option. The subcommand enforces it. */
#define OPT_REPEATS	1	/* [-o FILE]... */
#define OPT_OR		2	/* [--previous | --this] */

/**
 * struct command_option - one row of the table
 * @key: its letter, or a number from OPT_LONG_ONLY on
 * @flags: OPT_REPEATS, OPT_OR
 * @name: its long name, or NULL
 * @argument: as --help calls it, or NULL. FILE completes to files, and PID to processes.
 * @help: a newline continues it in the same column
 */
struct command_option {
	int key;
	unsigned int flags;
	const char *name;
	const char *argument;
	const char *help;
};

/**
 * struct command - a subcommand
 * @name: as it is typed
 * @summary: its line in nmiwatch --help
 * @operands: the end of its usage line, or NULL. If that is COMMAND_OPERANDS, options end at
 *	the first operand.
 * @description: what --help prints before the options
 * @options: NULL, or a table that ends with an empty row. -h and --help are implied.
 * @epilogue: what --help prints after the options, which includes examples
 * @run: gets @name as argv[0], and returns the exit status
 */
struct command {
	const char *name;
	const char *summary;
	const char *operands;
	const char *description;
	const struct command_option *options;
	const char *epilogue;
	int (*run)(int argc, char **argv);
};

#define COMMAND_OPERANDS "[-- COMMAND]"

/*
 * getopt_long() for @command: returns an option's key or -1, and sets optarg and optind.
 * --help and mistakes end the program.
 */
int next_option(const struct command *command, int argc, char **argv);

#endif
