/* SPDX-License-Identifier: GPL-2.0 */
/* Spins for good at aimed_loop, with any stack pointer and frame pointer. */
#ifndef AIMED_H
#define AIMED_H

#include <stdint.h>

extern const char aimed_loop[] __attribute__((visibility("hidden")));

static __attribute__((noinline, noclone)) void spin_with(uint64_t sp, uint64_t fp)
{
#ifdef __x86_64__
	asm volatile("mov %0, %%rsp; mov %1, %%rbp; aimed_loop: jmp ." : : "D"(sp), "S"(fp));
#else
	asm volatile("mov sp, %0; mov x29, %1; mov x30, xzr; aimed_loop: b ." : : "r"(sp), "r"(fp)
		     : "x30");
#endif
}

#endif
