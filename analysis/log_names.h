/* SPDX-License-Identifier: GPL-2.0 */
/* What a name says in a saved log, beyond names.h. The module does not link this. */
#ifndef NW_ANALYSIS_LOG_NAMES_H
#define NW_ANALYSIS_LOG_NAMES_H

#include "names.h"

/* That role and any others, for a function in the log of any kernel from 3.10 on. */
unsigned int nw_roles_in_log(const char *name);

/* Like strcmp(), but the compiler's clones, such as NAME.isra.0, count as NAME. */
int nw_compare_names(const char *a, const char *b);

/* Whether their first words are the same, and likely a subsystem's name. */
bool nw_names_begin_alike(const char *a, const char *b);

#endif
