// SPDX-License-Identifier: GPL-2.0
/* What reads the files of profiled processes, given bad ones. The sanitizers are the judges too. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "symbols/budget.h"
#include "symbols/demangle.h"
#include "symbols/files.h"
#include "symbols/process.h"

static uint64_t offset_of_code(void (*code)(void))
{
	struct processes all = {};
	const struct mapping *mapping =
		process_mapping(process_get(&all, getpid()), (uintptr_t)code, true);
	uint64_t offset = (uintptr_t)code - mapping->region.start + mapping->region.offset;

	processes_free(&all);
	return offset;
}

static void landmark(void)
{
}

/* A copy of this program, mapped at @header. */
static int copy_self(Elf64_Ehdr **header)
{
	int self = open("/proc/self/exe", O_RDONLY), copy = memfd_create("copy", 0);
	off_t size = lseek(self, 0, SEEK_END);

	if (ftruncate(copy, size))
		abort();
	*header = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, copy, 0);
	if (pread(self, *header, size, 0) != size)
		abort();
	close(self);
	return copy;
}

static Elf64_Shdr *section_named(Elf64_Ehdr *header, const char *name)
{
	Elf64_Shdr *sections = (void *)header + header->e_shoff, *section = sections;

	while (strcmp((char *)header + sections[header->e_shstrndx].sh_offset + section->sh_name,
		      name))
		section++;
	return section;
}

static struct symtab *load(int fd)
{
	struct elf_file file;

	return elf_file_open(&file, fd) ? symtab_load(&file, &(struct elf_file) {}) : NULL;
}

TEST(a_damaged_program_is_refused_or_read_without_harm)
{
	uint64_t offset = offset_of_code(landmark);
	Elf64_Ehdr *header;
	int fd = copy_self(&header), named = 0, refused = 0;
	const struct { size_t offset, size; } parts[] = {
		{ 0, sizeof(*header) + header->e_phnum * sizeof(Elf64_Phdr) },
		{ header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr) },
		{ section_named(header, ".symtab")->sh_offset, 4096 },
		{ section_named(header, ".eh_frame")->sh_offset, 1024 },
		{ section_named(header, ".eh_frame_hdr")->sh_offset, 256 },
	};

	for (int round = 0; round < 1000; round++) {
		uint8_t *part = (uint8_t *)header + parts[round % ARRAY_SIZE(parts)].offset;
		size_t size = parts[round % ARRAY_SIZE(parts)].size;
		struct symtab *symtab;
		uint8_t saved[size];

		memcpy(saved, part, size);
		for (int i = 0; i < 16; i++)
			part[random() % size] = random();
		symtab = load(fd);
		for (uint64_t at = offset - 4096; symtab && at <= offset + 4096; at += 128) {
			named += !strcmp(symtab_name(symtab, at) ?: "", "landmark");
			free(symtab_rule(symtab, at));
			symtab_function_start(symtab, at);
		}
		refused += !symtab;
		symtab_free(symtab);
		memcpy(part, saved, size);
	}
	EXPECT_GT(named, 100);
	EXPECT_GT(refused, 10);
	EXPECT_TRUE(budget_take(BUDGET_BYTES));
}

TEST(a_sparse_file_cannot_claim_the_memory)
{
	static const char *const names[] = {
		".symtab", ".strtab", ".shstrtab", ".eh_frame", ".note.gnu.build-id"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		Elf64_Ehdr *header;
		int fd = copy_self(&header);

		section_named(header, names[i])->sh_size = 24ULL << 30;
		ASSERT_EQ(ftruncate(fd, 32ULL << 30), 0);
		EXPECT_EQ(load(fd), NULL);
	}
}

TEST(a_file_that_shrinks_after_loading_keeps_its_names)
{
	Elf64_Ehdr *header;
	int fd = copy_self(&header);
	struct symtab *symtab = load(fd);
	struct rule *rule;

	ASSERT_EQ(ftruncate(fd, 0), 0);
	EXPECT_STREQ(symtab_name(symtab, offset_of_code(landmark)), "landmark");
	rule = symtab_rule(symtab, offset_of_code(landmark));
	EXPECT_EQ(rule->framing, FRAMING_LINK);
	free(rule);
	symtab_free(symtab);
}

/* Some of these have a personality routine, which comes before the encoding of their address. */
TEST(eh_frame_tells_where_a_function_begins)
{
	static const char *const names[] = { "puts", "fgets", "qsort_r", "getenv" };
	void *library = dlopen("libc.so.6", RTLD_NOW);
	struct link_map *map;
	struct symtab *symtab;

	ASSERT_EQ(dlinfo(library, RTLD_DI_LINKMAP, &map), 0);
	symtab = load(open(map->l_name, O_RDONLY));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		uint64_t start = offset_of_code(dlsym(library, names[i]));

		EXPECT_EQ(symtab_function_start(symtab, start), start);
		EXPECT_EQ(symtab_function_start(symtab, start + 100), start);
		EXPECT_LT(symtab_function_start(symtab, start - 1), start);
	}
	symtab_free(symtab);
}

