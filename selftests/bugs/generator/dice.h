/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_DICE_H
#define BUGS_DICE_H

#include <stdbool.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof(*(array))))

void seed_dice(unsigned int seed);
/* From 0 to sides - 1. */
int roll(int sides);
bool chance(int percent);
/* An index, each as often as its weight says. */
int weighted(const int *weights, int count);

#endif
