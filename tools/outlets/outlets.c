// SPDX-License-Identifier: GPL-2.0
/* Looks at each outlet in /proc and /sys. */
#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/cmdline.h"
#include "lib/line.h"
#include "lib/text.h"
#include "memory.h"
#include "module/kmod.h"
#include "module/load.h"
#include "module/recorder.h"
#include "outlets.h"

/* A report has up to 8 KB, and the panic's lines follow it. */
#define PSTORE_BYTES	10240
#define RAMOOPS_DEFAULT	4096

/* That of a report. */
#define LEVEL_CRIT	2

#define START_WATCHDOG	"add to /etc/systemd/system.conf: RuntimeWatchdogSec=60"

#ifdef __x86_64__
#define SERIAL_PORT		"ttyS0"
#define USES_FIRMWARES_CONSOLE	false
#else
#define SERIAL_PORT		"ttyAMA0"
#define USES_FIRMWARES_CONSOLE	true
#endif

static void set(struct outlet *outlet, char *state, char *fix)
{
	outlet->ready = !fix;
	outlet->state = escape(state, "");
	outlet->fix = fix;
	free(state);
}

/* Not the screen, which is tty0 or such. */
static bool is_serial(const char *name)
{
	if (!strncmp(name, "tty", strlen("tty")))
		return isalpha((unsigned char)name[strlen("tty")]) && strcmp(name, "ttynull") != 0;
	return !strncmp(name, "hvc", strlen("hvc")) || !strncmp(name, "uart", strlen("uart"));
}

/* For the caller to free; or NULL. /proc/consoles would wait for a CPU that is stuck in one. */
static char *find_serial_console(void)
{
	char *line = line_try_read("/proc", "cmdline"), *rest = line, *name, *value, *found = NULL;
	bool is_chosen = false;

	while (rest && !found && next_parameter(&rest, &name, &value)) {
		if (strcmp(name, "console") != 0)
			continue;
		is_chosen = true;
		value[strcspn(value, ",")] = '\0';
		if (is_serial(value))
			found = xstrdup(value);
	}
	free(line);
	if (!is_chosen && USES_FIRMWARES_CONSOLE &&
	    (!access("/sys/firmware/devicetree/base/chosen/stdout-path", F_OK) ||
	     !access("/sys/firmware/acpi/tables/SPCR", F_OK)))
		found = xstrdup("the one that the firmware names");
	return found;
}

/* NULL if consoles get a report. */
static char *level_fix(void)
{
	if (line_number("/proc/sys/kernel", "printk", LEVEL_CRIT + 1) > LEVEL_CRIT ||
	    line_is("/sys/module/printk/parameters", "ignore_loglevel", "Y"))
		return NULL;
	return xstrdup("add to /etc/sysctl.d/nmiwatch.conf: kernel.printk = 4");
}

static void set_console(struct outlet *outlet, char *name)
{
	char *fix = level_fix();

	set(outlet, xasprintf("%s%s", name, fix ? ", but its log level hides a report" : ""), fix);
	free(name);
}

static void look_at_console(struct outlet *outlet)
{
	char *name = find_serial_console();

	if (name)
		set_console(outlet, name);
	else
		set(outlet, xstrdup("no serial one"),
		    xstrdup("boot with: console=tty0 console=" SERIAL_PORT ",115200"));
}

/* That of the default route. */
static char *network_interface(void)
{
	FILE *file = fopen("/proc/net/route", "re");
	char line[256], *name = NULL;

	while (file && !name && fgets(line, sizeof(line), file)) {
		char *rest = line, *first = strsep(&rest, "\t");

		if (rest && !strncmp(rest, "00000000\t", strlen("00000000\t")))
			name = escape(first, "");
	}
	if (file)
		fclose(file);
	return name ?: xstrdup("eth0");
}

/* It stays loaded even with nowhere to send to. configfs shows whether a target has come up. */
static bool has_target(void)
{
	char *options = module_options("netconsole");
	char *line = line_try_read("/proc", "cmdline");
	bool found = options || (line && strstr(line, "netconsole="));
	glob_t targets = {};

	glob("/sys/kernel/config/netconsole/*", 0, NULL, &targets);
	found &= !targets.gl_pathc;
	for (size_t i = 0; i < targets.gl_pathc; i++)
		found |= line_number(targets.gl_pathv[i], "enabled", 0) == 1;
	globfree(&targets);
	free(options);
	free(line);
	return found;
}

