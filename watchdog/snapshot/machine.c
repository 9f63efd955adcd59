// SPDX-License-Identifier: GPL-2.0
/* What the kernel's own report says of the machine. */
#include <linux/dmi.h>
#include <linux/of.h>
#include <linux/string.h>

#include "arch/dump.h"
#include "compat/taint.h"
#include "machine.h"

static char hardware[sizeof_field(struct nw_machine, hardware)];

static const char *dmi(enum dmi_field field)
{
	return dmi_get_system_info(field) ?: "";
}

void nw_machine_setup(void)
{
	struct device_node *root = of_find_node_by_path("/");
	const char *name;

	if (*dmi(DMI_SYS_VENDOR) || *dmi(DMI_PRODUCT_NAME))
		scnprintf(hardware, sizeof(hardware), "%s %s%s%s, BIOS %s %s", dmi(DMI_SYS_VENDOR),
			  dmi(DMI_PRODUCT_NAME), *dmi(DMI_BOARD_NAME) ? "/" : "",
			  dmi(DMI_BOARD_NAME), dmi(DMI_BIOS_VERSION), dmi(DMI_BIOS_DATE));
	else if (root && (!of_property_read_string(root, "model", &name) ||
			  !of_property_read_string(root, "compatible", &name)))
		scnprintf(hardware, sizeof(hardware), "%s (DT)", name);
	of_node_put(root);
	strreplace(hardware, '\n', ' ');
	nw_taint_setup();
}

void nw_describe_machine(struct nw_machine *machine, const struct pt_regs *regs)
{
	nw_format_taint(machine->taint, sizeof(machine->taint));
	memcpy(machine->hardware, hardware, sizeof(hardware));
	*machine->modules = '\0';
	nw_format_modules(machine->modules, sizeof(machine->modules));
	*machine->code = '\0';
	if (regs)
		nw_format_code(regs, machine->code, sizeof(machine->code));
	machine->repeats = 0;
}
