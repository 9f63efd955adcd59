/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the driver of look_sample.c for so many instructions, and looks at it as the module does. */
#ifndef UNIT_SPINNER_H
#define UNIT_SPINNER_H

#include "analysis/look.h"
#include "look_sample.h"

/* A jiffy is this many instructions. */
#define JIFFY_INSNS 16

/* The driver's argument. */
extern struct acme *const acme;

/* The return addresses on its stack, outermost first. */
extern u64 returns[NW_MAX_CALLERS];
extern unsigned int nr_returns;

/* @build is an architecture and a level of optimization, such as "x86-O2". */
void start(const char *build, const char *function);
void run(unsigned int instructions);

struct nw_range symbol(const char *name);
bool is_running(const char *function);

/* If it @unwinds, the look is not told the return addresses. */
const struct nw_look *look_at_it(bool unwinds);

#endif
