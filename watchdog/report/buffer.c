// SPDX-License-Identifier: GPL-2.0
/* A printer's buffer, and the analysis that fills it. */
#include "buffer.h"
#include "memory.h"
#include "watchdog/detect/knobs.h"
#include "watchdog/snapshot/conclude.h"

void nw_analyse_pending(struct nw_report_buffer *buf, const struct nw_pending *pending)
{
	struct nw_report *report = &buf->report;

	report->incident = &pending->incident;
	report->samples = &pending->samples;
	report->thresh_ns = pending->thresh_ns;
	report->source = nw_source_name(pending->source);
	report->shadow = READ_ONCE(nw_shadow);
	report->sample = &pending->sample;
	report->regs = pending->live ? &pending->regs : NULL;
	nw_collect_and_analyse(&report->analysis, pending, buf->stuck, &buf->scratch);
	if (report->analysis.late)
		nw_conclude_alone(&report->finding, report->incident, &report->samples->profile);
	else
		nw_conclude(&report->finding, &report->analysis, report->analysis.subject);
}

struct nw_report_buffer *nw_alloc_buffer(void)
{
	struct nw_report_buffer *buf;

	return nw_alloc(struct_size(buf, stuck, nr_cpu_ids + NW_MAX_TASKS));
}
