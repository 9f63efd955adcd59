/* SPDX-License-Identifier: GPL-2.0 */
/* The circumstances of a report, as text. The data is plain, and also compiled on the host. */
#ifndef NW_MACHINE_H
#define NW_MACHINE_H

struct pt_regs;

struct nw_machine {
	char taint[128];	/* "Not tainted" or "Tainted: ...", and the kernel's release */
	char hardware[160];	/* its name, or empty */
	char modules[2400];	/* their names, each after a space */
	char code[200];		/* the bytes around the instruction, or empty */
	/* Only if some CPU drains the console; see flood.h. */
	char message[120];	/* the commonest of the log's latest; someone else's text */
	unsigned int repeats;	/* how often it is there, or zero */
	unsigned int nr_messages; /* among how many */
};

void nw_machine_setup(void);

/* Any context. @regs may be NULL. */
void nw_describe_machine(struct nw_machine *machine, const struct pt_regs *regs);

#endif
