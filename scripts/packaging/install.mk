# make install, uninstall and deb. Paths are quoted, since they may hold spaces.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/libpmcinject

# Calls $(1) with the mode, the source and the installed name of each file.
define each_installed_file
$(call $(1),755,$(COMMAND),$(BINDIR)/pmcinject)
$(call $(1),644,$(LIBRARY),$(LIBDIR)/libpmcinject.so)
$(call $(1),644,preload/include/pmcinject.h,$(INCLUDEDIR)/pmcinject.h)
$(call $(1),644,scripts/packaging/pmcinject.pc,$(LIBDIR)/pkgconfig/pmcinject.pc)
$(call $(1),644,scripts/packaging/completion.bash,$(DATADIR)/bash-completion/completions/pmcinject)
$(call $(1),644,docs/man/pmcinject.1,$(DATADIR)/man/man1/pmcinject.1)
$(call $(1),644,docs/man/pmcinject.3,$(DATADIR)/man/man3/pmcinject.3)
$(call $(1),644,docs/man/libpmcinject.7,$(DATADIR)/man/man7/libpmcinject.7)
$(foreach page,$(wildcard *.md docs/*.md) config/example.ini,$(call $(1),644,$(page),$(DOCDIR)/$(page))
)
endef
install_file = install -D -m $(1) $(2) "$(DESTDIR)$(3)"
remove_file = $(RM) "$(DESTDIR)$(3)"

# A bare LD_PRELOAD=libpmcinject.so goes through the dynamic linker's cache.
LDCONFIG ?= $(if $(DESTDIR),,$(if $(filter 0,$(shell id -u)),/sbin/ldconfig))

.PHONY: install uninstall deb

install: all
	$(call each_installed_file,install_file)
	sed -i -e 's|@VERSION@|$(VERSION)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@LIBDIR@|$(LIBDIR)|' "$(DESTDIR)$(LIBDIR)/pkgconfig/pmcinject.pc"
	$(LDCONFIG)
	@[ -n "$(DESTDIR)" ] || /sbin/ldconfig -p | grep -qF "=> $(LIBDIR)/libpmcinject.so" || \
		echo "The dynamic linker does not search $(LIBDIR): give LD_PRELOAD the full path, or use pmcinject run."

uninstall:
	$(call each_installed_file,remove_file)
	$(LDCONFIG)

deb:
	scripts/install-packages build deb
	$(MAKE) -j$(JOBS) all
	scripts/packaging/build-deb $(BUILD) $(VERSION)
