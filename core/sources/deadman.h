/* SPDX-License-Identifier: GPL-2.0 */
/* The dead-man timer: an NMI for CPU 0 that needs no healthy CPU. */
#ifndef NW_DEADMAN_H
#define NW_DEADMAN_H

#include <linux/types.h>

#if defined(CONFIG_X86_IO_APIC) && defined(CONFIG_NMIWATCH_WATCHDOG)
/* These may sleep. It is set up before any heartbeat, and shut down after the last. */
void nw_deadman_setup(void);
void nw_deadman_shutdown(void);

/* The device's name, or NULL if none is armed. Any context. */
const char *nw_deadman_name(void);

/* The rest may be called on any CPU, and does nothing but on CPU 0. */

/* In the heartbeat, which is next due at @next_ns. Returns when it has to come. */
u64 nw_deadman_beat(u64 now, u64 next_ns);
/* Instead, if the heartbeat stops. */
void nw_deadman_stop(void);

/* In every NMI: whether it has fired. It is sure to be asked if the NMI is @unclaimed. */
bool nw_deadman_has_fired(bool unclaimed);
/* Instead, after an overflow of the counter: whether it may have. That takes no clock. */
bool nw_deadman_was_due(void);
/* In an NMI of ours: whether that came of a tick which is no pulse for this CPU. */
bool nw_deadman_is_for_others(u64 now);
/* After each such NMI, and any other pulse that is an NMI and in which the CPU may be stuck. */
void nw_deadman_pulsed(u64 now);
#else
static inline void nw_deadman_setup(void) { }
static inline void nw_deadman_shutdown(void) { }
static inline const char *nw_deadman_name(void) { return NULL; }
static inline u64 nw_deadman_beat(u64 now, u64 next_ns) { return next_ns; }
static inline void nw_deadman_stop(void) { }
static inline bool nw_deadman_has_fired(bool unclaimed) { return false; }
static inline bool nw_deadman_was_due(void) { return false; }
static inline bool nw_deadman_is_for_others(u64 now) { return false; }
static inline void nw_deadman_pulsed(u64 now) { }
#endif

#endif
