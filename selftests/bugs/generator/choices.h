/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_CHOICES_H
#define BUGS_CHOICES_H

#include "bug.h"

struct part *add_part(struct bug *bug, enum deed deed, enum way held, int awaits);
bool has_way(const struct bug *bug, enum way way);

/* One of those that spin. */
enum deed any_loop(void);
/* The locks' home, the object's size, and the optimisation. */
void choose_object(struct bug *bug);
/* Each part's functions: how many, their names, which are inlined, and which takes the lock. */
void choose_code(struct bug *bug);

#endif
