// SPDX-License-Identifier: GPL-2.0
/* Gives a subcommand's table of options to getopt_long(), and prints it as --help. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "alloc.h"
#include "message.h"
#include "options.h"

#define USAGE_COLUMNS	80

static size_t count_options(const struct command *command)
{
	size_t count = 0;

	while (command->options && command->options[count].key)
		count++;
	return count;
}

static bool has_letter(const struct command_option *option)
{
	return option->key < OPT_LONG_ONLY;
}

/* "-o FILE" or "--dry-run"; with @both_names, "-n, --dry-run". For the caller to free. */
static char *spell(const struct command_option *option, bool both_names)
{
	const char *space = option->argument ? " " : "", *argument = option->argument ?: "";

	if (!option->name)
		return xasprintf("-%c%s%s", option->key, space, argument);
	if (both_names && has_letter(option))
		return xasprintf("-%c, --%s%s%s", option->key, option->name, space, argument);
	return xasprintf("--%s%s%s", option->name, space, argument);
}

/* Returns the column after @text, which goes on a new line if it does not fit. */
static int print_wrapped(const char *text, int column, int indent)
{
	if (column + strlen(text) >= USAGE_COLUMNS)
		column = printf("\n%*s", indent, "") - 1;
	return column + printf(" %s", text);
}

static void print_usage(const struct command *command)
{
	int indent = printf("usage: nmiwatch %s", command->name), column = indent;

	for (size_t i = 0; i < count_options(command); i++) {
		const struct command_option *option = &command->options[i];
		const char *end = option->flags & OPT_REPEATS ? "]..." : "]";
		char *name = spell(option, false);
		char *text = xasprintf("%s%s%s", option->flags & OPT_OR ? "" : "[", name,
				       option[1].flags & OPT_OR ? " |" : end);

		column = print_wrapped(text, column, indent);
		free(text);
		free(name);
	}
	if (command->operands)
		print_wrapped(command->operands, column, indent);
	putchar('\n');
}

static void print_options(const struct command *command)
{
	size_t count = count_options(command);
	int width = 0;

	for (size_t i = 0; i < count; i++) {
		char *names = spell(&command->options[i], true);

		width = MAX(width, (int)strlen(names));
		free(names);
	}
	for (size_t i = 0; i < count; i++) {
		char *names = spell(&command->options[i], true);

		printf("  %-*s  ", width, names);
		for (const char *at = command->options[i].help; *at; at++) {
			putchar(*at);
			if (*at == '\n')
				printf("  %*s  ", width, "");
		}
		putchar('\n');
		free(names);
	}
	if (count)
		putchar('\n');
}

int next_option(const struct command *command, int argc, char **argv)
{
	bool runs_command = command->operands && !strcmp(command->operands, COMMAND_OPERANDS);
	size_t count = count_options(command);
	struct option *names = xcalloc(count + 2, sizeof(*names)), *name = names;
	char *letters = xcalloc(2 * count + sizeof("+h"), 1);
	char *letter = stpcpy(letters, runs_command ? "+h" : "h");
	int key;

	*name++ = (struct option) { "help", no_argument, NULL, 'h' };
	for (size_t i = 0; i < count; i++) {
		const struct command_option *option = &command->options[i];
		int has_arg = option->argument ? required_argument : no_argument;

		if (option->name)
			*name++ = (struct option) { option->name, has_arg, NULL, option->key };
		if (has_letter(option))
			letter += sprintf(letter, "%c%s", option->key, option->argument ? ":" : "");
	}
	key = getopt_long(argc, argv, letters, names, NULL);
	free(letters);
	free(names);

	if (key == '?')
		die("see nmiwatch %s --help", command->name);
	if (key == 'h') {
		print_usage(command);
		printf("\n%s\n", command->description);
		print_options(command);
		fputs(command->epilogue, stdout);
		exit(EXIT_FINE);
	}
	return key;
}