static void look_at_netconsole(struct outlet *outlet)
{
	bool loaded = !access("/sys/module/netconsole", F_OK);
	char *interface;

	if (loaded && has_target()) {
		set_console(outlet, xstrdup("loaded, and set up with a receiver"));
		return;
	}
	interface = network_interface();
	set(outlet, xstrdup(loaded ? "loaded, but it has no receiver" : "off"),
	    xasprintf("load netconsole, and add to /etc/modprobe.d/netconsole.conf: options netconsole netconsole=@/%s,6666@RECEIVER_IP/",
		      interface));
	free(interface);
}

/* Only root can read the module's parameter. Negative if it is not known. */
static long ramoops_record_bytes(void)
{
	char *options = module_options("ramoops"), *rest = options, *name, *value;
	long bytes = options ? RAMOOPS_DEFAULT : -1;

	while (rest && next_parameter(&rest, &name, &value)) {
		if (!strcmp(name, "record_size"))
			bytes = strtol(value, NULL, 0);
	}
	free(options);
	return line_number("/sys/module/ramoops/parameters", "record_size", bytes);
}

static const char *size_fix(bool is_ram)
{
	char *options = is_ram ? module_options("ramoops") : NULL;
	const char *fix = options ? "boot with: ramoops.record_size=0x8000" :
				    "give its node in the device tree: record-size = <0x8000>;";

	free(options);
	return is_ram ? fix : "boot with: pstore.kmsg_bytes=32768";
}

static bool has_kdump(void)
{
	return line_number("/sys/kernel", "kexec_crash_loaded", 0) == 1;
}

char *pstore_backend(void)
{
	char *name = line_try_read("/sys/module/pstore/parameters", "backend");

	if (name && *name && strcmp(name, "(null)") != 0)
		return name;
	free(name);
	return NULL;
}

/* ramoops keeps one record of a dump. The others keep as many as it takes. */
static void look_at_backend(struct outlet *outlet, const char *backend)
{
	bool is_ram = !strcmp(backend, "ramoops");
	long bytes = is_ram ? ramoops_record_bytes() :
			      line_number("/sys/module/pstore/parameters", "kmsg_bytes", -1);

	if (has_kdump() &&
	    !line_is("/sys/module/kernel/parameters", "crash_kexec_post_notifiers", "Y"))
		set(outlet, xasprintf("%s, but a panic goes to kdump first", backend),
		    xstrdup("at some risk to the dump, boot with: crash_kexec_post_notifiers=1"));
	else if (bytes < 0)
		set(outlet, xasprintf("%s; the size of its records cannot be read", backend), NULL);
	else if (bytes >= PSTORE_BYTES)
		set(outlet, xasprintf("%s, %ld bytes at a panic", backend, bytes), NULL);
	else
		set(outlet, xasprintf("%s, but its %ld bytes cut a report short", backend, bytes),
		    xstrdup(size_fix(is_ram)));
}

static void look_at_pstore(struct outlet *outlet)
{
	char *backend = pstore_backend();

	if (backend)
		look_at_backend(outlet, backend);
	else if (access("/sys/module/pstore", F_OK))
		set(outlet, xstrdup("not in this kernel"),
		    xstrdup("build the kernel with: CONFIG_PSTORE=y CONFIG_PSTORE_RAM=y"));
	else if (!access("/sys/firmware/efi/efivars", F_OK))
		set(outlet, xstrdup("no backend"),
		    xstrdup("load efi_pstore, and boot with: efi_pstore.pstore_disable=0"));
	else
		set(outlet, xstrdup("no backend"), ramoops_fix());
	free(backend);
}

