/* SPDX-License-Identifier: GPL-2.0 */
/* A verdict in sentences. They can hold text from the log, which has yet to be escaped. */
#ifndef EXPLAIN_SENTENCES_H
#define EXPLAIN_SENTENCES_H

#include "cluster.h"

/* Each returns a new string. */
char *sentence_doing(const struct incident *incident);
char *sentence_cause(const struct incident *incident);
char *sentence_advice(const struct incident *incident);

#endif
