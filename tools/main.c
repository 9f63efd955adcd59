// SPDX-License-Identifier: GPL-2.0
/* The nmiwatch command: finds the subcommand, and runs it. */
#include <stdio.h>
#include <string.h>

#include "cmd/commands.h"
#include "lib/message.h"
#include "version.h"

static const struct command *const commands[] = {
	&cmd_status,
	&cmd_selftest,
	&cmd_why,
	&cmd_incidents,
	&cmd_last,
	&cmd_explain,
	&cmd_record,
	&cmd_latency,
	&cmd_top,
	&cmd_stat,
	&cmd_counters,
	&cmd_shadow,
	&cmd_takeover,
	&cmd_release,
	NULL
};

static const char examples[] =
	"\nExamples:\n"
	"  nmiwatch status                           is this machine watched?\n"
	"  nmiwatch takeover --dry-run               what would taking over change?\n"
	"  nmiwatch why                              what is stuck now, and behind whom?\n"
	"  nmiwatch last                             why did this machine reboot?\n"
	"  nmiwatch explain console.log              what locked up in this log?\n"
	"  nmiwatch record -d 10 -o profile.svg      a flame graph of ten seconds\n";

/* The bash completion takes its words from here, and from each command's usage. */
static void list_commands(FILE *to)
{
	fputs("usage: nmiwatch COMMAND [--help | ARGUMENT...]\n"
	      "       nmiwatch --version\n\n", to);
	for (size_t i = 0; commands[i]; i++)
		fprintf(to, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
	fputs(examples, to);
}

static int dispatch(int argc, char **argv)
{
	if (!strcmp(argv[0], "-h") || !strcmp(argv[0], "--help") || !strcmp(argv[0], "help")) {
		list_commands(stdout);
		return EXIT_FINE;
	}
	if (!strcmp(argv[0], "--version")) {
		puts("nmiwatch " NMIWATCH_VERSION);
		return EXIT_FINE;
	}
	for (size_t i = 0; commands[i]; i++) {
		if (!strcmp(argv[0], commands[i]->name))
			return commands[i]->run(argc, argv);
	}
	die("'%s' is not a command; see nmiwatch --help", argv[0]);
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 2) {
		list_commands(stderr);
		return EXIT_ERROR;
	}
	status = dispatch(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %m");
	return status;
}
