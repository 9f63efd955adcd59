// SPDX-License-Identifier: GPL-2.0
/*
 * Loads the least BPF scheduler, which has a name and leaves all else to sched_ext's defaults.
 * It stays until the kernel ejects it.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BTF_PATH "/sys/kernel/btf/vmlinux"

static const struct btf_header *kernel_btf;

static void read_btf(void)
{
	int fd = open(BTF_PATH, O_RDONLY);
	struct stat info;
	ssize_t len;
	char *data;

	if (fd < 0 || fstat(fd, &info))
		err(1, BTF_PATH);
	data = malloc(info.st_size);
	for (off_t done = 0; done < info.st_size; done += len) {
		len = read(fd, data + done, info.st_size - done);
		if (len <= 0)
			err(1, BTF_PATH);
	}
	kernel_btf = (const void *)data;
}

static const char *section(uint32_t offset)
{
	return (const char *)kernel_btf + kernel_btf->hdr_len + offset;
}

static int is_named(uint32_t name_off, const char *name)
{
	return !strcmp(section(kernel_btf->str_off) + name_off, name);
}

static size_t bytes_after(const struct btf_type *type)
{
	switch (BTF_INFO_KIND(type->info)) {
	case BTF_KIND_INT:
	case BTF_KIND_VAR:
	case BTF_KIND_DECL_TAG:
		return sizeof(uint32_t);
	case BTF_KIND_ARRAY:
		return sizeof(struct btf_array);
	case BTF_KIND_ENUM:
	case BTF_KIND_FUNC_PROTO:
		return BTF_INFO_VLEN(type->info) * 2 * sizeof(uint32_t);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
	case BTF_KIND_DATASEC:
	case BTF_KIND_ENUM64:
		return BTF_INFO_VLEN(type->info) * 3 * sizeof(uint32_t);
	}
	return 0;
}

static const struct btf_type *find_struct(const char *name, uint32_t *id)
{
	const char *at = section(kernel_btf->type_off), *end = at + kernel_btf->type_len;

	for (*id = 1; at < end; ++*id) {
		const struct btf_type *type = (const void *)at;

		if (BTF_INFO_KIND(type->info) == BTF_KIND_STRUCT && is_named(type->name_off, name))
			return type;
		at += sizeof(*type) + bytes_after(type);
	}
	errx(1, "the kernel has no struct %s", name);
}

static size_t offset_of(const struct btf_type *type, const char *name)
{
	const struct btf_member *members = (const void *)(type + 1);

	for (unsigned int i = 0; i < BTF_INFO_VLEN(type->info); i++) {
		if (is_named(members[i].name_off, name))
			return BTF_MEMBER_BIT_OFFSET(members[i].offset) / 8;
	}
	errx(1, "no member %s", name);
}

static int bpf(int command, union bpf_attr *attr, const char *what)
{
	int result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		err(1, "%s", what);
	memset(attr, 0, sizeof(*attr));
	return result;
}

int main(void)
{
	/* The map must come with some BTF of its own. */
	static const struct {
		struct btf_header header;
		struct btf_type pointer;
		char strings[4];
	} own = {
		.header = {
			.magic = BTF_MAGIC, .version = BTF_VERSION, .hdr_len = sizeof(own.header),
			.type_len = sizeof(own.pointer), .str_off = sizeof(own.pointer),
			.str_len = sizeof(own.strings),
		},
		.pointer.info = BTF_KIND_PTR << 24,
	};
	const struct btf_type *ops, *value;
	static union bpf_attr attr;
	uint32_t id, key = 0;
	char *data;

	read_btf();
	ops = find_struct("sched_ext_ops", &id);
	value = find_struct("bpf_struct_ops_sched_ext_ops", &id);
	data = calloc(1, value->size);
	memcpy(data + offset_of(value, "data") + offset_of(ops, "name"), "least", sizeof("least"));

	attr.btf = (uintptr_t)&own;
	attr.btf_size = sizeof(own);
	attr.btf_fd = bpf(BPF_BTF_LOAD, &attr, "loading BTF");
	attr.map_type = BPF_MAP_TYPE_STRUCT_OPS;
	attr.key_size = sizeof(key);
	attr.value_size = value->size;
	attr.max_entries = 1;
	attr.btf_vmlinux_value_type_id = id;
	attr.map_fd = bpf(BPF_MAP_CREATE, &attr, "making the map");
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)data;
	return bpf(BPF_MAP_UPDATE_ELEM, &attr, "loading the scheduler");
}
