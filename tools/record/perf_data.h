/* SPDX-License-Identifier: GPL-2.0 */
/* perf.data, written as the samples come: it keeps each one, with its time and addresses. */
#ifndef RECORD_PERF_DATA_H
#define RECORD_PERF_DATA_H

#include "symbols/frame.h"

#define PERF_DATA_ENDING ".data"

struct perf_data;

/* Says why, and returns NULL, if it fails. */
struct perf_data *perf_data_open(const char *path);

/* For the kernel proper and its modules. Other regions are added as samples need them. */
void perf_data_add_kernel_region(void *data, const struct region *region);

/* In order of time. */
void perf_data_add_sample(struct perf_data *data, unsigned int cpu,
			  const struct nmiwatch_sample *sample, const struct frame *frames,
			  size_t depth);

/* Whether a write has failed, so that the file will not appear. */
bool perf_data_failed(const struct perf_data *data);

/* Says why, and returns false, if it fails. @profile is of the same samples. Frees @data. */
bool perf_data_commit(struct perf_data *data, const struct profile *profile);

#endif
