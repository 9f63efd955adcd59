/* SPDX-License-Identifier: GPL-2.0 */
/* Which function a section is charged to. */
#ifndef SECTIONS_BLAME_H
#define SECTIONS_BLAME_H

#include "section.h"
#include "symbols/names.h"

/**
 * struct blame - its functions are those of the profile that it was made with
 * @function: the one that turned interrupts off, or kept the CPU; NULL if that is not known
 * @sample: a typical one of the section's, or NULL if it has none
 * @frames: of that, innermost first
 * @depth: how many
 * @first: where @function is in @frames; those before it are its helpers. Else zero.
 * @may_halt: it waits in a way that can stop a cycle counter
 */
struct blame {
	const struct function *function;
	const struct nmiwatch_sample *sample;
	const struct function *frames[NMIWATCH_MAX_STACK];
	size_t depth, first;
	bool may_halt;
};

void blame_section(struct blame *blame, const struct section *section, struct names *names,
		   struct profile *profile);

#endif
