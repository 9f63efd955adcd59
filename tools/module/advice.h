/* SPDX-License-Identifier: GPL-2.0 */
/* Why this machine would not load the module. The texts are never freed. */
#ifndef MODULE_ADVICE_H
#define MODULE_ADVICE_H

#include <stdbool.h>

/* Whether this process is known to lack it. */
bool lacks_capability(unsigned int capability);

/* What keeps the module out, and what to do about it; or else how to load it. */
const char *load_advice(void);

/* The same, once an attempt has failed. */
const char *load_failure_advice(void);

#endif
