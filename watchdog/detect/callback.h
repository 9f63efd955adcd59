/* SPDX-License-Identifier: GPL-2.0 */
/* Which callback of a softirq a sample is in. Any context. */
#ifndef NW_CALLBACK_H
#define NW_CALLBACK_H

#include "sample.h"

/* Whether the softirq @vector runs callbacks that can ask to be run again at once. */
bool nw_has_callbacks(unsigned int vector);

/*
 * Whether @sample is in or under the function that calls those. If so, @callback is the start
 * of the one that runs, or zero between two. This looks up names, and is slow.
 */
bool nw_find_callback(const struct nw_sample *sample, unsigned int vector, u64 *callback);

#endif
