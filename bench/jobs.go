package main

import (
	"slices"
	"strings"
)

var jobs = slices.Concat(listingJobs, tableJobs, chainJobs, otherJobs, peerlessJobs)

var listingJobs = []job{
	annotateJob("small C program", "small.data", "--no-source", 10),
	annotateJob("small C program, bare libc", "small-bare.data", "--no-source", 10),
	annotateJob("python3.11d", "python.data", "--no-source", 30),
	annotateJob("python3.11d, bare libc", "python-bare.data", "--no-source", 30),
	annotateJob("C++ templates", "templates.data", "--no-source", 30),
	annotateJob("C++ templates, bare libc", "templates-bare.data", "--no-source", 30),
	annotateJob("cc1plus, stripped", "cc1plus.data", "--no-source", 30),
	annotateJob("clang++, stripped", "clang.data", "--no-source", 30),
	// Unchecked, since perf gets some addresses wrong in rustc's libLLVM, which has two executable segments.
	perfJob("annotate: rustc", "annotate --stdio --no-source -i rustc.data", 30),
	annotateJob("gofmt", "go.data", "--no-source", 30),
	annotateJob("one function of Go's compiler", "compiler.data", "--no-source -s runtime.mallocgc", 10),
	annotateJob("one function of python3.11d", "python.data", "--no-source -s _PyObject_Malloc", 10),
	withConfig("source", annotateJob("C++ templates with source", "templates.data", "--source", 1000)),
	withConfig("source", annotateJob("C++ templates with source, bare libc", "templates-bare.data", "--source", 1000)),
	withConfig("source", annotateJob("Rust program with source", "rust.data", "--source", 1000)),
	backendJob("capstone"),
	backendJob("llvm"),
	checked(sameCounts, "-n", perfJob("annotate: kernel from kcore", "annotate --stdio --no-source -i $KCORE", 5)),
	perfJob("annotate --stdio2: python3.11d", "annotate --stdio2 --no-source -i python.data", 15),
	perfJob("annotate --data-type: python3.11d", "annotate --stdio --data-type -i python.data", 20),
	perfJob("annotate --data-type: C++ templates, bare libc", "annotate --stdio --data-type -i templates-bare.data", 20),
	browserJob("small C program", "small.data", "walk_list"),
	browserJob("python3.11d's largest function", "python.data", "_PyEval_EvalFrameDefault"),
}

var tableJobs = []job{
	checked(sameRows, "-n", reportJob("python3.11d by dso,sym", "python.data", "--sort dso,sym", 6)),
	reportJob("rustc by dso,sym", "rustc.data", "--sort dso,sym", 6),
	reportJob("Go's compiler by dso,sym", "compiler.data", "-g none --no-children --sort dso,sym", 6),
	unblamed(checked(sameRows, "-n", reportJob("python3.11d by srcline", "python.data", "--sort srcline", 10))),
	unblamed(checked(sameRows, "-n", reportJob("python3.11d by srcline, bare libc", "python-bare.data", "--sort srcline", 10))),
	checked(sameSamples, "", perfJob("script: instructions of python3.11d", "script -i python.data -F ip,sym,insn,disasm", 25)),
	// Checked without names, since perf gives some code the name of an empty function at its address.
	checked(sameSamples, "-F ip,insn,disasm", perfJob("script: instructions of clang++", "script -i clang.data -F ip,sym,insn,disasm", 25)),
}

var chainJobs = []job{
	reportJob("a Go build by pid,cpu,sym, with children", "build.data", "-g none --no-inline --sort pid,cpu,sym", 2),
	reportJob("-g, frame pointers of a Go build", "build.data", "-g --no-inline", 20),
	reportJob("-g, stack dumps of g++", "dumps.data", "-g --no-inline", 10),
	{
		name: "report: --folded, stack dumps of g++, against samply", goal: 2.5,
		peer: "$SAMPLY import --save-only -o samply.json dumps.data",
		ours: "report --folded --no-inline -i dumps.data",
	},
	perfJob("script: frame pointers of a Go build", "script --no-inline -i build.data", 5),
	perfJob("script: stack dumps of g++", "script --no-inline -i dumps.data", 5),
	perfJob("script: stack dumps of C++ templates, with inlining", "script --inline -i templates-dumps.data", 50),
}

