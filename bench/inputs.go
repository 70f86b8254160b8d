package main

import (
	"log"
	"os"
	"path/filepath"
	"strings"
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

const (
	record = `"$PERF" record -q -e cpu-clock:u -o "$OUT" `

	// bare comes before a command that is to run as if libc's debug package were not installed. It copies the libraries,
	// and changes their build ids.
	bare        = `bare/ld-linux-x86-64.so.2 --library-path bare `
	prepareBare = `[ -d bare ] || { mkdir bare; for lib in ld-linux-x86-64.so.2 libc.so.6 libm.so.6; do
		cp /usr/lib/x86_64-linux-gnu/$lib bare
		note=$(objdump -h bare/$lib | awk '$2 == ".note.gnu.build-id" { print $6 }')
		printf bare | dd of=bare/$lib bs=1 seek=$((0x$note + 16)) conv=notrunc status=none
	done; }
	`

	workload  = `[ -f workload ] || gcc -O2 -g -o workload "$REPO/testdata/recordings/src/workload.c"; `
	templates = `[ -f templates ] || g++ -std=c++17 -O2 -g -o templates "$REPO/bench/programs/templates.cc"; `
	compileCC = `-w -std=c++17 -O2 -c "$REPO/bench/programs/templates.cc"`
	python    = `/usr/bin/python3.11d "$REPO/bench/programs/mixed.py"`

	// goCompiler builds one that has its symbols, and goBuild has it compile a few hundred packages.
	goCompiler = `[ -f compile ] || (cd "$REPO" && go build -o "$OLDPWD/compile" cmd/compile)
		printf '%s\n' '#!/bin/sh' 'case $1 in */compile) shift; exec "${0%/*}/compile" "$@";; esac; exec "$@"' >toolexec
		chmod +x toolexec
	`
	goBuild = `go build -a -toolexec "$PWD/toolexec" net/http go/types`
)

// inputs holds the script that makes each file, as $OUT.
var inputs = map[string]string{
	"small.data":           workload + record + `./workload 1`,
	"small-bare.data":      prepareBare + workload + record + bare + `./workload 1`,
	"python.data":          record + `-F 8000 ` + python,
	"python-bare.data":     prepareBare + record + `-F 8000 ` + bare + python,
	"templates.data":       templates + record + `./templates`,
	"templates-bare.data":  prepareBare + templates + record + bare + `./templates`,
	"templates-dumps.data": templates + record + `--call-graph dwarf ./templates`,
	"clang.data":           record + `-F 10000 clang++-19 ` + compileCC,
	"cc1plus.data":         record + `-F 10000 g++ ` + compileCC,
	"dumps.data":           record + `-F 10000 --call-graph dwarf g++ ` + compileCC,
	"rust.data":            `rustc -O -g -o words "$REPO/bench/programs/words.rs" && ` + record + `./words`,
	"rustc.data":           record + `-F 20000 rustc -O -g --emit obj "$REPO/bench/programs/words.rs"`,
	"go.data": `(cd "$REPO" && go build -o "$OLDPWD/gofmt" cmd/gofmt) && ` +
		record + `./gofmt -l "$(go env GOROOT)/src/cmd/compile/internal/ssa" "$(go env GOROOT)/src/net"`,
	"build.data":       goCompiler + record + `-g --sample-cpu ` + goBuild,
	"build-again.data": goCompiler + record + `-g --sample-cpu ` + goBuild,
	"compiler.data":    goCompiler + record + `-g -F 50000 ` + goBuild,
	"compiler.pprof": goCompiler +
		`go list -export -deps -f '{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}' go/types >importcfg && ` +
		`./compile -p go/types -std -importcfg importcfg -o /dev/null -cpuprofile "$OUT" ` +
		`$(go list -f '{{range .GoFiles}}{{$.Dir}}/{{.}} {{end}}' go/types)`,
	"python.addresses": `nm /usr/bin/python3.11d | awk '$2 ~ /^[tT]$/ {print "0x" substr($1, 1, 15) "f"}' >"$OUT"`,
}

// prepare makes the inputs that a command names, unless an earlier run did.
func (b bench) prepare(line string) error {
	for word := range strings.FieldsSeq(line) {
		name := strings.TrimPrefix(word, "<")
		if _, err := os.Stat(filepath.Join(b.dir, name)); err == nil || inputs[name] == "" {
			continue
		}
		log.Printf("making %s", name)
		if _, err := b.shell("OUT=" + name + ".new\n" + inputs[name] + "\nmv $OUT " + name); err != nil {
			return err
		}
	}
	return nil
}
