// SPDX-License-Identifier: GPL-2.0
/* Checks each thing that can keep the module out, and words the first that applies. */
#include <glob.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "advice.h"
#include "kmod.h"
#include "lib/alloc.h"
#include "lib/cmdline.h"
#include "lib/line.h"

#define SECURE_BOOT	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define SEE_SIGNING	"See \"Secure Boot\" in the manual's deploying.rst."

/* A file that cannot be read gives no advice, so none of these ends the program. */
static bool file_says(const char *directory, const char *name, const char *text)
{
	char *line = line_try_read(directory, name);
	bool same = line && !strcmp(line, text);

	free(line);
	return same;
}

static bool is_locked_down(void)
{
	char *modes = line_try_read("/sys/kernel/security", "lockdown");
	bool locked = modes && *modes && !strstr(modes, "[none]");

	free(modes);
	return locked;
}

static bool has_secure_boot(void)
{
	FILE *file = fopen(SECURE_BOOT, "re");
	/* Four bytes of attributes come before the value. */
	unsigned char variable[5];
	bool on = file && fread(variable, sizeof(variable), 1, file) && variable[4] == 1;

	if (file)
		fclose(file);
	return on;
}

static const char *kernel_rules(void)
{
	char *line = line_try_read("/proc", "cmdline"), *rest = line, *name, *value;
	bool kdump = !access("/proc/vmcore", F_OK), blacklisted = false;

	while (rest && next_parameter(&rest, &name, &value)) {
		kdump |= !strcmp(name, "elfcorehdr");
		while (value && !strcmp(name, "module_blacklist"))
			blacklisted |= !strcmp(strsep(&value, ","), "nmiwatch");
	}
	free(line);
	if (blacklisted)
		return xstrdup("The kernel was booted with nmiwatch in module_blacklist=. Boot without that.");
	if (kdump)
		return xstrdup("This is a kdump kernel, which it stays out of so that nothing disturbs the dump.");
	if (!access("/proc/self", F_OK) && access("/proc/modules", F_OK))
		return "This kernel takes no modules. Build nmiwatch into it.";
	if (file_says("/proc/sys/kernel", "modules_disabled", "1"))
		return xstrdup("kernel.modules_disabled is 1, which lasts until a reboot. Load it before that is set.");
	return NULL;
}

static const char *not_built(void)
{
	struct utsname machine = {};
	char *path = module_file("nmiwatch");
	bool has_module = path && !access(path, F_OK), has_source, has_headers;
	glob_t found;

	free(path);
	if (has_module)
		return NULL;
	has_source = !glob("/usr/src/nmiwatch-*/dkms.conf", 0, NULL, &found);
	globfree(&found);
	uname(&machine);
	if (!has_source)
		return xasprintf("It is not installed for kernel %s. Install nmiwatch-dkms, or run \"make dkms-install\" in its source.",
				 machine.release);

	path = xasprintf("/lib/modules/%s/build/Makefile", machine.release);
	has_headers = !access(path, F_OK);
	free(path);
	return xasprintf("DKMS has not built it for kernel %s%s: dkms autoinstall", machine.release,
			 has_headers ? ". To build it, or see why that fails" :
			 ", whose headers are missing. Install them, and then");
}

static const char *who_wants_signatures(void)
{
	if (is_locked_down())
		return has_secure_boot() ? "Secure Boot is on" : "The kernel is locked down";
	if (file_says("/sys/module/module/parameters", "sig_enforce", "Y"))
		return "module.sig_enforce is on";
	return NULL;
}

/* Only an attempt tells whether the kernel trusts a key. */
static const char *signature(bool refused)
{
	const char *rule = who_wants_signatures();

	if (!rule)
		return NULL;
	if (!module_is_signed("nmiwatch"))
		return xasprintf("%s, and the module is not signed. " SEE_SIGNING, rule);
	return xasprintf("%s%s, so the key that signed it must be enrolled; for DKMS's: mokutil --import /var/lib/dkms/mok.pub. "
			 SEE_SIGNING, refused ? "" : "Load it with: modprobe nmiwatch. ", rule);
}

static const char *modprobe_rules(void)
{
	if (module_has_install_command("nmiwatch"))
		return xstrdup("An \"install nmiwatch\" line in modprobe.d runs another command in its place. Remove the line.");
	if (module_is_blacklisted("nmiwatch"))
		return xstrdup("It is blacklisted, in modprobe.d or by modprobe.blacklist= at boot. Remove that, or load it with: modprobe nmiwatch");
	return NULL;
}

bool lacks_capability(unsigned int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) &&
	       !(sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}

static const char *privilege(void)
{
	if (geteuid())
		return "Load it as root, with: modprobe nmiwatch";
	if (lacks_capability(CAP_SYS_MODULE))
		return xstrdup("Loading it takes CAP_SYS_MODULE, which this process lacks. From a container, load it on the host.");
	return NULL;
}

const char *load_advice(void)
{
	return kernel_rules() ?: not_built() ?: modprobe_rules() ?: signature(false) ?:
	       privilege() ?: "Load it with: modprobe nmiwatch";
}

const char *load_failure_advice(void)
{
	return kernel_rules() ?: not_built() ?: privilege() ?: signature(true) ?:
	       modprobe_rules() ?: "dmesg may say why.";
}
