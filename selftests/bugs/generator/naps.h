/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_NAPS_H
#define BUGS_NAPS_H

#include "bug.h"

/* What these deeds need beyond the others. For any other deed they write nothing. */
void put_nap_fields(const struct part *part);
void put_nap_init(const struct part *part);
void put_nap_release(const struct part *part);
void put_nap_callee(const struct part *part);

void put_nap(const struct part *part);
/* What a leaker's outermost function goes on to do. */
void put_afterwards(const struct part *part);

const char *nap_name(const struct part *part);

#endif
