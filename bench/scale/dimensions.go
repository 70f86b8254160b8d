package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/hotasm/hotasm/perfdata"
)

// A dimension is one way in which the input can grow.
type dimension struct {
	name     string
	usual    int
	record   func(r *recorder, n int)
	commands []string
	ofEvents bool // it is the number of events that grows
}

var dimensions = []dimension{
	{name: "samples", usual: 500_000, record: manySamples, commands: []string{"annotate", "annotate --children", "report", "script"}},
	{name: "call chains", usual: 20_000, record: manyChains, commands: []string{"annotate --children", "report --children"}},
	{name: "processes", usual: 5000, record: parallelBuild, commands: []string{"annotate", "report -s pid,sym", "script"}},
	{name: "mappings", usual: 6000, record: manyMappings, commands: []string{"annotate"}},
	{name: "binaries", usual: 300, record: manyBinaries, commands: []string{"annotate", "report"}},
	{name: "symbols", usual: 50_000, record: manySymbols, commands: []string{"annotate"}},
	{name: "sampled functions", usual: 4000, record: manyFunctions, commands: []string{
		"annotate --no-source", "annotate", "annotate --json", "annotate -s mix", "annotate --data-type", "annotate --html page.html",
		"report -s srcline", "diff perf.data perf.data",
	}},
	{name: "lines of one function", usual: 500, record: longFunction, commands: []string{
		"annotate --no-source", "annotate", "annotate --hot", "annotate --stdio2", "annotate -l", "annotate -l --json",
		"annotate --data-type", "annotate --html page.html", "report -s srcline", "diff perf.data perf.data -s long_one",
	}},
	{name: "ungrouped events", usual: 500, ofEvents: true, record: manyEvents, commands: []string{
		"annotate", "annotate --children", "annotate --hot", "annotate --data-type", "report -g", "script", "explain", "diff perf.data perf.data",
	}},
	{name: "DWARF units", usual: 200, record: manyUnits, commands: []string{"annotate", "annotate --data-type"}},
	{name: "merged recordings", usual: 20, record: fleet, commands: []string{"annotate", "annotate --children"}},
	{name: "merged programs", usual: 20, record: fleetOfOthers, commands: []string{"annotate --hot"}},
}

// prepare returns the directory of the input of one size, which it makes unless an earlier run did.
func (d dimension) prepare(root string, n int) string {
	dir := filepath.Join(root, fmt.Sprint(strings.ReplaceAll(d.name, " ", "-"), "-", n))
	if _, err := os.Stat(filepath.Join(dir, "perf.data")); err != nil {
		log.Printf("making %d %s", n, d.name)
		check(os.RemoveAll(dir))
		check(os.Mkdir(dir, 0o755))
		events := 1
		if d.ofEvents {
			events = n
		}
		record(dir, "perf.data", events, func(r *recorder) { d.record(r, n) })
	}
	return dir
}

// arguments adds to a command the recordings to merge, if the directory has any.
func arguments(command, dir string) []string {
	args := strings.Fields(command)
	for _, path := range must(filepath.Glob(filepath.Join(dir, "host*.data"))) {
		args = append(args, "-i", path)
	}
	return args
}

// base is where programs are mapped.
const base = 0x5555_0000_0000

func manySamples(r *recorder, n int) {
	p := copies(r.dir, 10, "-g")
	r.mmap(1, base, p)
	for range n {
		addr := r.within(p)
		r.sample(1, base+addr, base+p.functions[addr%7].Value+1, base+p.functions[0].Value+1)
	}
}

func manyChains(r *recorder, n int) {
	p := copies(r.dir, 10, "-g")
	r.mmap(1, base, p)
	for range n {
		var chain [12]uint64
		for i := range chain {
			chain[i] = base + r.within(p)
		}
		r.sample(1, chain[0], chain[1:]...)
	}
}

// parallelBuild has make start n short compilers, 64 at a time, with their libraries at random addresses.
func parallelBuild(r *recorder, n int) {
	const jobs, libraries = 64, 8
	p := copies(r.dir, 10, "-g")
	r.mmap(1, base, p)
	var bases [jobs]uint64
	for i := range int32(n) {
		pid := 2 + i
		if old := pid - jobs; old >= 2 {
			r.write(&perfdata.Exit{PID: old, TID: old, ParentPID: 1, ParentTID: 1})
		}
		r.write(&perfdata.Fork{PID: pid, TID: pid, ParentPID: 1, ParentTID: 1})
		r.write(&perfdata.Comm{PID: pid, TID: pid, Name: "cc1", Exec: true})
		for range libraries {
			bases[i%jobs] = base + r.Uint64N(1<<16)<<24
			r.mmap(pid, bases[i%jobs], p)
		}
		for range 20 {
			running := i - r.Int32N(min(i+1, jobs))
			r.sample(2+running, bases[running%jobs]+r.within(p))
		}
	}
}

func manyMappings(r *recorder, n int) {
	p := copies(r.dir, 1, "-g")
	for i := range uint64(n) {
		r.mmap(1, base+i<<24, p)
		for range 5 {
			r.sample(1, base+r.Uint64N(i+1)<<24+r.within(p))
		}
	}
}

func manyBinaries(r *recorder, n int) {
	p := copies(r.dir, 1, "-g")
	for i := range uint64(n) {
		r.sampleAlias(p, i, 5)
	}
}

func manySymbols(r *recorder, n int)   { r.scatter(copies(r.dir, n/functionsPerUnit, "-g0"), 1000) }
func manyFunctions(r *recorder, n int) { r.scatter(copies(r.dir, n/functionsPerUnit, "-g"), 10*n) }
func longFunction(r *recorder, n int)  { r.scatter(oneFunction(r.dir, n), 40*n) }
func manyUnits(r *recorder, n int)     { r.scatter(copies(r.dir, n, "-g"), n) }

func manyEvents(r *recorder, n int) { r.scatter(copies(r.dir, 4, "-g"), 10*n) }

func fleet(r *recorder, n int) {
	record(r.dir, "host0.data", 1, func(r *recorder) { manySamples(r, 10_000) })
	for i := 1; i < n; i++ {
		check(os.Link(filepath.Join(r.dir, "host0.data"), filepath.Join(r.dir, fmt.Sprintf("host%d.data", i))))
	}
}

// fleetOfOthers has hosts with no program in common.
func fleetOfOthers(r *recorder, n int) {
	p := copies(r.dir, 10, "-g")
	for i := range n {
		record(r.dir, fmt.Sprintf("host%d.data", i), 1, func(r *recorder) { r.sampleAlias(p, uint64(i), len(p.functions)) })
	}
}
