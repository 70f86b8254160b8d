#!/bin/bash
# Remakes shop.tar.zst, with hotasm on the PATH. It records in namespaces of its own, so that the archive holds neither
# the name of this machine nor its paths.
set -euo pipefail
cd "$(dirname "$0")"
unshare --map-root-user --mount --uts sh -ec '
	hostname demo
	mount -t tmpfs none /opt
	mkdir /opt/shop
	cp shop.c "$(command -v hotasm)" /opt/shop
	cd /opt/shop
	gcc -O2 -g -static -nostdlib -o shop shop.c
	./hotasm record -g -N -F 1000 --all-user -- ./shop >&2
	./hotasm pack --with-source -o -
' >shop.new
mv shop.new shop.tar.zst
