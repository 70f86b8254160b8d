package main

import (
	"log"
	"os"
	"path/filepath"
)

// setUp builds hotasm as a release does, and writes perf's settings: its fastest that lists every function, and
// those that select one disassembler. hotasm is run without them.
const setUp = `
(cd "$REPO" && CGO_ENABLED=0 go build -trimpath -o "$OLDPWD/hotasm" ./cmd/hotasm)
printf '[annotate]\ndisassemblers = capstone,llvm\n' >fastest.perfconfig
printf '[annotate]\nhide_src_code = false\ndisassemblers = objdump\n' >source.perfconfig
for backend in capstone llvm objdump; do
	printf '[annotate]\ndisassemblers = %s\n' $backend >$backend.perfconfig
done`

const record = `"$PERF" record -q -e cpu-clock:u -o "$OUT" `

// inputs holds the script that makes each file, as $OUT.
var inputs = map[string]string{
	"small.data":           `gcc -O2 -g -o workload "$REPO/testdata/recordings/src/workload.c" && ` + record + `./workload 1`,
	"python.data":          record + `-F 8000 python3.11d "$REPO/bench/programs/mixed.py"`,
	"clang.data":           record + `-F 10000 clang++-19 -w -std=c++17 -O2 -c "$REPO/bench/programs/templates.cc"`,
	"dumps.data":           record + `-F 10000 --call-graph dwarf g++ -w -std=c++17 -O2 -c "$REPO/bench/programs/templates.cc"`,
	"templates-dumps.data": `g++ -std=c++17 -O2 -g -o unwound "$REPO/bench/programs/templates.cc" && ` + record + `--call-graph dwarf ./unwound`,
	"templates.data":       `g++ -std=c++17 -O2 -g -o templates "$REPO/bench/programs/templates.cc" && ` + record + `./templates`,
	"calls.data": `gcc -O2 -g -fno-omit-frame-pointer -pthread -o calls "$REPO/bench/programs/calls.c" && ` +
		record + `-g -c 20000 ./calls 42`,
	"go.data": `(cd "$REPO" && go build -o "$OLDPWD/gofmt" cmd/gofmt) && ` +
		record + `./gofmt -l "$(go env GOROOT)/src/cmd/compile/internal/ssa" "$(go env GOROOT)/src/net"`,
	"compiler.data": `(cd "$REPO" && go build -o "$OLDPWD/compile" cmd/compile) && printf '%s\n' '#!/bin/sh' ` +
		`'case $1 in */compile) shift; exec "${0%/*}/compile" "$@";; esac; exec "$@"' >toolexec && chmod +x toolexec && ` +
		record + `-g -F 20000 go build -a -toolexec "$PWD/toolexec" go/types`,
	"compiler.pprof": `(cd "$REPO" && go build -o "$OLDPWD/compile" cmd/compile) && ` +
		`go list -export -deps -f '{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}' go/types >importcfg && ` +
		`./compile -p go/types -std -importcfg importcfg -o /dev/null -cpuprofile "$OUT" ` +
		`$(go list -f '{{range .GoFiles}}{{$.Dir}}/{{.}} {{end}}' go/types)`,
	"rust.data":        `rustc -O -g -o words "$REPO/bench/programs/words.rs" && ` + record + `./words`,
	"python.addresses": `nm /usr/bin/python3.11d | awk '$2 ~ /[tT]/ {print "0x" substr($1, 1, 15) "f"}' >"$OUT"`,
}

// prepare makes an input unless an earlier run did.
func (b bench) prepare(name string) error {
	if _, err := os.Stat(filepath.Join(b.dir, name)); err == nil || name == "" {
		return nil
	}
	log.Printf("making %s", name)
	_, err := b.shell("OUT=" + name + ".new\n" + inputs[name] + "\nmv $OUT " + name)
	return err
}
