/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_CALLBACKS_H
#define INJECT_CALLBACKS_H

#include "fault.h"

extern const struct bug callback_bugs[];

#endif
