/* SPDX-License-Identifier: GPL-2.0 */
/* C++ and Rust names as people write them, without parameters or hashes. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#define MAX_NAME_BYTES 2048

/*
 * Fills @to, with @symbol itself if that is not mangled. A name that is too long is cut.
 * For the main thread. The first mangled symbol starts a child process.
 */
void demangle(const char *symbol, char to[MAX_NAME_BYTES]);

/* The same in this process, for one that will be killed if it takes too long. */
void demangle_unguarded(const char *symbol, char to[MAX_NAME_BYTES]);

#endif
