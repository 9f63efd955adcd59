// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "cmd/commands.h"
#include "lib/util.h"
#include "version.h"

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *purpose;
} commands[] = {
	{ "status", cmd_status, "who is watched, how, and what to do about gaps" },
	{ "selftest", cmd_selftest, "a short harmless stall on each CPU, which must be seen" },
	{ "incidents", cmd_incidents, "the latest stalls and lockups, grouped by their bug" },
	{ "explain", cmd_explain, "a saved log in, the cause out" },
	{ "record", cmd_record, "profile the kernel, also where interrupts are off" },
	{ "top", cmd_top, "hot functions, masked time and stalls, live" },
	{ "stat", cmd_stat, "count events, for a command or over time" },
	{ "counters", cmd_counters, "choose the events that reports show" },
	{ "shadow", cmd_shadow, "load the module for a trial, beside the kernel's detector" },
	{ "takeover", cmd_takeover, "replace the kernel's own detector, with its settings" },
	{ "release", cmd_release, "put back what takeover changed" },
};

static const char examples[] =
	"\nExamples:\n"
	"  nmiwatch status                           is this machine watched?\n"
	"  nmiwatch takeover --dry-run               what would taking over change?\n"
	"  journalctl -k -b -1 | nmiwatch explain    why did the last boot lock up?\n"
	"  nmiwatch record -d 10 -o profile.svg      a flame graph of ten seconds\n";

/* The bash completion takes its words from here, and from each command's usage. */
static void list_commands(FILE *to)
{
	fputs("usage: nmiwatch COMMAND [--help | ARGUMENT...]\n"
	      "       nmiwatch --version\n\n", to);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(to, "  %-10s %s\n", commands[i].name, commands[i].purpose);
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
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);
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