var otherJobs = []job{
	{
		name: "annotate: a pprof profile of Go's compiler, against go tool pprof", goal: 10,
		peer: `go tool pprof -disasm runtime.tryDeferToSpanScan compile compiler.pprof`,
		ours: "annotate --stdio -s runtime.tryDeferToSpanScan -i compiler.pprof",
	},
	{
		name: "addr2line: python3.11d, against llvm-addr2line", goal: 10, check: sameLines,
		peer: "llvm-addr2line-19 -f -i -e /usr/bin/python3.11d <python.addresses",
		ours: "addr2line -f -i -e /usr/bin/python3.11d <python.addresses",
	},
	disasmJob("x86_64", "/usr/lib/x86_64-linux-gnu", 5),
	disasmJob("aarch64", "/usr/aarch64-linux-gnu/lib", 5),
	disasmJob("powerpc64le", "/usr/powerpc64le-linux-gnu/lib", 5),
	disasmJob("s390x", "/usr/s390x-linux-gnu/lib", 3),
	disasmJob("riscv64", "/usr/riscv64-linux-gnu/lib", 3),
}

// peerlessJobs runs each command that has no peer on a small recording, a wide one with source, and one with call chains.
var peerlessJobs = slices.Concat(
	onEach("annotate --stdio -i IN"),
	onEach("annotate --json -i IN"),
	onEach("annotate --hot -i IN"),
	onEach("annotate --html page.html -i IN"),
	onEach("annotate --pprof IN.pb.gz -i IN"),
	onEach("explain -i IN"),
	onEach("report --json -i IN"),
	onEach("report --stdio --sort own -i IN"),
	onEach("report --stdio --sort time,sym -i IN"),
	onEach("report --folded -i IN"),
	onEach("diff IN OTHER"),
	onEach("diff --html diff.html IN OTHER"),
	onEach("pack -o out.tar.zst -i IN"),
	[]job{
		{name: "script --json: python.data", ours: "script --json -i python.data"},
		{name: "annotate --children: build.data", ours: "annotate --stdio --children -s runtime.mallocgc -i build.data"},
		{name: "diff --children: build.data", ours: "diff --children build.data build-again.data"},
		{name: "diff -s: python.data", ours: "diff -s _PyEval_EvalFrameDefault python.data python-bare.data"},
		{name: "browser: build.data", ours: "annotate --tui -i build.data", awaits: "runtime."},
		{name: "annotate: one function with lines from vmlinux", ours: "annotate --stdio -i $KCORE --symfs $KERNEL -s get_page_from_freelist"},
	},
)

// onEach replaces IN with each of the three, and OTHER with another recording of the same program.
func onEach(command string) (jobs []job) {
	name := strings.NewReplacer(" -i IN", "", " IN OTHER", "", " --stdio", "", " page.html", "", " diff.html", "", " IN.pb.gz", "", " -o out.tar.zst", "").Replace(command)
	for _, pair := range [][2]string{{"small.data", "small-bare.data"}, {"python.data", "python-bare.data"}, {"build.data", "build-again.data"}} {
		jobs = append(jobs, job{name: name + ": " + pair[0], ours: strings.NewReplacer("IN", pair[0], "OTHER", pair[1]).Replace(command)})
	}
	return jobs
}

func reportJob(name, input, flags string, goal float64) job {
	return perfJob("report: "+name, "report --stdio -i "+input+" "+flags, goal)
}

// perfJob gives both tools the same arguments.
func perfJob(name, args string, goal float64) job {
	return job{name: name, peer: "$PERF " + args, ours: args, goal: goal}
}

func checked(check func(peer, ours string) (string, error), flags string, j job) job {
	j.check, j.checkFlags = check, flags
	return j
}

func annotateJob(name, input, flags string, goal float64) job {
	j := perfJob("annotate: "+name, "annotate --stdio -i "+input+" "+flags, goal)
	j.check, j.checkFlags = sameCounts, "-n"
	return j
}

// unblamed has hotasm leave samples on the lines where they were recorded, as perf does.
func unblamed(j job) job {
	j.ours += " --skid=0"
	return j
}

// browserJob times the browser until it shows a function.
func browserJob(name, input, symbol string) job {
	j := perfJob("browser: "+name, "annotate --tui -i "+input+" --no-source -s "+symbol, 3)
	j.awaits = "Percent"
	return j
}

// withConfig runs perf with one of the configurations that setUp writes.
func withConfig(name string, j job) job {
	j.peer = "PERF_CONFIG=" + name + ".perfconfig " + j.peer
	return j
}

func backendJob(backend string) job {
	j := withConfig(backend, annotateJob("python3.11d, "+backend+" in both", "python.data", "--no-source", 3))
	j.ours += " --disassembler " + backend
	return j
}

func disasmJob(arch, libs string, goal float64) job {
	return job{
		name: "disasm: libc for " + arch + ", against objdump", goal: goal, check: sameStarts,
		peer: arch + "-linux-gnu-objdump -d --no-show-raw-insn " + libs + "/libc.so.6",
		ours: "disasm --no-source " + libs + "/libc.so.6",
	}
}
