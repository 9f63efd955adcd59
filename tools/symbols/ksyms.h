/* SPDX-License-Identifier: GPL-2.0 */
/* Names for kernel addresses: /proc/kallsyms, and then the changes that it is told of. */
#ifndef SYMBOLS_KSYMS_H
#define SYMBOLS_KSYMS_H

#include "frame.h"

struct ksyms;

struct ksyms *ksyms_open(void);
void ksyms_close(struct ksyms *ksyms);

/* Start afresh, because changes were missed. */
void ksyms_reload(struct ksyms *ksyms);

void ksyms_add_module(struct ksyms *ksyms, const struct nmiwatch_module *module);
void ksyms_add_generated(struct ksyms *ksyms, uint64_t start, uint64_t bytes, const char *name);
void ksyms_remove_generated(struct ksyms *ksyms, uint64_t start, uint64_t bytes);

/* Names @count of a sample's kernel frames. Returns how many @frames that makes: no more. */
size_t ksyms_name(struct ksyms *ksyms, struct profile *profile, const __u64 *words, size_t count,
		  struct frame *frames);

/* The kernel proper, and then each module. */
void ksyms_each_region(const struct ksyms *ksyms, region_fn *visit, void *arg);

#endif
