/* SPDX-License-Identifier: GPL-2.0 */
/* Messages on standard error, and how the program ends. */
#ifndef LIB_MESSAGE_H
#define LIB_MESSAGE_H

#include "compiler.h"

enum { EXIT_FINE, EXIT_FINDING, EXIT_ERROR };

/* One line. The format may use %m. */
__printf(1, 2) void note(const char *fmt, ...);
__printf(1, 2) __noreturn void die(const char *fmt, ...);

#endif
