// SPDX-License-Identifier: GPL-2.0
/* Which tasks play a sleeping bug, and where they are. None of this comes from nmiwatch. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tasks.h"

static char list[1 << 14], stacks[1 << 16];

static void read_all(int file, char *to, size_t room)
{
	size_t size = 0;
	ssize_t got;

	while ((got = read(file, to + size, room - 1 - size)) > 0)
		size += got;
	to[size] = 0;
}

void tasks_read(int stage)
{
	if (lseek(stage, 0, SEEK_SET))
		err(1, "cannot list the bug's tasks");
	read_all(stage, list, sizeof(list));
}

bool tasks_include(int part, int pid)
{
	char text[48];

	snprintf(text, sizeof(text), "part=%d pid=%d ", part, pid);
	return strstr(list, text);
}

/* A task that has exited has none. */
static void add_stack(int part, int pid)
{
	size_t size = strlen(stacks);
	char path[32], stack[4096];
	int file;

	snprintf(path, sizeof(path), "/proc/%d/stack", pid);
	file = open(path, O_RDONLY);
	if (file < 0)
		return;
	read_all(file, stack, sizeof(stack));
	close(file);
	snprintf(stacks + size, sizeof(stacks) - size, "stack of part %d:\n%s", part, stack);
}

void tasks_read_stacks(void)
{
	int part, pid, next;

	stacks[0] = 0;
	for (const char *line = list; sscanf(line, "part=%d pid=%d", &part, &pid) == 2;) {
		line += strcspn(line, "\n") + 1;
		if (sscanf(line, "part=%d", &next) != 1 || next != part)
			add_stack(part, pid);
	}
}

static void print_lines(unsigned int seed, char *text)
{
	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
		printf("%u tasks %s\n", seed, line);
	text[0] = 0;
}

void tasks_print(unsigned int seed)
{
	print_lines(seed, list);
	print_lines(seed, stacks);
}
