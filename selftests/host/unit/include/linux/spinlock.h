/* SPDX-License-Identifier: GPL-2.0 */
/* A test's functions are in no sections, so any may be a lock's. */
#define in_lock_functions(address) ((void)(address), true)
