// SPDX-License-Identifier: GPL-2.0
/* Reads build ids out of ELF notes. */
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "build_id.h"

struct build_id build_id_of(const void *bytes, size_t size)
{
	struct build_id id = {};

	if (size < 2 || size > sizeof(id.bytes))
		return id;
	id.size = size;
	memcpy(id.bytes, bytes, size);
	for (size_t i = 0; i < size; i++)
		sprintf(id.hex + 2 * i, "%02x", id.bytes[i]);
	return id;
}

static size_t padded(size_t size)
{
	return (size + 3) & ~3UL;
}

struct build_id build_id_in_notes(const char *path)
{
	FILE *file = fopen(path, "re");
	struct build_id id = {};
	Elf64_Nhdr note;
	char body[256];

	if (!file)
		return id;
	while (!id.size && fread(&note, sizeof(note), 1, file)) {
		size_t size = padded(note.n_namesz) + padded(note.n_descsz);

		if (size > sizeof(body) || fread(body, 1, size, file) != size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(body, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			id = build_id_of(body + sizeof(ELF_NOTE_GNU), note.n_descsz);
	}
	fclose(file);
	return id;
}
