// SPDX-License-Identifier: GPL-2.0
/* Checks the sizes that an ELF file claims before libelf allocates for them. */
#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "budget.h"
#include "elf_file.h"

/* A sparse file can claim any size for free, so sizes are judged before anything is read. */
#define MAX_NOTE_BYTES		(1024UL * 1024)
#define MAX_SECTION_NAME_BYTES	(4096UL * 1024)
#define MAX_LINK_BYTES		8192
#define BYTES_PER_HEADER	512

/* More than 16 bits of sections or segments take an escape, which no program needs. */
static bool has_plain_counts(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header))
		return false;
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS32)
		return (header.narrow.e_shnum || !header.narrow.e_shoff) &&
		       header.narrow.e_phnum != PN_XNUM;
	return (header.wide.e_shnum || !header.wide.e_shoff) && header.wide.e_phnum != PN_XNUM;
}

static bool is_small(Elf *elf, size_t section, size_t limit)
{
	GElf_Shdr header;

	return gelf_getshdr(elf_getscn(elf, section), &header) && header.sh_size <= limit &&
	       !(header.sh_flags & SHF_COMPRESSED);
}

static void add_size(size_t *sum, uint64_t bytes)
{
	*sum += bytes > BUDGET_BYTES ? BUDGET_BYTES + 1 : bytes;
}

static void note_section(struct elf_file *file, Elf_Scn *section, const char *name)
{
	if (!strcmp(name, ".eh_frame"))
		file->eh_frame = file->eh_frame ?: section;
	else if (!strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info"))
		file->has_dwarf = true;
	else if (!strcmp(name, ".gnu_debugaltlink") &&
		 is_small(file->elf, elf_ndxscn(section), MAX_LINK_BYTES))
		file->shared_link = section;
}

/* Adds up what libelf and libdw may be asked to read. Returns false if it makes no sense. */
static bool measure(struct elf_file *file, size_t *bytes)
{
	size_t names, segments, notes = 0;
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;

	if (elf_getphdrnum(file->elf, &segments) || elf_getshdrstrndx(file->elf, &names) ||
	    (names && !is_small(file->elf, names, MAX_SECTION_NAME_BYTES)))
		return false;
	for (size_t i = 0; i < segments; i++) {
		if (gelf_getphdr(file->elf, (int)i, &segment) && segment.p_type == PT_NOTE)
			add_size(&notes, segment.p_filesz);
	}
	*bytes = (segments + 1) * BYTES_PER_HEADER;
	while ((section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = names ? elf_strptr(file->elf, names, header.sh_name) : NULL;

		*bytes += BYTES_PER_HEADER;
		if (name && header.sh_type != SHT_NOBITS)
			note_section(file, section, name);
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
			/* As much again goes to the sorted copy. */
			add_size(bytes, header.sh_size);
			add_size(bytes, header.sh_size);
		} else if (header.sh_type == SHT_STRTAB ||
			   (name && !strncmp(name, ".eh_frame", strlen(".eh_frame")))) {
			add_size(bytes, header.sh_size);
		}
		if (header.sh_type == SHT_NOTE)
			add_size(&notes, header.sh_size);
	}
	*bytes += notes;
	return notes <= MAX_NOTE_BYTES;
}

static bool adopt(struct elf_file *file, Elf *elf)
{
	const void *id;
	ssize_t size;
	size_t bytes;

	*file = (struct elf_file) { .elf = elf };
	if (elf_kind(elf) != ELF_K_ELF || !measure(file, &bytes) || !budget_take(bytes)) {
		elf_file_close(file);
		return false;
	}
	file->bytes = bytes;
	size = dwelf_elf_gnu_build_id(elf, &id);
	if (size > 0)
		file->build_id = build_id_of(id, size);
	return true;
}

bool elf_file_open(struct elf_file *file, int fd)
{
	elf_version(EV_CURRENT);
	/* It is read, not mapped: a mapped file that shrinks raises SIGBUS. */
	return adopt(file, has_plain_counts(fd) ? elf_begin(fd, ELF_C_READ, NULL) : NULL);
}

/* Every 64-bit process has the same one as we do. Its section headers come last. */
bool elf_file_open_vdso(struct elf_file *file)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	Elf64_Ehdr *header = (Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	static uint64_t copy[8192];
	size_t size = header ? header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) : 0;

	elf_version(EV_CURRENT);
	if (!size || size > sizeof(copy))
		return adopt(file, NULL);
	return adopt(file, elf_memory(memcpy(copy, header, size), size));
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	budget_return(file->bytes);
	*file = (struct elf_file) {};
}
