/* SPDX-License-Identifier: GPL-2.0 */
/* Incidents as text and as JSON. */
#ifndef INCIDENTS_PRINT_H
#define INCIDENTS_PRINT_H

#include "incidents.h"

/* One line. If it is @revised, an earlier line had another verdict. */
void incident_print(const struct incident *incident, bool revised, bool json);

/* Those of @all that are in @chosen, grouped by signature, the longest in total first. */
void incidents_print_groups(const struct incidents *all, const struct incident **chosen,
			    size_t count, bool json);

#endif