static void look_at_kdump(struct outlet *outlet)
{
	long bytes = line_number("/sys/kernel", "kexec_crash_size", -1);

	if (has_kdump())
		set(outlet, xstrdup("loaded"), NULL);
	else if (bytes > 0)
		set(outlet, xstrdup("it has memory, but is not loaded"),
		    xstrdup("run: systemctl enable --now kdump-tools (Red Hat, SUSE: kdump)"));
	else if (access("/sys/kernel/kexec_crash_loaded", F_OK))
		set(outlet, xstrdup("not in this kernel"),
		    xstrdup("build the kernel with: CONFIG_KEXEC=y CONFIG_CRASH_DUMP=y"));
	else
		set(outlet, xstrdup("off"),
		    xstrdup("install kdump-tools or kexec-tools, and boot with: crashkernel=256M"));
}

static void look_at_recorder(struct outlet *outlet)
{
	struct recorder_state state;

	recorder_state_read(&state);
	if (state.on)
		set(outlet, xasprintf("on, %llu KB", (unsigned long long)state.bytes / 1024), NULL);
	else if (state.refusal)
		set(outlet, xasprintf("its memory is refused: %s", state.refusal), recorder_fix());
	else if (!module_instance() && recorder_is_asked_for())
		set(outlet, xstrdup("it has memory, but the module is not loaded"),
		    xstrdup("run: systemctl enable --now nmiwatch"));
	else
		set(outlet, xstrdup("off"), recorder_fix());
	free(state.refusal);
}

/* softdog is a timer of the kernel's, and stops with it. */
static void look_at_watchdog(struct outlet *outlet)
{
	const char *device = NULL;
	glob_t found = {};
	char *name;

	glob("/sys/class/watchdog/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (!line_is(found.gl_pathv[i], "identity", "Software Watchdog") &&
		    (!device || line_is(found.gl_pathv[i], "state", "active")))
			device = found.gl_pathv[i];
	}
	name = device ? line_try_read(device, "identity") : NULL;
	if (!device)
		set(outlet, xstrdup("no hardware one"),
		    xstrdup("load its driver or give the VM one, and " START_WATCHDOG));
	else if (!name)
		set(outlet, xstrdup("this kernel does not say whether it runs"),
		    xstrdup(START_WATCHDOG));
	else if (line_is(device, "state", "active"))
		set(outlet, xasprintf("%s, resets after %ld s", name,
				      line_number(device, "timeout", 0)), NULL);
	else
		set(outlet, xasprintf("%s, not started", name), xstrdup(START_WATCHDOG));
	free(name);
	globfree(&found);
}

static void look_at_panic(struct outlet *outlet)
{
	long seconds = line_number("/proc/sys/kernel", "panic", 0);

	if (has_kdump())
		set(outlet, xstrdup("goes to kdump"), NULL);
	else if (seconds < 0)
		set(outlet, xstrdup("reboots at once"), NULL);
	else if (seconds)
		set(outlet, xasprintf("reboots after %ld s", seconds), NULL);
	else
		set(outlet, xstrdup("the machine stays down"),
		    xstrdup("add to /etc/sysctl.d/nmiwatch.conf: kernel.panic = 10"));
}

static const struct {
	const char *name;
	void (*look)(struct outlet *outlet);
} kinds[NR_OUTLETS] = {
	{ "console", look_at_console },
	{ "netconsole", look_at_netconsole },
	{ "pstore", look_at_pstore },
	{ "kdump", look_at_kdump },
	{ "recorder", look_at_recorder },
	{ "watchdog", look_at_watchdog },
	{ "panic", look_at_panic },
};

void outlets_read(struct outlet *outlets)
{
	for (size_t i = 0; i < NR_OUTLETS; i++) {
		outlets[i] = (struct outlet) { .name = kinds[i].name };
		kinds[i].look(&outlets[i]);
	}
}

void outlets_free(struct outlet *outlets)
{
	for (size_t i = 0; i < NR_OUTLETS; i++) {
		free(outlets[i].state);
		free(outlets[i].fix);
	}
}

void outlets_print(FILE *to, const struct outlet *outlets)
{
	for (const struct outlet *at = outlets; at < outlets + NR_OUTLETS; at++) {
		fprintf(to, "  %-10s  %-3s  %s\n", at->name, at->ready ? "yes" : "no", at->state);
		if (at->fix)
			fprintf(to, "%19s%s\n", "", at->fix);
	}
}
