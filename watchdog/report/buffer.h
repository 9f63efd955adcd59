/* SPDX-License-Identifier: GPL-2.0 */
/* All that one printer works in. It is the printer's alone; printer.c says who that is. */
#ifndef NW_BUFFER_H
#define NW_BUFFER_H

#include "report.h"
#include "watchdog/incident/incident_log.h"
#include "watchdog/snapshot/collect.h"
#include "watchdog/snapshot/flood.h"

struct nw_report_buffer {
	struct nw_text text;
	struct nw_report report;
	struct cpumask folded;
	union {
		union nw_collect_scratch scratch;
		struct nw_flood flood;
		struct nw_sample sample;
		struct nw_entry entry;
	};
	struct nw_stuck stuck[];
};

/* Fills in the report's analysis and finding. */
void nw_analyse_pending(struct nw_report_buffer *buf, const struct nw_pending *pending);

/* May sleep. */
struct nw_report_buffer *nw_alloc_buffer(void);

#endif
