/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/nmiwatch/recorder and /proc/nmiwatch/records; see Documentation/last.rst. */
#ifndef NW_FLIGHT_FILES_H
#define NW_FLIGHT_FILES_H

int nw_flight_publish(void);

#endif
