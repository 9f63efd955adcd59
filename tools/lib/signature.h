/* SPDX-License-Identifier: GPL-2.0 */
/* The name of a bug, which is the same on any machine. */
#ifndef SIGNATURE_H
#define SIGNATURE_H

#include <stddef.h>

/**
 * signature() - name an incident's bug
 * @symptom: as nw_symptom_name() gives it
 * @place: the innermost function of the CPU's own stack that can be to blame, or NULL
 * @culprit: the function that is likely to blame, on any CPU, or NULL
 *
 * Return: A new string.
 */
char *signature(const char *symptom, const char *place, const char *culprit);

/* The same where the culprit's CPU is known, and it is one of @count > 0 functions: "a|b". */
char *signature_of_suspects(const char *const *suspects, size_t count);

#endif
