// SPDX-License-Identifier: GPL-2.0
/* Takes each of the watchdog's calls to the right part of the flight recorder. */
#include "bank.h"
#include "ending.h"
#include "flight.h"
#include "modules.h"
#include "ongoing.h"
#include "region.h"
#include "system.h"
#include "thread.h"
#include "verdicts.h"
#include "watchdog/detect/silence.h"

void nw_flight_record(const struct nw_check *check)
{
	u64 stuck_ns;

	if (!nw_bank() || nw_system_in_panic())
		return;
	stuck_ns = nw_record_sample(check);
	/* No thread may be left to do the second. */
	if (stuck_ns && nw_record_ongoing(stuck_ns, false))
		nw_record_verdicts();
}

void nw_flight_state(enum nw_flight_change change)
{
	if (nw_bank())
		nw_record_state(change);
}

void nw_flight_overdue(unsigned int cpu)
{
	if (nw_bank())
		nw_record_ongoing(nw_quiet_ns(cpu), false);
}

void nw_flight_beat(void)
{
	if (nw_bank() && nw_verdicts_have_changed() && !nw_in_real_time_task())
		nw_queue_work();
}

void nw_flight_work(void)
{
	if (nw_bank())
		nw_record_verdicts();
}

void nw_flight_panic(void)
{
	if (!nw_bank())
		return;
	nw_record_phase(NW_PHASE_PANIC, "Hard LOCKUP");
	nw_record_ongoing(0, true);
	nw_record_verdicts();
}

static void fill_bank(void)
{
	nw_record_phase(NW_PHASE_RUNNING, NULL);
	nw_record_modules();
}

/* A pulse that writes to a bank as it is begun costs that one record. */
static void resume(void)
{
	if (nw_resume_bank())
		nw_record_phase(NW_PHASE_RUNNING, NULL);
	else
		fill_bank();
}

int nw_flight_setup(void)
{
	int err;

	if (!nw_region_setup(nw_least_region_bytes()))
		return 0;
	err = nw_ongoing_setup() ?: nw_verdicts_setup();
	if (err) {
		nw_region_shutdown();
		return err;
	}
	if (!nw_begin_bank()) {
		nw_region_refuse("there is no memory at that address");
		return 0;
	}
	nw_flight_modules_setup();
	fill_bank();
	nw_ending_setup(resume);
	nw_samples_start();
	return 0;
}

void nw_flight_shutdown(void)
{
	if (!nw_bank())
		return;
	nw_flight_modules_shutdown();
	nw_ending_shutdown();
	nw_region_shutdown();
}
