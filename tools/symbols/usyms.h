/* SPDX-License-Identifier: GPL-2.0 */
/* Names for user addresses. */
#ifndef SYMBOLS_USYMS_H
#define SYMBOLS_USYMS_H

#include "callers.h"

struct usyms;

struct usyms *usyms_open(void);
void usyms_close(struct usyms *usyms);

/* @process is as it was at the time of the sample. Returns how many @frames, with marks. */
size_t usyms_name(struct usyms *usyms, struct profile *profile, struct process *process,
		  const struct callers *callers, struct frame *frames);

/* Puts right, in the profile last used, the code that a JIT named only after it had run. */
void usyms_resolve_late(struct usyms *usyms, struct profile *profile);

#endif
