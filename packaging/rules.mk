# make install|uninstall [PREFIX=DIR] [LIBDIR=DIR] [DESTDIR=DIR]; make deb; make dist

.PHONY: install uninstall deb dist

PREFIX = /usr/local
LIBDIR = $(PREFIX)/lib

# Through the environment, so that a path needs no quoting.
install uninstall deb: export VERSION := $(VERSION)
install uninstall deb: export SOVERSION := $(SOVERSION)
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)

install: product
	@BUILD='$(BUILD)' packaging/install.sh install

uninstall:
	@packaging/install.sh uninstall

deb: product
	@CC='$(CC)' BUILD='$(BUILD)' packaging/deb.sh

dist:
	@mkdir -p $(BUILD)
	git --git-dir=.git archive --prefix=gcc-stencil-$(VERSION)/ \
		-o $(BUILD)/gcc-stencil-$(VERSION).tar.gz HEAD
