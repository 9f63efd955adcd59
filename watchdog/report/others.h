/* SPDX-License-Identifier: GPL-2.0 */
/* The report's lines on the other CPUs. Any context; also compiled on the host. */
#ifndef NW_REPORT_OTHERS_H
#define NW_REPORT_OTHERS_H

#include "text.h"
#include "watchdog/snapshot/stuck.h"

/* Follows a stack that another CPU has read. */
#define NW_FROM_MEMORY " (reconstructed from its memory)"

/* Whether a report at this threshold deals with @node. */
bool nw_is_in_report(const struct nw_analysis *analysis, const struct nw_node *node, u64 thresh_ns);

/* " (lock ADDRESS in SYMBOL)", or its place in a slab object. */
void nw_add_lock(struct nw_text *text, u64 address);

void nw_say_others(struct nw_text *text, const struct nw_analysis *analysis, u64 thresh_ns);

#endif
