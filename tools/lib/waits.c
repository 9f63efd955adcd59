// SPDX-License-Identifier: GPL-2.0
/* The values of waits_for, each with the words that follow "waiting for" in a report. */
#include <ctype.h>
#include <string.h>

#include "compiler.h"
#include "waits.h"

static const struct {
	const char *name, *words;
} waits[] = {
	{ "lock", "a lock" },
	{ "call", "a call to be answered" },
	{ "callback", "a callback to end" },
	{ "write", "another CPU to write" },
	{ "stop", "stop_machine()" },
	{ "mutex", "a mutex" },
	{ "rwsem", "an rwsem" },
	{ "rt_mutex", "an rt_mutex" },
	{ "spinlock", "a sleeping spinlock" },
	{ "semaphore", "a semaphore" },
	{ "work", "a work item" },
	{ "workqueue", "a workqueue" },
	{ "rcu", "an RCU grace period" },
	{ "kthread", "a kernel thread" },
	{ "cpu", "a CPU" },
	{ "completion", "a completion" },
	{ "io", "I/O" },
	{ "freeze", "a frozen filesystem" },
	{ "time", "a timeout" },
	{ "event", "an event" },
};

const char *wait_words(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		if (!strcmp(name, waits[i].name))
			return waits[i].words;
	}
	return name;
}

const char *wait_name(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		size_t len = strlen(waits[i].words);

		if (!strncmp(text, waits[i].words, len) && !isalpha((unsigned char)text[len]))
			return waits[i].name;
	}
	return NULL;
}