TEST(only_a_regular_file_with_content_is_opened)
{
	char path[32];
	int ends[2];

	ASSERT_EQ(pipe(ends), 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", ends[0]);
	EXPECT_EQ(file_open(open(path, O_PATH)), -1);
	EXPECT_EQ(file_open(file_locate(getpid(), "/dev/zero")), -1);
	EXPECT_EQ(file_open(file_locate(getpid(), "/proc/version")), -1);
	EXPECT_EQ(file_open(file_locate(getpid(), "/sys/devices/system/cpu/online")), -1);
	/* Such a link would lead out of a container. */
	EXPECT_EQ(file_locate(getpid(), "/proc/self/root/bin/sh"), -1);
	EXPECT_GE(file_open(file_locate(getpid(), "/../bin/sh")), 0);
}

static const char *demangled(const char *symbol)
{
	static char name[MAX_NAME_BYTES];

	demangle(symbol, name);
	return name;
}

TEST(names_lose_their_mangling_and_versions)
{
	EXPECT_STREQ(demangled("_ZNSt6vectorIiSaIiEE5clearEv.cold"),
		     "std::vector<int, std::allocator<int> >::clear");
	EXPECT_STREQ(demangled("memcpy@@GLIBC_2.14"), "memcpy");
	EXPECT_STREQ(demangled("_Z9"), "_Z9");
	EXPECT_STREQ(demangled("_RNvC04poll"), "::poll");
}

TEST(a_symbol_that_would_take_years_is_left_as_it_is)
{
	/* It binds 62^10 lifetimes, in a part that is not printed. */
	const char *symbol = "_RNvMINvC1a1bFGzzzzzzzzzz_EuEu1c";

	EXPECT_STREQ(demangled("_RNvCs1234_4acme4poll"), "acme::poll");
	EXPECT_STREQ(demangled(symbol), symbol);
	EXPECT_STREQ(demangled("_RNvCs1234_4acme4poll"), "_RNvCs1234_4acme4poll");
}

TEST(a_symbol_that_stands_for_gigabytes_is_cut)
{
	char symbol[512] = "_Z1fI1pIiiE", *end = strchr(symbol, '\0');

	/* Each argument is a pair of the one before. */
	for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
		end += sprintf(end, "S0_IS%c_S%c_E", *digit, *digit);
	sprintf(end, "Evv");
	EXPECT_EQ(strlen(demangled(symbol)), MAX_NAME_BYTES - 1);
}

TEST(a_new_mapping_leaves_the_ends_of_an_old_one)
{
	struct processes all = {};
	struct process *process = process_get(&all, INT32_MAX);
	struct map_info old = { .start = 0x1000, .end = 0x9000, .path = "/old", .inode = 1 };
	struct map_info new = { .start = 0x3000, .end = 0x5000, .path = "/new", .inode = 2 };

	process_map(process, &old);
	process_map(process, &new);
	process_fork(&all, INT32_MAX, INT32_MAX - 1);
	process_exec(process);
	EXPECT_EQ(process_mapping(process, 0x1000, false), NULL);
	process = process_get(&all, INT32_MAX - 1);
	EXPECT_STREQ(process_mapping(process, 0x2fff, false)->region.name, "/old");
	EXPECT_STREQ(process_mapping(process, 0x3000, false)->region.name, "/new");
	EXPECT_EQ(process_mapping(process, 0x5000, false)->region.offset, 0x4000);
	EXPECT_EQ(process_mapping(process, 0x9000, false), NULL);
	processes_free(&all);
}

FIXTURE(map) {
	char path[32];
	FILE *file;
	struct jit *jit;
};

FIXTURE_SETUP(map)
{
	snprintf(self->path, sizeof(self->path), "/tmp/perf-%d.map", getpid());
	self->file = fopen(self->path, "w");
	ASSERT_NE(self->file, NULL);
	setbuf(self->file, NULL);
	self->jit = jit_get(getpid());
}

FIXTURE_TEARDOWN(map)
{
	unlink(self->path);
}

TEST_F(map, is_read_in_any_spelling_and_the_latest_name_holds)
{
	fprintf(self->file, "\357\273\277100 10 first name \r\n\n0x200\t0X1F\told\nnonsense\r"
		"300 10 %0100000d\nffffffffffffffff 10 wraps\n210 4 new\n400 10 unfini", 0);
	jit_refresh(self->jit, false);
	EXPECT_STREQ(jit_name(self->jit, 0x10f), "first name");
	EXPECT_EQ(jit_name(self->jit, 0x110), NULL);
	EXPECT_EQ(jit_name(self->jit, 0x200), NULL);
	EXPECT_STREQ(jit_name(self->jit, 0x210), "new");
	EXPECT_LT(strlen(jit_name(self->jit, 0x300)), MAX_NAME_BYTES);
	EXPECT_EQ(jit_name(self->jit, 0x400), NULL);
	fputs("shed", self->file);
	jit_refresh(self->jit, true);
	EXPECT_STREQ(jit_name(self->jit, 0x400), "unfinished");
}

TEST_F(map, of_another_user_or_behind_a_link_is_ignored)
{
	char other[48];

	fputs("100 10 planted\n", self->file);
	if (!chown(self->path, 12345, 12345)) {
		jit_refresh(self->jit, true);
		EXPECT_EQ(jit_name(self->jit, 0x100), NULL);
		ASSERT_EQ(chown(self->path, getuid(), getgid()), 0);
	}
	snprintf(other, sizeof(other), "%s.real", self->path);
	ASSERT_EQ(rename(self->path, other) || symlink(other, self->path), 0);
	jit_refresh(self->jit, true);
	EXPECT_EQ(jit_name(self->jit, 0x100), NULL);
	ASSERT_EQ(rename(other, self->path), 0);
	jit_refresh(self->jit, true);
	EXPECT_STREQ(jit_name(self->jit, 0x100), "planted");
}

TEST_HARNESS_MAIN
