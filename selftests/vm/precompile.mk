# SPDX-License-Identifier: GPL-2.0
# Stands in for the module's Kbuild in a test machine's build, to make that quicker.
#
# Every file starts with the headers that -include names, and parsing those is most of the work.
# precompiled.h adds nothing to them. It comes first, so gcc loads its .gch, which has them all.

include $(dir $(lastword $(MAKEFILE_LIST)))Kbuild.module

precompiled := $(obj)/precompiled.h
module_objects := $(addprefix $(obj)/,$(nmiwatch-y))

# The header refuses to be included twice.
$(precompiled):
	$(Q)echo '#undef __LINUX_COMPILER_VERSION_H' >$@

quiet_cmd_precompile = PCH     $@
      cmd_precompile = $(CC) $(c_flags) -x c-header -o $@ $<

# gcc passes over it unless the macros on the two command lines agree.
$(precompiled).gch: private part-of-module := y
$(precompiled).gch: private modname := nmiwatch
$(precompiled).gch $(module_objects): private basename_flags :=
$(precompiled).gch: $(precompiled) FORCE
	$(call if_changed_dep,precompile)
targets += precompiled.h.gch

$(module_objects): private NOSTDINC_FLAGS += -include $(precompiled)
$(module_objects): $(precompiled).gch
