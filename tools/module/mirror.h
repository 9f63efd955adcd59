/* SPDX-License-Identifier: GPL-2.0 */
/* What a ring has told of users' stacks. */
#ifndef MODULE_MIRROR_H
#define MODULE_MIRROR_H

#include "lib/stack_copy.h"

/* An empty one is all zeros. @copy is that of the ring's next sample, if it @has_copy. */
struct mirror {
	uint64_t *words;
	struct stack_copy copy;
	bool has_copy;
};

/* Takes in a record of either type that is about stacks. Returns false if it is damaged. */
bool mirror_update(struct mirror *mirror, const struct nmiwatch_record *record);
void mirror_free(struct mirror *mirror);

#endif
