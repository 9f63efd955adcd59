/* SPDX-License-Identifier: GPL-2.0 */
/* The last way to a console, when no CPU is left to take the interrupt that printk() relies on. */
#ifndef NW_COMPAT_UART_H
#define NW_COMPAT_UART_H

/* In an NMI: write what each serial console has yet to show. */
#ifdef CONFIG_SERIAL_CORE_CONSOLE
void nw_flush_uarts(void);
#else
static inline void nw_flush_uarts(void) { }
#endif

#endif
