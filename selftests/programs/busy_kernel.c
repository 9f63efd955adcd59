// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for a kernel's debug file, which has hundreds of megabytes. It says that the 32 MiB
 * from _stext on are one inlined function. A test gives it the running kernel's build id.
 */
static inline __attribute__((always_inline)) void all_of_the_kernel(void)
{
	__asm__ __volatile__(".skip 32 << 20");
}

void _stext(void)
{
	all_of_the_kernel();
}
