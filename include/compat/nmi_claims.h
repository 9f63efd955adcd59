/* SPDX-License-Identifier: GPL-2.0 */
/* x86: what the kernel's other handlers make of each NMI, which it does not tell a handler. */
#ifndef NW_COMPAT_NMI_CLAIMS_H
#define NW_COMPAT_NMI_CLAIMS_H

#include <linux/hardirq.h>
#include <linux/percpu.h>

struct nw_claims {
	int earlier;	/* on this NMI, by the handlers that come before ours */
	int baseless;	/* besides: by AMD's driver, only because our counter overflowed lately */
	int later;	/* on the last NMI, by those that come after ours */
	bool overflowed;	/* one of the earlier ones is for our counter */
	int shared;	/* on an NMI of our counter since the last call, by another handler */
	u64 shared_ns;	/* when that was */
};

#if defined(CONFIG_X86_64) && defined(CONFIG_TRACEPOINTS)
#define NW_SEES_CLAIMS true

/* These may sleep. @ours is our handler of local NMIs, which takes the claims in each. */
int nw_claims_setup(void *ours, bool on_amd);
void nw_claims_shutdown(void);
struct nw_claims nw_take_claims(void);

/* Only for the next two. The second is the number of the NMI that had our last overflow. */
extern bool nw_claims_on_amd;
DECLARE_PER_CPU(unsigned int, nw_overflowed_in);
void nw_note_amd_overflow(void);

/* Our counter has overflowed. */
static inline void nw_note_overflow(void)
{
	this_cpu_write(nw_overflowed_in, this_cpu_read(nw_irq_stat_nmi));
	if (nw_claims_on_amd)
		nw_note_amd_overflow();
}

/* Whether it has in this NMI. */
static inline bool nw_claimed_for_overflow(void)
{
	return this_cpu_read(nw_overflowed_in) == this_cpu_read(nw_irq_stat_nmi);
}

/* It is being stopped, and an NMI may still be on its way. */
void nw_note_counter_stop(void);
/* Halfway through a reading, the driver takes an overflow without calling its handler. */
void nw_note_counter_read(bool reading);
#else
#define NW_SEES_CLAIMS false

static inline int nw_claims_setup(void *ours, bool on_amd) { return 0; }
static inline void nw_claims_shutdown(void) { }
static inline struct nw_claims nw_take_claims(void) { return (struct nw_claims) {}; }
static inline bool nw_claimed_for_overflow(void) { return false; }
static inline void nw_note_overflow(void) { }
static inline void nw_note_counter_stop(void) { }
static inline void nw_note_counter_read(bool reading) { }
#endif

#endif
