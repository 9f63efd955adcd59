/* SPDX-License-Identifier: GPL-2.0 */
/* An ordinary interrupt for an overdue CPU, which tells a dead timer from a stuck CPU. */
#ifndef NW_IPI_H
#define NW_IPI_H

/* From a hard interrupt. */
void nw_send_ipi(unsigned int cpu);

/* May sleep. Call it once no more can be sent. */
void nw_ipis_drain(void);

#endif
