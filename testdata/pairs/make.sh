#!/bin/bash
# Builds and records the pairs, and replaces recorded.tar.xz. It needs root, two cores, and hotasm on PATH.
# In a namespace of its own, everything is in /opt/pairs on a machine named demo.
set -euo pipefail
if [ "${1:-}" != inside ]; then
	exec unshare --mount --uts bash "$0" inside
fi
here=$(dirname "$(realpath "$0")")
hotasm=$(command -v hotasm)
hostname demo
mount -t tmpfs none /opt
cp -r "$here" /opt/pairs
cp "$hotasm" /opt/hotasm
mkdir /opt/rust
cp "$(rustc --print target-libdir)"/libstd-*.so /opt/rust
export LD_LIBRARY_PATH=/opt/rust
cd /opt/pairs

for set in first second; do
	for compiler in gcc clang-19 g++ clang++-19 rustc go; do
		mkdir "$set/$compiler"
		pushd "$set/$compiler" >/dev/null
		case $compiler in
		gcc | clang-19) source=../c.c ;;&
		*++*) source=../cxx.cc ;;&
		rustc) source=../rust.rs && rustc --edition 2021 -O -g -C prefer-dynamic $source -o prog ;;
		go) source=../go.go && cp $source ../../pairs.go . && go build -trimpath -ldflags=-compressdwarf=false -o prog go.go pairs.go ;;
		*) $compiler -O2 -g $source -o prog -lm -pthread ;;
		esac
		cases=$(grep -oP '// \K\w+(?=: [a-z-]+$)' $source | uniq | sed 's/.*/&-slow &-twin/' | xargs)
		for name in $cases; do ln -s prog "$name"; done
		# Threads that share a cache line must run at the same time, which real-time priority sees to.
		shared=$(grep -oP '// \K\w+(?=: false-sharing$)' $source || echo none)
		run="case \$name in $shared-*) chrt 1 ./\$name ;; *) ./\$name ;; esac"
		/opt/hotasm record -q -N -g -e cpu-clock -F 1000 -- sh -c "for name in $cases; do $run; done"
		popd >/dev/null
	done
done

# Of the kernel's names, only those that the rules go by.
awk '$3 ~ /^(_text|_stext|_etext|asm_exc_page_fault|entry_SYSCALL_64.*|do_syscall_64|__x64_sys_(write|getppid|munmap))$/ { print; named = $1; next }
	named && $1 != named { print $1, "t other"; named = "" }' /proc/kallsyms >kallsyms
tar --owner=0 --group=0 --numeric-owner -c kallsyms ./*/*/prog ./*/*/perf.data | xz -6 >"$here/recorded.tar.xz"
