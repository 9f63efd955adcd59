/* SPDX-License-Identifier: GPL-2.0 */
/* Names for user addresses, and which of a chain of frame pointers can be believed. */
#ifndef SYMBOLS_USYMS_H
#define SYMBOLS_USYMS_H

#include "process.h"

struct usyms;

struct usyms *usyms_open(void);
void usyms_close(struct usyms *usyms);

/**
 * usyms_name_stack() - name the user frames of a sample
 * @usyms: a cache
 * @profile: gets the functions
 * @process: as it was at the time of @sample
 * @sample: one with user frames
 * @frames: room for twice as many
 * @whole: set if the last of the sample's frames was believed
 *
 * Return: How many @frames were filled, which is at least one.
 */
size_t usyms_name_stack(struct usyms *usyms, struct profile *profile, struct process *process,
			const struct nmiwatch_sample *sample, struct frame *frames, bool *whole);

/* Puts right, in the profile last used, the code that a JIT named only after it had run. */
void usyms_resolve_late(struct usyms *usyms, struct profile *profile);

#endif
