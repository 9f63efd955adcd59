// SPDX-License-Identifier: GPL-2.0
/* What each NMI that is no counter's leads to. */
#include "arch/nmi.h"
#include "client.h"
#include "clock.h"
#include "deadman.h"
#include "nmi.h"
#include "pulse.h"

static void on_ours(struct pt_regs *regs)
{
	u64 now = nw_keep_time();

	if (!nw_deadman_is_for_others(now))
		nw_pulse_timed(regs, now);
	nw_deadman_pulsed(nw_now());
}

static void on_outside(struct pt_regs *regs)
{
	nw_for_each_client(client) {
		if (client->outside_nmi)
			client->outside_nmi(regs);
	}
}

static const struct nw_nmi_ops ops = {
	.ours = on_ours,
	.outside = on_outside,
	.timer_has_fired = nw_deadman_has_fired,
	.timer_was_due = nw_deadman_was_due,
};

int nw_nmis_setup(void)
{
	int err = nw_arch_nmi_setup(&ops);

	if (!err)
		nw_deadman_setup();
	return err;
}

void nw_nmis_shutdown(void)
{
	nw_deadman_shutdown();
	nw_arch_nmi_shutdown();
}
