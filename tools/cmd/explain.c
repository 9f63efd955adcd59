// SPDX-License-Identifier: GPL-2.0
/* nmiwatch explain: a saved log in, the cause out. explain/event.h has the map of its parts. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "explain/message.h"
#include "explain/output.h"
#include "lib/util.h"

static const char usage[] =
	"usage: nmiwatch explain [--json] [--vmlinux FILE] [--module FILE]... [FILE]...\n\n"
	"Reads kernel logs, or standard input, and says for each lockup or stall what\n"
	"happened, which CPUs are victims, the likely culprit, and what to try next.\n\n"
	"  --json           print JSON\n"
	"  --vmlinux FILE   the kernel with its debug information, for source lines\n"
	"  --module FILE    the same for a module: NAME.ko or NAME.ko.debug\n\n"
	"Exits with 1 if the logs have no incident.\n\n"
	"Examples:\n"
	"  journalctl -k -b -1 | nmiwatch explain   the boot before this one\n"
	"  nmiwatch explain --json logs/*.log       many machines' logs, for a script\n";

static __noreturn void cannot_read(const char *path, const char *why)
{
	die("cannot read %s: %s", escape(path, ""), why ?: strerror(errno));
}

/* So that a mistyped name is found before any output. */
static void check_log(const char *path)
{
	struct stat status;

	if (!strcmp(path, "-"))
		return;
	if (stat(path, &status) || access(path, R_OK))
		cannot_read(path, NULL);
	if (S_ISDIR(status.st_mode))
		cannot_read(path, "it is a directory; name the files in it");
	if (ends_with(path, ".enc.z"))
		cannot_read(path, "pstore left it compressed; boot the kernel that wrote it to read it");
}

static void read_log(const char *path, struct order *order)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path, *error;
	FILE *file = is_stdin ? stdin : fopen(path, "re");

	if (!file)
		cannot_read(name, NULL);
	error = messages_read(file, name, order);
	if (error)
		cannot_read(name, error);
	if (!is_stdin)
		fclose(file);
}

int cmd_explain(int argc, char **argv)
{
	static const struct option names[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "vmlinux", required_argument, NULL, 'k' },
		{ "module", required_argument, NULL, 'm' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct printer printer = { .to = stdout };
	struct episode *episode;
	struct order *order;
	int letter;

	while ((letter = next_option(argc, argv, "h", names, usage)) != -1) {
		if (letter == 'j')
			printer.json = true;
		else
			sources_add(&printer.sources, optarg, letter == 'm');
	}
	if (optind == argc && isatty(STDIN_FILENO))
		die("name a log, or pipe one in: dmesg | nmiwatch explain");
	for (int i = optind; i < argc; i++)
		check_log(argv[i]);

	episode = episode_new(print_incident, &printer);
	order = order_new(episode_add, episode);
	if (optind == argc)
		read_log("-", order);
	for (int i = optind; i < argc; i++)
		read_log(argv[i], order);
	order_finish(order);
	episode_finish(episode);
	print_end(&printer);
	sources_free(&printer.sources);

	if (printer.sources.mismatch)
		return EXIT_ERROR;
	return printer.count ? EXIT_FINE : EXIT_FINDING;
}
