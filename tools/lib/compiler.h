/* SPDX-License-Identifier: GPL-2.0 */
/* The basic types, and the few macros of the kernel's that the command uses too. */
#ifndef LIB_COMPILER_H
#define LIB_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The tests' harness has them too. */
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define __printf(text, first) __attribute__((__format__(__printf__, text, first)))
#define __noreturn _Noreturn
#endif

#define __noinline __attribute__((__noinline__))

#endif
