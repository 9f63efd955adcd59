/* SPDX-License-Identifier: GPL-2.0 */
/* The module's lines of the form "WORD KEY=VALUE...". */
#ifndef LIB_FIELDS_H
#define LIB_FIELDS_H

#define MAX_FIELDS 64

/* Splits @line in place into @fields, which has room for MAX_FIELDS and ends with NULL. */
void fields_split(char *line, char **fields);

/* NULL if there is no such @key. Fields are found by name, since a newer module may have more. */
const char *fields_find(char *const *fields, const char *key);

#endif
