/* SPDX-License-Identifier: GPL-2.0 */
/* Verdicts that are learned after the report. The printer calls these, in any context. */
#ifndef NW_LATER_H
#define NW_LATER_H

#include "buffer.h"

/* @pending has gone into the incident log as @id, with @finding. A @folded one gets no lines. */
void nw_reconsider_later(const struct nw_pending *pending, u64 id, const struct nw_finding *finding,
			 bool folded);

/* Before @pending is released. */
void nw_note_end(const struct nw_pending *pending, u64 id);

/* Does what is due, and raises the attention flag while more will be. */
void nw_reconsider(struct nw_report_buffer *buf);

#endif
