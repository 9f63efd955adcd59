/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's messages, from lines that mail has quoted, wrapped or run together. */
#ifndef EXPLAIN_MESSAGE_H
#define EXPLAIN_MESSAGE_H

#include <stdio.h>

#include "order.h"

/* Adds the events of @file to @order. @name must outlive them. Returns as lines_read() does. */
const char *messages_read(FILE *file, const char *name, struct order *order);

#endif
