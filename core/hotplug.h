/* SPDX-License-Identifier: GPL-2.0 */
/* Starting and stopping the pulses of every CPU, also as it comes and goes. */
#ifndef NW_HOTPLUG_H
#define NW_HOTPLUG_H

int nw_hotplug_setup(void);
void nw_hotplug_shutdown(void);

#endif
