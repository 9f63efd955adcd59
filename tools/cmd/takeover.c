// SPDX-License-Identifier: GPL-2.0
/* nmiwatch shadow, takeover and release: beside the kernel's detector, in its place, and back. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "commands.h"
#include "lib/util.h"
#include "module/load.h"
#include "module/status.h"
#include "takeover/explicit.h"
#include "takeover/takeover.h"

/* In rounds, a second apart. The module gets over a throttled counter by itself in 2 s. */
#define PATIENCE 5

static const char shadow_usage[] =
	"usage: nmiwatch shadow\n\n"
	"Loads the module for a trial: it reports lockups, but never panics, and its headline\n"
	"matches no lockup monitor. The kernel's own detector is left alone. An explicit\n"
	"nmiwatch.shadow wins, and a module that is watching already is not changed.\n\n"
	"Examples:\n"
	"  nmiwatch shadow && nmiwatch selftest\n";

static const char takeover_usage[] =
	"usage: nmiwatch takeover [--dry-run | --follow]\n\n"
	"Gives the module the settings of the kernel's hard-lockup detector, ends shadow mode,\n"
	"and turns the kernel's detector off once ours has proven to cover its CPUs as well.\n"
	"Explicit nmiwatch.* settings win. Prints what it changes, and can be repeated.\n"
	"Exits with 1 if the kernel's detector has to stay on, or a CPU is not watched.\n\n"
	"  -n, --dry-run   print what would change, and change nothing\n"
	"  -f, --follow    go on carrying over later changes, until Ctrl-C or release\n\n"
	"Examples:\n"
	"  nmiwatch takeover --dry-run\n"
	"  nmiwatch takeover                          until release or a reboot\n"
	"  systemctl enable --now nmiwatch-takeover   at every boot\n";

static const char release_usage[] =
	"usage: nmiwatch release [--dry-run]\n\n"
	"Puts back what takeover changed, but for knobs that have been set since.\n"
	"Exits with 1, and changes nothing, if that would hang on a stuck CPU.\n\n"
	"  -n, --dry-run   print what would change, and change nothing\n\n"
	"Examples:\n"
	"  nmiwatch release\n"
	"  systemctl disable --now nmiwatch-takeover   also for later boots\n";

static void begin(const char *command, bool dry)
{
	if (!dry && geteuid())
		die("%s changes the kernel's settings, so it takes root", command);
	setlinebuf(stdout);
	if (dry)
		puts("A dry run: nothing is changed.");
}

static void refuse_kdump_kernel(void)
{
	if (!access("/proc/vmcore", F_OK))
		die("this is a kdump kernel, where nothing must get in the way of saving the dump");
}

/* A change is not left half made. They are also how --follow is told to stop. */
static sigset_t hold_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	return signals;
}

static void tell_systemd_ready(void)
{
	static const char message[] = "READY=1";
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *path = getenv("NOTIFY_SOCKET");
	size_t len = path ? strlen(path) : 0;
	int fd;

	if (!len || len >= sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, path, len + 1);
	if (*path == '@')
		*address.sun_path = '\0';
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || sendto(fd, message, strlen(message), 0, (struct sockaddr *)&address,
			     offsetof(struct sockaddr_un, sun_path) + len) < 0)
		note("cannot tell systemd that the takeover is done: %m");
	if (fd >= 0)
		close(fd);
}

/* The kernel tells nobody when these sysctls change. */
static int follow(struct takeover *takeover, const sigset_t *signals)
{
	static const struct timespec pause = { .tv_sec = 1 };
	int status = -1;

	takeover->patience = PATIENCE;
	tell_systemd_ready();
	while (status < 0 && sigtimedwait(signals, NULL, &pause) < 0) {
		struct state state;

		state_open(&state, false);
		if (!state.exists) {
			puts("Released; no longer following.");
			status = EXIT_FINE;
		} else if (!state.instance) {
			note("the module has been unloaded");
			release(&state);
			status = EXIT_ERROR;
		} else {
			take_over(takeover, &state);
		}
		state_close(&state);
	}
	return status < 0 ? EXIT_FINE : status;
}

int cmd_takeover(int argc, char **argv)
{
	static const struct option names[] = {
		{ "dry-run", no_argument, NULL, 'n' },
		{ "follow", no_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	bool dry = false, following = false;
	struct takeover takeover = {};
	struct state state;
	sigset_t signals;
	int letter, status;

	while ((letter = next_option(argc, argv, "nfh", names, takeover_usage)) != -1) {
		dry |= letter == 'n';
		following |= letter == 'f';
	}
	if (optind < argc || (dry && following))
		die("takeover takes --dry-run or --follow, and nothing else");
	refuse_kdump_kernel();
	need_watchdog();
	begin(argv[0], dry);
	state_open(&state, dry);
	signals = hold_signals();
	take_over(&takeover, &state);
	state_close(&state);
	status = following ? follow(&takeover, &signals) : takeover.status;
	free(takeover.verdict);
	return status;
}

int cmd_release(int argc, char **argv)
{
	static const struct option names[] = {
		{ "dry-run", no_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int status = EXIT_FINE;
	struct state state;
	bool dry = false;

	while (next_option(argc, argv, "nh", names, release_usage) != -1)
		dry = true;
	if (optind < argc)
		die("release takes --dry-run, and nothing else");
	begin(argv[0], dry);
	state_open(&state, dry);
	hold_signals();
	if (state.exists)
		status = release(&state);
	else
		puts("Nothing has been taken over.");
	state_close(&state);
	return status;
}

int cmd_shadow(int argc, char **argv)
{
	static const struct option names[] = { { "help", no_argument, NULL, 'h' }, {} };

	if (next_option(argc, argv, "h", names, shadow_usage) != -1 || optind < argc)
		die("shadow takes no arguments");
	refuse_kdump_kernel();
	need_watchdog();
	begin(argv[0], false);
	if (!module_instance()) {
		load_in_shadow();
	} else if (module_was_loaded_to_profile() && !knob_read("nmi_watchdog")) {
		if ((!explicit_origin("shadow") && !knob_write("shadow", "1")) ||
		    (!explicit_origin("nmi_watchdog") && !knob_write("nmi_watchdog", "1")))
			die("cannot turn the watchdog on: %m");
		apply_sysctl_d();
	}
	if (knob_read("shadow"))
		puts("nmiwatch is in shadow mode: it reports, and never panics. To go further: nmiwatch takeover");
	else
		puts("nmiwatch is loaded, and is left out of shadow mode.");
	return EXIT_FINE;
}
