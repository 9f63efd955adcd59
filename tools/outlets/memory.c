// SPDX-License-Identifier: GPL-2.0
/* From Linux 6.11 the kernel finds a place itself. Before that, one is chosen from the map. */
#include <endian.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "lib/alloc.h"
#include "lib/line.h"
#include "memory.h"

#define MIB		UINT64_C(1048576)
#define BOOT_WITH	"boot with: "

/* So many have room in each MiB of the recorder, after the first. */
#define CPUS_PER_MIB	256

static bool has_reserve_mem(void)
{
	struct utsname kernel;

	return !uname(&kernel) && strverscmp(kernel.release, "6.11") >= 0;
}

static unsigned int recorder_mib(void)
{
	char *possible = line_try_read("/sys/devices/system/cpu", "possible");
	const char *last = possible ? strrchr(possible, '-') : NULL;
	unsigned int mib = 2 + (last ? strtoul(last + 1, NULL, 10) / CPUS_PER_MIB : 0);

	free(possible);
	return mib + mib % 2;
}

#ifdef __x86_64__
/* The middle of the largest range below 4 GiB. Firmware and boot loaders work at its ends. */
static uint64_t spare_address(void)
{
	uint64_t address = 256 * MIB, most = 0;
	glob_t found = {};

	glob("/sys/firmware/memmap/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		uint64_t start = line_number(found.gl_pathv[i], "start", 0);
		uint64_t end = line_number(found.gl_pathv[i], "end", 0);

		if (line_is(found.gl_pathv[i], "type", "System RAM") && end < 4096 * MIB &&
		    end - start > most) {
			most = end - start;
			address = (start + most / 2) / (2 * MIB) * (2 * MIB);
		}
	}
	globfree(&found);
	return address;
}

/* The usual $ must be escaped for GRUB, and breaks Debian's kdump, which gives it to a shell. */
static char *old_recorder_fix(unsigned int mib)
{
	uint64_t at = spare_address();

	return xasprintf(BOOT_WITH "memmap=%uM#0x%" PRIx64 " nmiwatch.recorder=%uM@0x%" PRIx64,
			 mib, at, mib, at);
}

static char *old_ramoops_fix(void)
{
	uint64_t at = spare_address() - 2 * MIB;

	return xasprintf("load ramoops, and " BOOT_WITH "memmap=1M#0x%" PRIx64
			 " ramoops.mem_address=0x%" PRIx64
			 " ramoops.mem_size=0x100000 ramoops.record_size=0x8000",
			 at, at);
}
#else
/* Returns false unless the device tree has one range of memory, in cells of 64 bits. */
static bool find_only_range(uint64_t *start, uint64_t *bytes)
{
	uint64_t cells[3];
	glob_t found = {};
	FILE *file = NULL;
	bool is_one;

	glob("/sys/firmware/devicetree/base/memory{,@*}/reg", GLOB_BRACE, NULL, &found);
	if (found.gl_pathc == 1)
		file = fopen(*found.gl_pathv, "re");
	is_one = file && fread(cells, 1, sizeof(cells), file) == 2 * sizeof(*cells);
	if (is_one) {
		*start = be64toh(cells[0]);
		*bytes = be64toh(cells[1]) / MIB * MIB;
	}
	if (file)
		fclose(file);
	globfree(&found);
	return is_one;
}

static char *old_recorder_fix(unsigned int mib)
{
	uint64_t start, bytes;

	if (!find_only_range(&start, &bytes))
		return xasprintf("add a no-map node nmiwatch@ADDRESS of %uM to the device tree's /reserved-memory, and boot with: nmiwatch.recorder=%uM@ADDRESS",
				 mib, mib);
	bytes -= mib * MIB;
	return xasprintf(BOOT_WITH "mem=%" PRIu64 "M nmiwatch.recorder=%uM@0x%" PRIx64,
			 bytes / MIB, mib, start + bytes);
}

static char *old_ramoops_fix(void)
{
	return xstrdup("add a node to the device tree's /reserved-memory with: compatible = \"ramoops\"; record-size = <0x8000>;");
}
#endif

char *recorder_fix(void)
{
	if (has_reserve_mem())
		return xasprintf(BOOT_WITH "reserve_mem=%uM:4096:nmiwatch", recorder_mib());
	return old_recorder_fix(recorder_mib());
}

char *ramoops_fix(void)
{
	if (has_reserve_mem())
		return xstrdup("load ramoops, and " BOOT_WITH "reserve_mem=1M:4096:oops ramoops.mem_name=oops ramoops.record_size=0x8000");
	return old_ramoops_fix();
}
