/* SPDX-License-Identifier: GPL-2.0 */
/* Turning what is pending into lines of the kernel's log. */
#ifndef NW_DRAIN_H
#define NW_DRAIN_H

#include "watchdog/incident/incident.h"

/* All that printing needs, which is too much for a stack. */
struct nw_report_buffer;

/* These may sleep. */
int nw_drain_setup(void);
struct nw_report_buffer *nw_alloc_report_buffer(void);

/* For any context, by the buffer's one user. */
void nw_drain(struct nw_report_buffer *buf);

/* The same for one lockup, just before its panic. */
void nw_say_last_words(struct nw_report_buffer *buf, const struct nw_incident *incident);

#endif
