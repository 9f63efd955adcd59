/* SPDX-License-Identifier: GPL-2.0 */
/* All that a generated driver includes. */
#ifndef BUGS_STAGE_H
#define BUGS_STAGE_H

#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/iopoll.h>
#include <linux/kthread.h>
#include <linux/mutex.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/seqlock.h>
#include <linux/stop_machine.h>
#include <linux/string.h>
#include <net/checksum.h>
/* It lacks includes of its own. */
#include <linux/bit_spinlock.h>

#include "compat.h"
#include "play.h"
#include "props.h"

/* Each ends with NULL. */
extern const struct stage_bug *const stage_bugs_o1[];
extern const struct stage_bug *const stage_bugs_o2[];
extern const struct stage_bug *const stage_bugs_os[];

#endif
