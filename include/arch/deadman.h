/* SPDX-License-Identifier: GPL-2.0 */
/* A timer of the platform's that the kernel leaves unused, wired to give CPU 0 an NMI. */
#ifndef NW_ARCH_DEADMAN_H
#define NW_ARCH_DEADMAN_H

#include <linux/types.h>

/**
 * struct nw_deadman_device - such a timer
 * @name: for the status
 * @longest_ns: the most that it can be armed for
 * @take: reserve it, if it is there and unused. May sleep.
 * @give_back: the reverse, once it is disarmed
 * @arm: have it fire once, in @ns. Returns false if the kernel has come to use it.
 * @disarm: leave it as it was found, or as the kernel has set it since
 * @has_fired: since the last call. It raises no further NMI until this has said so.
 *
 * The last three run on CPU 0, with interrupts off. An NMI can call them inside each other.
 */
struct nw_deadman_device {
	const char *name;
	u64 longest_ns;
	bool (*take)(void);
	void (*give_back)(void);
	bool (*arm)(u64 ns);
	void (*disarm)(void);
	bool (*has_fired)(void);
};

extern const struct nw_deadman_device nw_hpet, nw_pit;

#endif
