/* SPDX-License-Identifier: GPL-2.0 */
/* Which frames of a chain of frame pointers can be believed. */
#ifndef SYMBOLS_CHAIN_H
#define SYMBOLS_CHAIN_H

#include "rules.h"

/**
 * chain_judge() - make callers of the user frames of a sample
 * @rules: a cache
 * @process: as it was at the time of @sample
 * @sample: one with user frames
 * @callers: gets them
 *
 * Return: Whether they reach to the sample's last frame without a gap.
 */
bool chain_judge(struct rules *rules, struct process *process,
		 const struct nmiwatch_sample *sample, struct callers *callers);

/*
 * Whether arm64's @link register holds the caller of a @leaf that may or may not have made a frame
 * record. @recorded is the return address in the record that the frame pointer points to.
 */
bool link_is_caller(const struct process *process, const struct caller *leaf,
		    const struct caller *link, uint64_t recorded);

#endif
