# SPDX-License-Identifier: GPL-2.0
# Packages, installing and uninstalling. With DESTDIR, nothing outside it is touched.

VERSION := $(shell sed -n 's/.*VERSION "\(.*\)"/\1/p' include/version.h)

PREFIX ?= /usr/local
UNITDIR ?= $(PREFIX)/lib/systemd/system
DEBDIR ?= .
RST2MAN ?= rst2man

bindir = $(DESTDIR)$(PREFIX)/bin
sharedir = $(DESTDIR)$(PREFIX)/share
completion = $(sharedir)/bash-completion/completions/nmiwatch
# depmod, DKMS and initramfs-tools look in these places whatever the prefix.
modules = $(DESTDIR)/lib/modules
dkms_source = $(DESTDIR)/usr/src/nmiwatch-$(VERSION)
hook = $(DESTDIR)/usr/share/initramfs-tools/hooks/nmiwatch
init_top = $(DESTDIR)/usr/share/initramfs-tools/scripts/init-top/nmiwatch
# Left behind, it would go on saying that the machine is watched.
metrics = $(DESTDIR)/var/lib/prometheus/node-exporter/nmiwatch.prom

units := $(notdir $(wildcard deploy/systemd/*))
pages := $(notdir $(basename $(wildcard Documentation/man/*.rst)))
module_sources = $(shell deploy/module-sources)
systemd_runs = [ -z '$(DESTDIR)' ] && [ -d /run/systemd/system ]

# In a copy, because dpkg-buildpackage cleans its tree and writes to the directory above.
deb:
	mkdir -p '$(DEBDIR)'
	set -e; copy=$$(mktemp -d); trap 'rm -rf "$$copy"' EXIT; mkdir "$$copy/nmiwatch"; \
	cp -R --parents Makefile README.md Documentation debian deploy tools $(module_sources) \
		"$$copy/nmiwatch"; \
	(cd "$$copy/nmiwatch" && env -u MAKEFLAGS -u DESTDIR dpkg-buildpackage --build=binary --no-sign); \
	cp "$$copy"/*.deb '$(DEBDIR)'

install: install-command $(if $(wildcard nmiwatch.ko),install-module)
	@if $(systemd_runs); then systemctl daemon-reload; fi
	@$(if $(wildcard nmiwatch.ko),,echo 'The module is not built: "make dkms-install" adds it.')
	@echo 'To watch in shadow mode, now and at every boot: systemctl enable --now nmiwatch'

install-command: tools install-man
	install -D -m 755 tools/nmiwatch '$(bindir)/nmiwatch'
	install -D -m 644 deploy/completion.bash '$(completion)'
	install -D -m 644 -t '$(sharedir)/doc/nmiwatch' Documentation/*.rst Documentation/*.svg
	install -D -m 644 -t '$(sharedir)/doc/nmiwatch/examples' Documentation/examples/*
	install -D -m 644 -t '$(sharedir)/nmiwatch/monitoring' deploy/monitoring/*
	install -D -m 644 -t '$(DESTDIR)$(UNITDIR)' $(units:%=deploy/systemd/%)
	cd '$(DESTDIR)$(UNITDIR)' && sed -i 's|/usr/bin/nmiwatch|$(PREFIX)/bin/nmiwatch|g' $(units)

install-man:
ifeq ($(shell command -v $(RST2MAN)),)
	@echo 'Leaving out the man pages: there is no $(RST2MAN), which comes with docutils.' >&2
else
	umask 022 && mkdir -p '$(sharedir)/man/man8' && for page in $(pages); do \
		$(RST2MAN) --halt=warning Documentation/man/$$page.rst \
			'$(sharedir)/man/man8/'$$page.8 || exit; \
	done
endif

# What comes with the module, however that is built.
install-boot:
	install -D -m 755 deploy/initramfs/hook '$(hook)'
	install -D -m 755 deploy/initramfs/init-top '$(init_top)'

install-module: install-boot
	set -e; release=$$(PATH=$$PATH:/sbin modinfo -F vermagic nmiwatch.ko); release=$${release%% *}; \
	install -D -m 644 nmiwatch.ko '$(modules)'/$$release/extra/nmiwatch.ko; \
	[ -n '$(DESTDIR)' ] || depmod $$release

install-source: install-boot
	rm -rf '$(dkms_source)'
	@for file in $(module_sources); do install -D -m 644 $$file '$(dkms_source)'/$$file || exit; done
	install -m 644 deploy/dkms.conf '$(dkms_source)'
	sed -i 's/@VERSION@/$(VERSION)/' '$(dkms_source)/dkms.conf'

dkms-install:
ifeq ($(DESTDIR),)
	@command -v dkms >/dev/null || { echo 'This needs root, and the dkms package.' >&2; exit 1; }
	$(MAKE) remove-dkms install-source
	dkms install nmiwatch/$(VERSION)
else
	$(MAKE) install-source
endif

# Of every version, or an older one would be built for the next kernel.
remove-dkms:
	for source in '$(DESTDIR)'/usr/src/nmiwatch-[0-9]*; do \
		[ -e "$$source/dkms.conf" ] || continue; \
		version=$${source##*/nmiwatch-}; \
		if [ -z '$(DESTDIR)' ] && [ -d "/var/lib/dkms/nmiwatch/$$version" ]; then \
			dkms remove "nmiwatch/$$version" --all || exit; \
		fi; \
		rm -rf "$$source"; \
	done

# Stopping the units first gives the kernel its settings back.
stop:
	if $(systemd_runs); then for unit in $(units); do \
		[ ! -e '$(UNITDIR)'/$$unit ] || systemctl disable --now $$unit || exit; \
	done; fi
	if [ -z '$(DESTDIR)' ] && [ -e /sys/module/nmiwatch/initstate ]; then \
		[ ! -x '$(bindir)/nmiwatch' ] || '$(bindir)/nmiwatch' release; \
		[ ! -e /sys/module/nmiwatch ] || rmmod nmiwatch; \
	fi

uninstall: stop
	$(MAKE) remove-dkms
	for file in '$(modules)'/*/extra/nmiwatch.ko; do \
		[ -e "$$file" ] || continue; \
		rm "$$file" || exit; \
		[ -n '$(DESTDIR)' ] || depmod "$$(basename "$${file%/extra/*}")"; \
	done
	rm -f '$(bindir)/nmiwatch' '$(completion)' $(pages:%='$(sharedir)/man/man8/%.8') \
		$(units:%='$(DESTDIR)$(UNITDIR)/%')
	rm -rf '$(sharedir)/doc/nmiwatch' '$(sharedir)/nmiwatch' '$(DESTDIR)/run/nmiwatch' '$(metrics)'
	if $(systemd_runs); then systemctl daemon-reload; fi
	if [ -e '$(hook)' ]; then \
		rm -f '$(hook)' '$(init_top)' || exit; \
		if [ -z '$(DESTDIR)' ] && command -v update-initramfs >/dev/null; then \
			update-initramfs -u -k all; \
		fi; \
	fi

version:
	@echo $(VERSION)

.PHONY: deb install install-command install-man install-boot install-module install-source \
	dkms-install remove-dkms stop uninstall version
