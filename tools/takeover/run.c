// SPDX-License-Identifier: GPL-2.0
/* What surrounds the rounds of takeover.c: checks, the lock, signals and systemd. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "carry.h"
#include "explicit.h"
#include "lib/message.h"
#include "module/load.h"
#include "module/status.h"
#include "run.h"
#include "takeover.h"

/* In rounds, a second apart. The module gets over a throttled counter by itself in 2 s. */
#define MAX_BAD_ROUNDS 5

static void begin_changes(const char *command, bool dry)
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
static sigset_t block_signals(void)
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

/* A module that was loaded for a takeover which never came about has no business here. */
static void leave_nothing_behind(const struct takeover *takeover, struct state *state)
{
	if (takeover->gave_up && state->loaded && !state->proven && !state->replaced)
		takeover_release(state);
}

/* The kernel tells nobody when these sysctls change. */
static int follow(struct takeover *takeover, const sigset_t *signals)
{
	static const struct timespec pause = { .tv_sec = 1 };
	int status = -1;

	takeover->max_bad_rounds = MAX_BAD_ROUNDS;
	tell_systemd_ready();
	while (status < 0) {
		bool stopped = sigtimedwait(signals, NULL, &pause) >= 0;
		struct state state;

		state_open(&state, false);
		if (stopped) {
			leave_nothing_behind(takeover, &state);
			status = EXIT_FINE;
		} else if (!state.exists) {
			puts("Released; no longer following.");
			status = EXIT_FINE;
		} else if (!state.instance) {
			note("the module has been unloaded");
			takeover_release(&state);
			status = EXIT_ERROR;
		} else {
			takeover_round(takeover, &state);
		}
		state_close(&state);
	}
	return status;
}

/* Set while the round that loads the module runs, for die(). */
static struct state *loading;

static void abandon_at_exit(void)
{
	struct state *state = loading;

	loading = NULL;
	if (state)
		takeover_abandon(state);
}

int run_takeover(bool dry, bool following)
{
	struct takeover takeover = {};
	struct state state;
	sigset_t signals;
	int status;

	refuse_kdump_kernel();
	need_watchdog();
	begin_changes("takeover", dry);
	state_open(&state, dry);
	signals = block_signals();
	takeover_recover(&state);
	if (!state.instance && !atexit(abandon_at_exit))
		loading = &state;
	takeover_round(&takeover, &state);
	loading = NULL;
	if (!following)
		leave_nothing_behind(&takeover, &state);
	state_close(&state);
	status = following ? follow(&takeover, &signals) : takeover.status;
	free(takeover.result);
	free(takeover.losses);
	return status;
}

int run_release(bool dry)
{
	int status = EXIT_FINE;
	struct state state;

	begin_changes("release", dry);
	state_open(&state, dry);
	block_signals();
	takeover_recover(&state);
	if (state.exists)
		status = takeover_release(&state);
	else
		puts("Nothing has been taken over.");
	state_close(&state);
	return status;
}

static void load_for_trial(void)
{
	struct state state;

	state_open(&state, false);
	/* Or this load would pass for that of a takeover which was killed before it got to one. */
	if (state.was_loading && !state.instance)
		state_save(&state);
	load_in_shadow();
	state_close(&state);
}

int run_shadow(void)
{
	refuse_kdump_kernel();
	need_watchdog();
	begin_changes("shadow", false);
	if (!module_instance()) {
		load_for_trial();
	} else if (module_was_loaded_to_profile() && !knob_read("nmi_watchdog")) {
		if (!explicit_find("shadow") && !knob_write("shadow", "1"))
			die("cannot turn the watchdog on: %m");
		turn_on_after_profile(KNOB_ON);
		turn_on_after_profile(KNOB_HUNG_THRESH);
		apply_sysctl_d();
		module_is_now_watching();
	}
	if (knob_read("shadow"))
		puts("nmiwatch is in shadow mode: it reports, and never panics. To go further: nmiwatch takeover");
	else
		puts("nmiwatch is loaded, and is left out of shadow mode.");
	return EXIT_FINE;
}
