/* SPDX-License-Identifier: GPL-2.0 */
/* A large machine, as the command sees one: its device, its clock, its kernel and its processes. */
#ifndef REPLAY_MACHINE_H
#define REPLAY_MACHINE_H

#include "stacks.h"

#define MACHINE_CPUS 256

void machine_boot(const struct snapshot *snapshots);

/* Lets @ns pass, in which every ring gets its samples. Returns how many bytes those took. */
uint64_t machine_run(uint64_t ns);

#endif
