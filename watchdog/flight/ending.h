/* SPDX-License-Identifier: GPL-2.0 */
/* How this boot ends, as far as the kernel gets to say. */
#ifndef NW_FLIGHT_ENDING_H
#define NW_FLIGHT_ENDING_H

#include "flight_format.h"

/* Any context. Nothing follows a panic, whose @reason is the only one that is not NULL. */
void nw_record_phase(enum nw_flight_phase phase, const char *reason);

/* These may sleep. @resume is called after a hibernation. */
void nw_ending_setup(void (*resume)(void));
void nw_ending_shutdown(void);

#endif
