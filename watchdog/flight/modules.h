/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel and its modules are, so that a later boot can name the samples' addresses. */
#ifndef NW_FLIGHT_MODULES_H
#define NW_FLIGHT_MODULES_H

/* All of these may sleep. The first is for a bank that has just been begun. */
void nw_record_modules(void);

void nw_flight_modules_setup(void);
void nw_flight_modules_shutdown(void);

#endif
