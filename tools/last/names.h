/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the addresses in an earlier boot's samples. */
#ifndef LAST_NAMES_H
#define LAST_NAMES_H

#include "record.h"

/* @own is this boot's record. Without one, only modules' files give names. */
struct names *names_new(const struct record *own);
void names_free(struct names *names);

/*
 * The lines of @sample's stack, as an incident has them, and a NULL. The caller frees them all.
 * A frame whose code is not at hand as it was is "[MODULE]+OFFSET", or an address.
 */
char **names_of_stack(struct names *names, const struct record *record,
		      const struct nw_flight_sample *sample);

#endif
