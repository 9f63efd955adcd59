// SPDX-License-Identifier: GPL-2.0
/* Random numbers that depend on the seed alone, and not on the C library. */
#include <stdint.h>

#include "dice.h"

static uint64_t state;

void seed_dice(unsigned int seed)
{
	state = seed;
}

/* SplitMix64. */
int roll(int sides)
{
	uint64_t bits = state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return (bits ^ bits >> 31) % sides;
}

bool chance(int percent)
{
	return roll(100) < percent;
}

int weighted(const int *weights, int count)
{
	int total = 0, i;

	for (i = 0; i < count; i++)
		total += weights[i];
	total = roll(total);
	for (i = 0; total >= weights[i]; i++)
		total -= weights[i];
	return i;
}
