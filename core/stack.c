// SPDX-License-Identifier: GPL-2.0
/* How deep stacks go. */
#include <linux/module.h>

#include "knob.h"
#include "stack.h"

unsigned int nw_max_stack __read_mostly = NMIWATCH_DEFAULT_STACK;

static DEFINE_MUTEX(holds_lock);
static unsigned int holds;

void nw_max_stack_hold(void)
{
	mutex_lock(&holds_lock);
	holds++;
	mutex_unlock(&holds_lock);
}

void nw_max_stack_release(void)
{
	mutex_lock(&holds_lock);
	holds--;
	mutex_unlock(&holds_lock);
}

static int set_max_stack(const struct nw_knob *knob, const char *text)
{
	int err;

	mutex_lock(&holds_lock);
	err = holds ? -EBUSY : nw_knob_set_number(knob, text);
	mutex_unlock(&holds_lock);
	return err;
}

NW_KNOB(max_stack, "1 to 127", "Frames kept of a stack",
	.set = set_max_stack, .value = &nw_max_stack, .min = 1, .max = NMIWATCH_MAX_STACK);

void nw_stack_setup(void)
{
	nw_add_knob(&max_stack_knob);
}
