/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_DEEDS_H
#define BUGS_DEEDS_H

#include "bug.h"

/* The fields that a deed needs, their first values, and the code that brings it to an end. */
void put_deed_fields(const struct part *part);
void put_deed_init(const struct part *part);
void put_deed_release(const struct part *part);

/* The function that a deed calls, if any, and the deed itself. */
void put_deed_callee(const struct part *part);
void put_deed(const struct part *part);

/* A few words for it. */
const char *deed_name(const struct part *part);

#endif
