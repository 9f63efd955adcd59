/* SPDX-License-Identifier: GPL-2.0 */
/* Why this machine would not load the module. The texts are never freed. */
#ifndef MODULE_ADVICE_H
#define MODULE_ADVICE_H

/* What keeps the module out, and what to do about it; or else how to load it. */
const char *load_advice(void);

/* The same, once an attempt has failed. */
const char *load_failure_advice(void);

#endif
