// SPDX-License-Identifier: GPL-2.0
/* Inlined calls in blocks and in each other, and in several sections, as a module has them. */
#define inlined __attribute__((always_inline))
#define in_section(name) __attribute__((noinline, section(name)))

static _Atomic int sink;

static inline inlined void innermost(int rounds)
{
	while (rounds--)
		sink += rounds;
}

static inline inlined void between(int rounds)
{
	for (int i = 0; i < rounds; i++) {
		int twice = 2 * i;

		innermost(twice);
	}
	sink = 0;
}

static inline inlined void only_at_start(int rounds)
{
	while (rounds--)
		sink ^= rounds;
}

static in_section(".init.text") void start(int rounds)
{
	only_at_start(rounds);
	between(3 * rounds);
}

/* The linker drops it, and says that it is at zero. From there it covers the others. */
in_section(".text.dropped") void dropped(int rounds)
{
	between(rounds);
#ifndef SMALL
	__asm__ __volatile__(".skip 65536, 0x90");
#endif
}

int main(int argc, char **argv)
{
	start(argc);
	between(argc);
	innermost(sink);
	return 0;
}
