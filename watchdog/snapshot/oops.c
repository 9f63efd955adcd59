// SPDX-License-Identifier: GPL-2.0
/* The latest oops. The CPU that has it writes it down; any printer reads it. */
#include <linux/kdebug.h>
#include <linux/notifier.h>

#include "cpu.h"
#include "diagnose.h"
#include "examine.h"
#include "oops.h"
#include "watchdog/detect/grace.h"

/* Odd while the rest is being written. */
static atomic_t seq;
static unsigned int oops_cpu;
static struct nw_sample sample;
static struct nw_saved_words saved;
static struct nw_outlook outlook;

static noinline_for_stack void record(struct pt_regs *regs)
{
	unsigned long outer_regs = nw_take_sample(&sample, regs);
	struct nw_look *look;

	oops_cpu = raw_smp_processor_id();
	nw_save_words(&saved, regs, outer_regs);
	outlook = (struct nw_outlook) {};
	look = sample.nr_frames ? nw_get_look() : NULL;
	if (!look)
		return;
	nw_examine_own(look, &sample, regs, outer_regs);
	outlook = look->outlook;
	nw_put_look(look);
}

static int on_die(struct notifier_block *block, unsigned long event, void *data)
{
	struct die_args *args = data;
	int seen = atomic_read(&seq);

	if (event != DIE_OOPS || !args->regs || user_mode(args->regs))
		return NOTIFY_DONE;
	nw_grace_for_oops();
	/* Fully ordered; pairs with the smp_rmb() in nw_latest_oops(). */
	if (seen & 1 || !atomic_try_cmpxchg(&seq, &seen, seen + 1))
		return NOTIFY_DONE;
	record(args->regs);
	/* Pairs with the acquire in nw_latest_oops(). */
	atomic_set_release(&seq, seen + 2);
	return NOTIFY_DONE;
}

static struct notifier_block die_notifier = { .notifier_call = on_die };

bool nw_latest_oops(struct nw_stuck *oops)
{
	/* Pairs with the release in on_die(). */
	int seen = atomic_read_acquire(&seq);

	if (!seen || seen & 1)
		return false;
	*oops = (struct nw_stuck) {
		.node.cpu = oops_cpu,
		.node.dead = true,
		.node.diagnosis.symptom = NW_SYMPTOM_SPIN,
		.node.live.free_ns = sample.time_ns,
		.node.live.words = &saved,
		.node.live.outlook = &oops->outlook,
		.tid = sample.tid,
		.outlook = outlook,
	};
	memcpy(oops->comm, sample.comm, NW_COMM_LEN);
	nw_stack_of(&oops->stack, &sample);
	oops->node.diagnosis.place = nw_place_of(oops->stack.frames, oops->stack.nr_frames);
	/* Pairs with the cmpxchg in on_die(). */
	smp_rmb();
	return atomic_read(&seq) == seen;
}

int nw_oops_setup(void)
{
	return register_die_notifier(&die_notifier);
}

void nw_oops_shutdown(void)
{
	unregister_die_notifier(&die_notifier);
}
