/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps accounts on the disk. */
#ifndef LAST_SAVE_H
#define LAST_SAVE_H

#include "history.h"

/* Then lets the recorder use their banks again. Says why, and returns false, if it fails. */
bool history_save(const struct history *history);

#endif
