/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/nmiwatch/incidents. All of these may sleep. */
#ifndef NW_INCIDENTS_H
#define NW_INCIDENTS_H

int nw_incidents_setup(void);
int nw_incidents_publish(void);
void nw_incidents_shutdown(void);

#endif
