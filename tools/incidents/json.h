/* SPDX-License-Identifier: GPL-2.0 */
/* An incident as JSON. */
#ifndef INCIDENTS_JSON_H
#define INCIDENTS_JSON_H

#include <json-c/json.h>

#include "incidents.h"

/* For the caller to put. */
struct json_object *incident_json(const struct incident *incident);

#endif
