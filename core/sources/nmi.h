/* SPDX-License-Identifier: GPL-2.0 */
/* The NMIs that are no counter's: a buddy's, the dead-man timer's, and those from outside. */
#ifndef NW_SOURCES_NMI_H
#define NW_SOURCES_NMI_H

/* These may sleep. They come before the first heartbeat, and after the last. */
int nw_nmis_setup(void);
void nw_nmis_shutdown(void);

#endif
