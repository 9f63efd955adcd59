// SPDX-License-Identifier: GPL-2.0
/*
 * A table of threads' names, by thread id.
 *
 * The table has a fixed size. A thread that has lost its slot is looked up in /proc again.
 */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comms.h"
#include "lib/alloc.h"

#define NR_SLOTS 65536

struct comms {
	struct slot {
		pid_t tid;
		char name[COMM_BYTES];
	} slots[NR_SLOTS];
};

void comms_set(struct comms *comms, pid_t tid, const char *name)
{
	struct slot slot = { .tid = tid };

	memcpy(slot.name, name, strnlen(name, COMM_BYTES - 1));
	comms->slots[(unsigned int)tid % NR_SLOTS] = slot;
}

static void look_up(struct comms *comms, pid_t tid)
{
	char path[32], name[COMM_BYTES + 1] = "";
	ssize_t len;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/comm", tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		len = read(fd, name, COMM_BYTES);
		name[len > 0 ? len - 1 : 0] = '\0';
		close(fd);
	}
	comms_set(comms, tid, name);
}

const char *comms_get(struct comms *comms, pid_t tid)
{
	static const char idle[COMM_BYTES] = "swapper";
	const struct slot *slot = &comms->slots[(unsigned int)tid % NR_SLOTS];

	if (!tid)
		return idle;
	if (slot->tid != tid)
		look_up(comms, tid);
	return slot->name;
}

void comms_scan(struct comms *comms)
{
	glob_t threads = {};

	glob("/proc/[0-9]*/task/*", GLOB_NOSORT, NULL, &threads);
	for (size_t i = 0; i < threads.gl_pathc; i++)
		look_up(comms, (pid_t)strtol(basename(threads.gl_pathv[i]), NULL, 10));
	globfree(&threads);
}

struct comms *comms_open(void)
{
	struct comms *comms = xcalloc(1, sizeof(*comms));

	comms_scan(comms);
	return comms;
}
