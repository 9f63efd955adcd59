/* SPDX-License-Identifier: GPL-2.0 */
/* The two clients of the core, as the module's entry sees them. All of these may sleep. */
#ifndef NW_PARTS_H
#define NW_PARTS_H

#ifdef CONFIG_NMIWATCH_WATCHDOG
/* Set up before the core starts, and shut down after it has stopped. */
int nw_watchdog_setup(void);
/* Adds its files to /proc/nmiwatch, which takes them along when it goes. */
int nw_watchdog_publish(void);
void nw_watchdog_enable(void);
void nw_watchdog_disable(void);
void nw_watchdog_shutdown(void);
#else
static inline int nw_watchdog_setup(void) { return 0; }
static inline int nw_watchdog_publish(void) { return 0; }
static inline void nw_watchdog_enable(void) { }
static inline void nw_watchdog_disable(void) { }
static inline void nw_watchdog_shutdown(void) { }
#endif

#ifdef CONFIG_NMIWATCH_SAMPLER
/* The device and the tracepoint. Each session is enabled and disabled by its reader. */
int nw_sampler_setup(void);
void nw_sampler_shutdown(void);
#else
static inline int nw_sampler_setup(void) { return 0; }
static inline void nw_sampler_shutdown(void) { }
#endif

#endif
