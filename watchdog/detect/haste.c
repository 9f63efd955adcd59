// SPDX-License-Identifier: GPL-2.0
/* Whether detectors must not wait for their thresholds. */
#include <linux/cache.h>

#include "haste.h"

atomic_t nw_haste_level __read_mostly;
