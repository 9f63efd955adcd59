# SPDX-License-Identifier: GPL-2.0
# Programs to be profiled: one source, built in each of the ways that naming must cope with.

BUSY := busy busy_frameless busy_other busy_no_id busy_other_no_id

BUSY_CFLAGS := -O2 -g -Wall -Wextra $(USERCFLAGS) -D_GNU_SOURCE -fno-omit-frame-pointer \
	-fno-optimize-sibling-calls -fno-ipa-icf -Wl,--build-id

$(OUTPUT)/busy_frameless: BUSY_CFLAGS += -fomit-frame-pointer -DFRAMELESS
$(OUTPUT)/busy_other $(OUTPUT)/busy_other_no_id: BUSY_CFLAGS += -Dleaf=twig
$(OUTPUT)/busy_no_id $(OUTPUT)/busy_other_no_id: BUSY_CFLAGS += -Wl,--build-id=none

$(addprefix $(OUTPUT)/,$(BUSY)): $(addprefix programs/,busy.c generated.c busy.h)
	$(CC) $(BUSY_CFLAGS) -fPIE -pie -pthread -o $@ $(filter %.c,$^)

$(OUTPUT)/busy_stripped: $(OUTPUT)/busy
	$(CROSS_COMPILE)strip -o $@ $<

$(OUTPUT)/busy.debug: $(OUTPUT)/busy
	$(CROSS_COMPILE)objcopy --only-keep-debug $< $@

$(OUTPUT)/busy_kernel.debug: programs/busy_kernel.c
	$(CC) $(BUSY_CFLAGS) -static -nostdlib -Wl,-e,_stext -o $@ $<
	$(CROSS_COMPILE)objcopy --only-keep-debug $@

$(OUTPUT)/libbusy.so: programs/library.c programs/busy.h
	$(CC) $(BUSY_CFLAGS) -fPIC -shared -s -o $@ $<

$(OUTPUT)/busy_32: programs/narrow.c
	$(CC) $(BUSY_CFLAGS) -m32 -static -nostdlib -fno-pie -no-pie -Wl,-e,start -o $@ $<

$(OUTPUT)/counted: programs/counted.c programs/busy.h
	$(CC) $(BUSY_CFLAGS) -o $@ $<

$(OUTPUT)/poller: programs/poller.c
	$(CC) $(BUSY_CFLAGS) -o $@ $<

$(OUTPUT)/frames $(OUTPUT)/frames_fp: BUSY_CFLAGS += -g0
$(OUTPUT)/frames: BUSY_CFLAGS += -fomit-frame-pointer

$(OUTPUT)/frames $(OUTPUT)/frames_fp: programs/frames.c programs/busy.h
	$(CC) $(BUSY_CFLAGS) -pthread -o $@ $<
