/* SPDX-License-Identifier: GPL-2.0 */
/* A task or a CPU that polls may be waiting too: for one that is stuck on its way to that word. */
#ifndef NW_HUNG_WRITERS_H
#define NW_HUNG_WRITERS_H

#include "survey.h"

/* Once a pass has drawn its other edges. */
void nw_find_writers(struct nw_survey *survey);

#endif
