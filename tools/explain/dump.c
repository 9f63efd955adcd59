// SPDX-License-Identifier: GPL-2.0
/* Collects a dump's lines, and notices when they cannot all be one CPU's. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dump.h"
#include "lib/alloc.h"

#define MAX_FRAMES	192
#define KERNEL_COMM_LEN	15

void dump_clear(struct dump *dump)
{
	dump->count = 0;
	dump->has_pc = false;
	dump->user = false;
	dump->traced = false;
	dump->ended = false;
	dump->mixed = false;
	dump->link.name[0] = '\0';
}

void dump_free(struct dump *dump)
{
	free(dump->stack.frames);
	free(dump->frames);
	free(dump);
}

static void push(struct dump *dump, const struct frame *frame)
{
	if (dump->count == MAX_FRAMES)
		return;
	dump->frames = grow(dump->frames, dump->count, sizeof(*frame));
	dump->frames[dump->count++] = *frame;
}

static struct frame frame_of(const struct event *event)
{
	struct frame frame = {};

	if (*event->frame.name) {
		frame = event->frame;
		frame.roles = roles_of(frame.name);
		frame.exact = event->type == EV_PC;
	}
	return frame;
}

/* Lines have come that are not this dump's. In a contested one, some came unnoticed. */
static void intrusion(struct dump *dump)
{
	dump->mixed |= dump->contested;
	dump->closed = true;
}

/* A task's name can have spaces, so it ends where the next field begins. */
static void add_task(struct dump *dump, const struct event *event)
{
	static const char *const fields[] = { " Kdump:", " Tainted:", " Not tainted" };
	size_t len = strnlen(event->text, KERNEL_COMM_LEN);

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const char *field = strstr(event->text, fields[i]);

		if (field && (size_t)(field - event->text) < len)
			len = field - event->text;
	}
	snprintf(dump->comm, sizeof(dump->comm), "%.*s", (int)len, event->text);
	dump->cpu = event->cpu;
	dump->pid = event->pid;
	dump->has_task = true;
}

static void add_pc(struct dump *dump, const struct event *event)
{
	struct frame pc = frame_of(event);

	/* x86 prints the registers of what an interrupt interrupted within the trace. */
	if (dump->count) {
		if (*pc.name && !dump->ended)
			push(dump, &pc);
	} else if (!dump->has_pc) {
		dump->has_pc = true;
		dump->pc = pc;
	} else if (dump->contested && !same_function(&pc, &dump->pc)) {
		dump->pc.name[0] = '\0';
		dump->mixed = true;
	}
}

static void add_frame(struct dump *dump, const struct event *event)
{
	struct frame frame = frame_of(event);
	bool root = frame.roles & NW_ROLE_ROOT;

	if (dump->ended && !root && !frame.guess) {
		intrusion(dump);
		return;
	}
	/* They are the rest of the dump that this one broke into. */
	dump->mixed |= dump->contested && !dump->traced;
	dump->ended |= root && !frame.guess;
	push(dump, &frame);
}

static void begin_trace(struct dump *dump)
{
	if (dump->traced) {
		intrusion(dump);
		return;
	}
	dump->mixed |= dump->count > 0;
	dump->traced = true;
}

void dump_add(struct dump *dump, const struct event *event)
{
	if (event->at.time >= 0)
		dump->at.time = event->at.time;
	switch (event->type) {
	case EV_TASK:
		add_task(dump, event);
		break;
	case EV_PC:
		add_pc(dump, event);
		break;
	case EV_USER_PC:
		dump->user |= !dump->count && !dump->has_pc;
		break;
	case EV_IDLING:
		dump->idle = true;
		add_pc(dump, event);
		break;
	case EV_LINK:
		if (!dump->count)
			dump->link = frame_of(event);
		break;
	case EV_TRACE:
		begin_trace(dump);
		break;
	case EV_FRAME:
		add_frame(dump, event);
		break;
	case EV_IRQ_END:
		push(dump, &(struct frame){ .roles = NW_ROLE_IRQ_MARK });
		break;
	case EV_NMI_END:
		push(dump, &(struct frame){ .roles = NW_ROLE_NMI_MARK });
		break;
	case EV_TRACE_END:
		dump->ended = true;
		break;
	default:
		break;
	}
}
