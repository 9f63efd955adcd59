/* SPDX-License-Identifier: GPL-2.0 */
/* The name of a bug, which is the same on any machine. */
#ifndef SIGNATURE_H
#define SIGNATURE_H

/**
 * signature() - name an incident's bug
 * @symptom: "spin", "handler", "storm", "lock", "call", "console" or "silent"
 * @place: the innermost function of the CPU's own stack that can be to blame, or NULL
 * @culprit: the function that is likely to blame, on any CPU, or NULL
 *
 * Return: A new string.
 */
char *signature(const char *symptom, const char *place, const char *culprit);

#endif
