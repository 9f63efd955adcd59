// SPDX-License-Identifier: GPL-2.0
/* Asks journalctl, which any machine with a journal has. One without needs no library for it. */
#include <fcntl.h>
#include <json-c/json.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "journal.h"
#include "lib/alloc.h"
#include "lib/message.h"

/* This boot, some of kdump's, and the last. */
#define MAX_BOOTS	5

/* The journal goes on for no longer than this once sysinit.target has stopped. */
#define SHUTDOWN_S	600

#define JOURNAL_STOPPED	"d93fb3c9c24d451a97cea615ce59c00b"
#define UNIT_STOPPED	"9d1aaa27d60140bd96365438aad20286"

/* For each call. A huge journal must not keep the recorder's account from the disk. */
#define PATIENCE_S	"60"
#define TIMED_OUT	124

/* What it prints, for the caller to free. NULL if that is nothing. @args ends with NULL. */
static char *output_of(const char *const *args)
{
	posix_spawn_file_actions_t actions;
	char *text = NULL;
	size_t size = 0;
	int ends[2], status;
	FILE *file;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) || posix_spawn_file_actions_init(&actions))
		die("cannot run journalctl: %m");
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (posix_spawnp(&pid, *args, &actions, NULL, (char *const *)args, environ))
		pid = 0;
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	file = fdopen(ends[0], "r");
	if (!file)
		die("out of memory");
	if (getdelim(&text, &size, '\0', file) <= 0) {
		free(text);
		text = NULL;
	}
	fclose(file);
	if (pid && waitpid(pid, &status, 0) > 0 && WEXITSTATUS(status) == TIMED_OUT)
		note("journalctl has not answered in " PATIENCE_S " s; going on without that");
	return text;
}

#define journalctl(...) \
	output_of((const char *const []){ \
		"timeout", PATIENCE_S, "journalctl", "--quiet", "--no-pager", __VA_ARGS__, NULL })

/* Frees @text, which may be NULL. */
static json_object *parse(char *text)
{
	json_object *entry = text ? json_tokener_parse(text) : NULL;

	free(text);
	return entry;
}

static const char *field(json_object *entry, const char *name)
{
	return json_object_get_string(json_object_object_get(entry, name)) ?: "";
}

static double seconds(json_object *entry, const char *name)
{
	return strtod(field(entry, name), NULL) / 1e6;
}

/* Debian's kdump kernel boots the whole system, and so has a journal. */
static bool is_kdump(const struct boot *boot)
{
	char *log = journalctl("--dmesg", "--boot", boot->id, "--output=cat", "--lines=5000");
	bool found = log && (strstr(log, " elfcorehdr=") || strstr(log, " for elfcorehdr"));

	free(log);
	return found;
}

/*
 * Where /var has a file system of its own, the journal leaves it before its last words, but after
 * sysinit.target has stopped. A forced reboot stops no target.
 */
static bool was_shut_down(const struct boot *boot, json_object *last)
{
	json_object *target;
	bool stopped;

	if (!strcmp(field(last, "MESSAGE_ID"), JOURNAL_STOPPED))
		return true;
	target = parse(journalctl("--boot", boot->id, "--output=json", "--lines=1", "_PID=1",
				  "UNIT=sysinit.target"));
	stopped = !strcmp(field(target, "MESSAGE_ID"), UNIT_STOPPED) &&
		  seconds(target, "__REALTIME_TIMESTAMP") > boot->end - SHUTDOWN_S;
	json_object_put(target);
	return stopped;
}

/* Otherwise what is there dates from before it was made volatile. */
static bool is_on_disk(const struct boot *running)
{
	char *line = journalctl("--directory=/var/log/journal", "--boot", running->id, "--lines=1");
	bool found = line;

	free(line);
	return found;
}

struct boot journal_last_boot(const struct boot *running, double *kdump)
{
	struct boot boot = {};

	for (int back = 0; back < MAX_BOOTS && !boot.source; back++) {
		char *which = xasprintf("--boot=%d", -back);
		json_object *last = parse(journalctl(which, "--output=json", "--lines=1"));
		bool is_other;

		free(which);
		if (!last)
			break;
		boot_set_id(&boot, field(last, "_BOOT_ID"));
		boot.end = seconds(last, "__REALTIME_TIMESTAMP");
		boot.uptime = seconds(last, "__MONOTONIC_TIMESTAMP");
		boot.start = boot.end - boot.uptime;
		is_other = *boot.id && strcmp(boot.id, running->id) != 0;
		if (is_other && is_kdump(&boot)) {
			*kdump = boot.start;
		} else if (is_other) {
			boot.source = "journal";
			boot.clean = was_shut_down(&boot, last);
			boot.confirmed = is_on_disk(running);
		}
		json_object_put(last);
	}
	return boot.source ? boot : (struct boot) {};
}

char *journal_kernel_log(const struct boot *boot)
{
	return journalctl("--dmesg", "--boot", boot->id, "--output=short-monotonic", "--lines=20000");
}
