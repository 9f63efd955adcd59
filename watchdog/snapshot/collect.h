/* SPDX-License-Identifier: GPL-2.0 */
/* Collecting what every CPU that is not scheduling does, for the analysis. Any context. */
#ifndef NW_COLLECT_H
#define NW_COLLECT_H

#include "cpu.h"
#include "watchdog/incident/pending.h"

/* Fills @scene, and returns the reported CPU in it. @oops and @scratch are room for its use. */
struct nw_suspect *nw_collect(struct nw_scene *scene, const struct nw_pending *pending,
			      struct nw_suspect *oops, struct nw_snapshot *scratch);

#endif
