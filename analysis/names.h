/* SPDX-License-Identifier: GPL-2.0 */
/* What a kernel function's name says about a stack. */
#ifndef NW_ANALYSIS_NAMES_H
#define NW_ANALYSIS_NAMES_H

#include "types.h"

enum nw_role {
	/* Code that can be to blame. */
	NW_ROLE_OTHER		= 0,
	/* Waits for a spinning lock. */
	NW_ROLE_LOCK		= 1 << 0,
	/* Waits for other CPUs to answer a call. */
	NW_ROLE_CALL		= 1 << 1,
	/* Writes the log's backlog to the consoles. */
	NW_ROLE_CONSOLE		= 1 << 2,
	/* Calls an interrupt's handler. */
	NW_ROLE_DISPATCH	= 1 << 3,
	/* Calls a work item's function. */
	NW_ROLE_WORKER		= 1 << 4,
	/* Does a small job for its caller, which is the one to look at. */
	NW_ROLE_HELPER		= 1 << 5,

	/* The rest are for a saved log, which has no registers or samples to tell these from. */

	/* Has nothing to do. */
	NW_ROLE_IDLE		= 1 << 6,
	/* Prints the report, or leads to what does. */
	NW_ROLE_REPORTER	= 1 << 7,
	/* The watchdog's timer, which a CPU in a hard lockup cannot run. */
	NW_ROLE_TIMER		= 1 << 8,
	/* The outermost frame of an interrupt, and of an NMI. */
	NW_ROLE_IRQ_ENTRY	= 1 << 9,
	NW_ROLE_NMI_ENTRY	= 1 << 10,
	/* Runs the softirqs. */
	NW_ROLE_SOFTIRQ		= 1 << 11,
	/* The outermost frame of a task. */
	NW_ROLE_ROOT		= 1 << 12,
	/* Lies under everything, so being there says nothing. */
	NW_ROLE_PLUMBING	= 1 << 13,
	/* Lets go of a lock and unmasks interrupts. */
	NW_ROLE_UNMASKS		= 1 << 14,
	/* Works under the run queues' locks. */
	NW_ROLE_SCHEDULER	= 1 << 15,
	/* No function, but a trace's </IRQ> or </NMI>. */
	NW_ROLE_IRQ_MARK	= 1 << 16,
	NW_ROLE_NMI_MARK	= 1 << 17,
	/* Spins until a timer's, a tasklet's or an interrupt's function has ended. */
	NW_ROLE_AWAITS		= 1 << 18,
	/* Works on a data structure or a register that its caller hands it. */
	NW_ROLE_LIBRARY		= 1 << 19,
	/* The way into an allocator, a debug check or the like: all under it is for its caller. */
	NW_ROLE_SERVICE		= 1 << 20,
	/* Unmasks a device's interrupt. */
	NW_ROLE_ENABLES		= 1 << 21,
	/* Adds a message to the log. */
	NW_ROLE_PRINTS		= 1 << 22,
	/* Gives up the CPU for a task that could go on. */
	NW_ROLE_PREEMPTS	= 1 << 23,
	/* Calls a kernel thread's function. */
	NW_ROLE_THREAD		= 1 << 24,
	/* A loop that polls lets time pass, and reads a device's register. */
	NW_ROLE_DELAYS		= 1 << 25,
	NW_ROLE_READS		= 1 << 26,
	/* An allocator's long way, for when memory is short. */
	NW_ROLE_RECLAIMS	= 1 << 27,
	/* The kernel's own work at each tick, and what calls other work in a softirq. */
	NW_ROLE_TICK		= 1 << 28,
	NW_ROLE_CALLS_BACK	= 1 << 29,
};

/* What lies beyond one of these has not asked for the work that lies within. */
#define NW_ROLE_BOUNDS	(NW_ROLE_DISPATCH | NW_ROLE_WORKER | NW_ROLE_IRQ_ENTRY | NW_ROLE_SOFTIRQ | \
			 NW_ROLE_ROOT | NW_ROLE_THREAD | NW_ROLE_IDLE)

/* What a call does, as far as the callee's name says. */
enum nw_callee {
	NW_CALLEE_PLAIN,
	/* Nothing that is worth following. */
	NW_CALLEE_HELPER,
	NW_CALLEE_CLOCK,
	/* Asks whether the thread is to stop. */
	NW_CALLEE_STOP,
	/* To the lock that is its first argument. */
	NW_CALLEE_LOCK,
	NW_CALLEE_TRYLOCK,
	NW_CALLEE_UNLOCK,
	/* A jump to it is a return. */
	NW_CALLEE_RETURN,
};

/* The callbacks whose end the kernel has a function to spin for. */
enum nw_callback {
	NW_CALLBACK_NONE,
	NW_CALLBACK_TIMER,
	NW_CALLBACK_HRTIMER,
	NW_CALLBACK_TASKLET,
	NW_CALLBACK_IRQ,
	NW_CALLBACK_IRQ_WORK,
	NW_CALLBACK_STOP,
	NW_CALLBACKS
};

struct nw_role_names {
	enum nw_role role;
	const char *names;
};

/* Whether @name is one of @patterns, which spaces separate. A final '*' matches any ending. */
bool nw_name_is(const char *name, const char *patterns);

/* The one role of a function of the running kernel. */
enum nw_role nw_role_of(const char *name);

/* @role is the function's. */
enum nw_callee nw_callee_of(const char *name, enum nw_role role);

/* The kind of callback that a function runs, and the kind that it waits for. */
enum nw_callback nw_runs_callback(const char *name);
enum nw_callback nw_awaits_callback(const char *name);

/* A task's or an interrupt's way into the code that does its work. It holds no spinlock. */
bool nw_is_outermost(const char *name);

/* These run the softirqs that are pending. */
#define NW_SOFTIRQS "____do_softirq __do_softirq handle_softirqs"

/* The part of a function that the compiler has put aside. */
bool nw_is_cold(const char *name);

/* Part of a lock's slow path. Whatever it calls is the wait, such as a hypervisor's halt. */
bool nw_is_slow_path(const char *name);

/* The exception in which a TDX or SEV-ES guest carries out an instruction for the code under it. */
bool nw_is_emulation_entry(const char *name);

bool nw_is_breakpoint_entry(const char *name);

/* Where a touch of the watchdog is probed. */
bool nw_is_touch(const char *name);

/* Waits for an rwlock, first in the spinlock that is its queue. */
bool nw_is_rwlock_wait(const char *name);

/* What an earlier system call has in common with the one that is stuck. */
bool nw_is_syscall_entry(const char *name);

/* x86 code that makes no frame, and is reached by a jump or an exception. */
bool nw_is_frameless(const char *name);

#endif
