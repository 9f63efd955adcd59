/* SPDX-License-Identifier: GPL-2.0 */
/* Incidents as a profile. */
#ifndef INCIDENTS_PROFILE_H
#define INCIDENTS_PROFILE_H

#include "incidents.h"
#include "profile/profile.h"

void incident_add_to_profile(struct profile *profile, const struct incident *incident);

#endif
