#!/bin/sh
# Remakes the recordings of filter.bpf.c. Run it as root, with clang, libbpf's headers, bpftool, perf and Go.
#
#   before.data   the program was loaded before the recording began
#   during.data   it was loaded during the recording
#   NAME.txt      the samples of NAME.data, as perf script prints them
#   lines.txt     the source lines of each function, as bpftool lists them
#   kallsyms      the kernel's reference symbol, and the helper that the program calls
set -eu
here=$(cd "$(dirname "$0")" && pwd)
[ "${1-}" = private ] || exec unshare -m "$0" private
scratch=$(mktemp -d)
trap 'umount "$scratch/fs"; rm -r "$scratch"' EXIT
cd "$scratch"
mkdir fs
mount -t bpf bpf fs
cp "$here/filter.bpf.c" .
head -c 64 /dev/zero >packet
# clang copies each line's text from the file at its mapped path, unless the source is embedded.
"${CLANG-clang-19}" -O2 -g -gembed-source -fdebug-prefix-map="$scratch=/src" -target bpf \
	-I"/usr/include/$(uname -m)-linux-gnu" -c filter.bpf.c

load='bpftool prog load filter.bpf.o fs/p'
run='bpftool prog run pinned fs/p data_in packet repeat 600000'
perf record -N -e cpu-clock:k -o during.data -- sh -c "$load && $run"
rm fs/p
$load
sleep 1 # for the kernel to free the first copy
perf record -N -e cpu-clock:k -o before.data -- $run
bpftool prog dump xlated pinned fs/p linum | grep -v "^ " >"$here/lines.txt"
grep -E -A1 --no-group-separator ' (_text|bpf_user_rnd_u32)$' /proc/kallsyms >"$here/kallsyms"

for name in before during; do
	perf script -i $name.data -F ip,sym,symoff | awk '/bpf_prog_/ { print $1, $2 }' >"$here/$name.txt"
	(cd "$here" && go run anonymize.go "$scratch/$name.data" $name.data)
done
