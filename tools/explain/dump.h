/* SPDX-License-Identifier: GPL-2.0 */
/* A dump is one CPU's task, registers and trace. Its stack is what those show. */
#ifndef EXPLAIN_DUMP_H
#define EXPLAIN_DUMP_H

#include "analysis/log.h"
#include "event.h"

#define COMM_LEN 64

enum dump_kind {
	/* Of a CPU as it runs. */
	DUMP_LIVE,
	/* Of the task on a CPU. Unless that CPU printed it, it shows where the task last slept. */
	DUMP_TASK,
	/* Of any task. */
	DUMP_THREAD,
	/* What a log begins with that has lost a report's first lines. */
	DUMP_LOOSE,
	DUMP_OOPS,
	DUMP_PANIC,
	/* "Scheduling while atomic". */
	DUMP_ATOMIC,
	/* These have no stack: an interrupt's handlers, a pool's work items, and a task's locks. */
	DUMP_HANDLERS,
	DUMP_WORKS,
	DUMP_LOCKS,
	/* Of the CPU that nmiwatch takes for a lock's holder, or of anybody in a hang. */
	DUMP_HOLDER,
};

/**
 * struct dump - as the log has it
 * @kind: see above
 * @at: of its latest line
 * @first_line: the number of its first
 * @index: among its cluster's dumps
 * @turn: the higher, the more lately it became its caller's current dump
 * @cpu: whose it is
 * @pid: of its task
 * @comm: of its task
 * @reported: it belongs to an incident
 * @has_task: its "CPU:" line has come
 * @has_pc: the registers have come; @pc has no name if the kernel had none for it
 * @user: the CPU was in user space
 * @idle: the kernel skipped the backtrace, since the CPU was idle
 * @traced: "Call Trace:" has come
 * @ended: so has the trace's end
 * @closed: the lines that come now are something else's
 * @contested: it began while another was unfinished, and no caller ids tell them apart
 * @mixed: the other's lines have turned up in it
 * @own: the stuck code has printed it itself, with no interrupt in between
 * @self: it is from an RCU stall that this very CPU has detected
 * @told: it is an oops or a panic, and has been passed on
 * @state: the letter of a task's state, the first after an oops's number, or 0
 * @note: a panic's reason, or what tells one pool from another; or NULL
 * @facts: what other lines say of its CPU or task
 * @pc: from the registers
 * @link: the link register
 * @frames: the trace
 * @count: of @frames
 * @stack: filled in by trace_find_stack()
 */
struct dump {
	enum dump_kind kind;
	struct origin at;
	unsigned int index;
	unsigned long first_line, turn;
	int cpu, pid;
	char comm[COMM_LEN];
	bool reported, has_task, has_pc, user, idle, traced, ended, closed, contested, mixed;
	bool own, self, told;
	char state, *note;
	struct nw_log_facts facts;
	struct frame pc, link, *frames;
	size_t count;
	struct stack stack;
};

struct dump *dump_new(enum dump_kind kind, int cpu);

/* Takes the pid, the name and any state. */
void dump_set_task(struct dump *dump, const struct event *event);

/* Adds one of the events that a dump is made of. */
void dump_add(struct dump *dump, const struct event *event);

/* Forgets the registers and the trace. */
void dump_clear(struct dump *dump);
void dump_free(struct dump *dump);

/* Where an oops was, or NULL. */
static inline const struct frame *crash_function(const struct dump *dump)
{
	return nw_answering_frame(&dump->stack, dump->stack.place) ?: dump->stack.function;
}

static inline bool dump_is_empty(const struct dump *dump)
{
	return !dump->has_pc && !dump->count && !dump->idle && !dump->user;
}

#endif
