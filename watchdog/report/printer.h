/* SPDX-License-Identifier: GPL-2.0 */
/* Who prints the pending reports, and when. ../incident/pending.h says how they get here. */
#ifndef NW_PRINTER_H
#define NW_PRINTER_H

#include "watchdog/detect/check.h"
#include "watchdog/detect/lockup_clock.h"

/*
 * In a heartbeat, or as a stall ends: wake this CPU's thread if anything is pending. If that has
 * not come after 20 ms, print from here.
 */
void nw_call_printer(void);

/* In that thread, or in that interrupt. */
void nw_print_pending(void);

/* Logs @len bytes of lines, each with its NUL, with no pending report in between. May sleep. */
void nw_print_lines(const char *lines, size_t len);

/* In the NMI of a stall that has this @verdict: panic, or log what no other CPU is going to. */
void nw_act_in_nmi(const struct nw_check *check, enum nw_verdict verdict);

/* In an NMI that may end the machine: log all that is pending. It waits for another printer. */
void nw_print_now(void);

/* Report the lockup, and panic. Returns only if another CPU got there first. */
void nw_panic(const struct nw_incident *incident, struct pt_regs *regs);

/* @before_panic is called after the last words. */
int nw_printer_setup(void (*before_panic)(void));

#endif
