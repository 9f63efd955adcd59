/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/nmiwatch, and its file status. Shutting down takes the clients' files along. */
#ifndef NW_STATUS_H
#define NW_STATUS_H

int nw_status_setup(void);
void nw_status_shutdown(void);

#endif
