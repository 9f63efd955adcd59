// SPDX-License-Identifier: GPL-2.0
/* Keeps the state as JSON in /run, under a lock. */
#include <errno.h>
#include <fcntl.h>
#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/atomic_file.h"
#include "lib/json_put.h"
#include "lib/message.h"
#include "module/load.h"
#include "module/status.h"
#include "state.h"

#define STATE_PATH	RUN_PATH "/takeover"
#define LOCK_PATH	RUN_PATH "/lock"

const char *const knob_names[NR_KNOBS] = {
	[KNOB_SOURCE] = "source",
	[KNOB_PANIC_THRESH] = "panic_thresh_ms",
	[KNOB_THRESH] = "watchdog_thresh_ms",
	[KNOB_CPUMASK] = "watchdog_cpumask",
	[KNOB_BACKTRACE] = "hardlockup_all_cpu_backtrace",
	[KNOB_SYS_INFO] = "hardlockup_sys_info",
	[KNOB_HUNG_THRESH] = "hung_thresh_ms",
	[KNOB_ON] = "nmi_watchdog",
	[KNOB_PANIC] = "hardlockup_panic",
	[KNOB_SHADOW] = "shadow",
};

static int lock_fd = -1;

static void take_lock(void)
{
	if (mkdir(RUN_PATH, 0755) && errno != EEXIST)
		die("cannot make " RUN_PATH ": %m");
	/* Not the directory, which any user could lock. */
	lock_fd = open(LOCK_PATH, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
	if (lock_fd < 0 || flock(lock_fd, LOCK_EX))
		die("cannot lock " LOCK_PATH ": %m");
}

static char *text_of(json_object *object, const char *key)
{
	const char *text = json_object_get_string(json_object_object_get(object, key));

	return text ? xstrdup(text) : NULL;
}

static bool flag_of(json_object *object, const char *key)
{
	return json_object_get_boolean(json_object_object_get(object, key));
}

static void parse(struct state *state, json_object *root)
{
	json_object *knobs = json_object_object_get(root, "knobs");
	uint64_t instance = json_object_get_uint64(json_object_object_get(root, "instance"));

	if (!knobs)
		die(STATE_PATH " is damaged, so what takeover changed is unknown. Remove it, and check kernel.nmi_watchdog and nmiwatch status.");
	state->exists = true;
	state->replaced = flag_of(root, "replaced");
	state->was_loading = !instance && flag_of(root, "loaded");
	/* The rest went with the module that it was about. */
	if (!instance || instance != state->instance)
		return;
	state->loaded = flag_of(root, "loaded");
	state->proven = text_of(root, "proven");
	for (int i = 0; i < NR_KNOBS; i++) {
		json_object *knob = json_object_object_get(knobs, knob_names[i]);

		state->knobs[i] = (struct change) {
			text_of(knob, "before"), text_of(knob, "after"), flag_of(knob, "kept"),
			text_of(knob, "configured")
		};
	}
}

void state_open(struct state *state, bool dry)
{
	json_object *root;
	int fd;

	if (!dry)
		take_lock();
	*state = (struct state) { .dry = dry, .instance = module_instance() };
	fd = open(STATE_PATH, O_RDONLY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		return;
	if (fd < 0)
		die("cannot read " STATE_PATH ": %m");
	root = json_object_from_fd(fd);
	close(fd);
	parse(state, root);
	json_object_put(root);
}

void state_save(struct state *state)
{
	json_object *root, *knobs;
	struct atomic_file out;

	if (state->dry)
		return;
	root = json_object_new_object();
	put_number(root, "instance", state->instance);
	put_flag(root, "loaded", state->loaded);
	put_flag(root, "replaced", state->replaced);
	put_text(root, "proven", state->proven);
	knobs = put_object(root, "knobs");
	for (int i = 0; i < NR_KNOBS; i++) {
		json_object *knob = put_object(knobs, knob_names[i]);

		put_text(knob, "before", state->knobs[i].before);
		put_text(knob, "after", state->knobs[i].after);
		put_flag(knob, "kept", state->knobs[i].kept);
		put_text(knob, "configured", state->knobs[i].configured);
	}
	if (!atomic_file_open(&out, STATE_PATH, 0644))
		exit(EXIT_ERROR);
	print_json(out.file, root, JSON_C_TO_STRING_PRETTY);
	if (!atomic_file_commit(&out))
		exit(EXIT_ERROR);
	state->exists = true;
}

void state_delete(struct state *state)
{
	if (!state->dry && unlink(STATE_PATH) && errno != ENOENT)
		die("cannot remove " STATE_PATH ": %m");
}

void state_close(struct state *state)
{
	for (int i = 0; i < NR_KNOBS; i++)
		state_forget_knob(state, i);
	free(state->proven);
	if (lock_fd >= 0)
		close(lock_fd);
	lock_fd = -1;
}

bool state_set_knob(struct state *state, enum knob knob, const char *value)
{
	struct change *change = &state->knobs[knob];
	char *now = knob_text(knob_names[knob]);
	bool differs = !now || strcmp(now, value) != 0;

	if (state->dry || (change->after && !differs)) {
		free(now);
		return differs;
	}
	if (change->before)
		free(now);
	else
		change->before = now;
	free(change->after);
	change->after = NULL;
	state_save(state);
	if (differs && !knob_write(knob_names[knob], value))
		die("cannot set nmiwatch.%s to '%s': %m", knob_names[knob], value);
	change->after = xstrdup(value);
	state_save(state);
	return differs;
}

bool state_is_overridden(const struct state *state, enum knob knob, const char *value)
{
	const char *after = state->knobs[knob].after;

	return after && strcmp(after, value) != 0;
}

void state_forget_knob(struct state *state, enum knob knob)
{
	free(state->knobs[knob].before);
	free(state->knobs[knob].after);
	free(state->knobs[knob].configured);
	state->knobs[knob] = (struct change) {};
}
