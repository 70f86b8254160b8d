package main

var jobs = []job{
	annotateJob("small C program", "small.data", "--no-source", 15),
	annotateJob("python3.11d", "python.data", "--no-source", 15),
	annotateJob("clang++ -O2", "clang.data", "--no-source", 15),
	annotateJob("Go program", "go.data", "--no-source", 15),
	annotateJob("Rust program", "rust.data", "--no-source", 15),
	withConfig("source", annotateJob("C++ templates with source", "templates.data", "--source", 300)),
	withConfig("source", annotateJob("Rust program with source", "rust.data", "--source", 300)),
	annotateJob("one function of 2 million samples", "calls.data", "--no-source -s scramble", 10),
	annotateJob("every function of 2 million samples", "calls.data", "--no-source", 10),
	checked(sameCounts, "-n", perfJob("annotate: kernel from kcore", "", "annotate --stdio --no-source -i $KCORE", 5)),
	{name: "annotate: one function with lines from vmlinux", ours: "annotate --stdio -i $KCORE --symfs $KERNEL -s get_page_from_freelist"},
	perfJob("annotate --data-type: python3.11d", "python.data", "annotate --stdio --data-type -i python.data", 10),
	{name: "annotate: python3.11d with source", input: "python.data", ours: "annotate --stdio -i python.data"},
	perfJob("annotate --stdio2: python3.11d", "python.data", "annotate --stdio2 --no-source -i python.data", 15),
	{name: "annotate --json: python3.11d with source", input: "python.data", ours: "annotate --json -i python.data"},
	{name: "annotate --children: 2 million call chains", input: "calls.data", ours: "annotate --stdio --no-source --children -i calls.data"},
	{name: "annotate --html: small C program", input: "small.data", ours: "annotate -i small.data --html page.html"},
	{name: "annotate --html: python3.11d", input: "python.data", ours: "annotate -i python.data --html page.html"},
	{name: "annotate --html: C++ templates", input: "templates.data", ours: "annotate -i templates.data --html page.html"},
	browserJob("small C program", "small.data", "walk_list"),
	browserJob("python3.11d's largest function", "python.data", "_PyEval_EvalFrameDefault"),
	{name: "annotate --pprof: small C program", input: "small.data", ours: "annotate -i small.data --pprof out.pb.gz"},
	{name: "annotate --pprof: python3.11d", input: "python.data", ours: "annotate -i python.data --pprof out.pb.gz"},
	{name: "annotate --pprof: 2 million call chains", input: "calls.data", ours: "annotate -i calls.data --pprof out.pb.gz"},
	diffJob("small C program", "small.data", ""),
	diffJob("clang++ -O2", "clang.data", ""),
	diffJob("python3.11d's largest function, aligned", "python.data", "-s _PyEval_EvalFrameDefault"),
	checked(sameSamples, "", perfJob("script: instructions of python3.11d", "python.data", "script -i python.data -F ip,sym,insn,disasm", 10)),
	// The whole of this output would not fit in memory twice, so the check takes a slice of it.
	checked(sameSamples, "--time 1%/50", perfJob("script: 2 million call chains", "calls.data", "script -i calls.data", 5)),
	perfJob("script: stack dumps of g++", "dumps.data", "script --no-inline -i dumps.data", 5),
	perfJob("script: stack dumps of C++ templates, with inlining", "templates-dumps.data", "script --inline -i templates-dumps.data", 50),
	perfJob("report -g: stack dumps of g++", "dumps.data", "report --stdio -g --no-inline -i dumps.data", 10),
	{
		name: "report --folded: stack dumps of g++, against samply", input: "dumps.data", goal: 2.5,
		peer: "$SAMPLY import --save-only -o samply.json dumps.data",
		ours: "report --folded --no-inline -i dumps.data",
	},
	perfJob("report -g: frame pointers of Go's compiler", "compiler.data", "report --stdio -g --no-inline -i compiler.data", 20),
	perfJob("report: Go's compiler by dso,sym", "compiler.data", "report --stdio -g none --no-children -i compiler.data --sort dso,sym", 4),
	perfJob("annotate: one function of Go's compiler", "compiler.data", "annotate --stdio --no-source -i compiler.data -s runtime.mallocgc", 8),
	{
		name: "annotate: a pprof profile of Go's compiler, against go tool pprof", input: "compiler.pprof", goal: 10,
		peer: `go tool pprof -disasm runtime.tryDeferToSpanScan compile compiler.pprof`,
		ours: "annotate --stdio -s runtime.tryDeferToSpanScan -i compiler.pprof",
	},
	{name: "report: python3.11d by srcline, following the cause", input: "python.data", ours: "report --stdio -i python.data --sort srcline"},
	{name: "annotate --hot: python3.11d", input: "python.data", ours: "annotate --hot -i python.data"},
	{name: "explain: python3.11d", input: "python.data", ours: "explain -i python.data"},
	checked(sameRows, "-n", perfJob("report: python3.11d by dso,sym", "python.data", "report --stdio -i python.data --sort dso,sym", 3)),
	checked(sameRows, "-n", unblamed(perfJob("report: python3.11d by srcline", "python.data", "report --stdio -i python.data --sort srcline", 3))),
	{
		name: "addr2line: python3.11d, against llvm-addr2line", input: "python.addresses", goal: 5, check: sameLines,
		peer: "llvm-addr2line-19 -f -i -e /usr/bin/python3.11d <python.addresses",
		ours: "addr2line -f -i -e /usr/bin/python3.11d <python.addresses",
	},
	backendJob("capstone"),
	backendJob("llvm"),
	backendJob("objdump"),
	disasmJob("x86_64", "/usr/lib/x86_64-linux-gnu", 5),
	disasmJob("aarch64", "/usr/aarch64-linux-gnu/lib", 5),
	disasmJob("powerpc64le", "/usr/powerpc64le-linux-gnu/lib", 5),
	disasmJob("s390x", "/usr/s390x-linux-gnu/lib", 3),
	disasmJob("riscv64", "/usr/riscv64-linux-gnu/lib", 3),
}

// perfJob gives both tools the same arguments.
func perfJob(name, input, args string, goal float64) job {
	return job{name: name, input: input, peer: "$PERF " + args, ours: args, goal: goal}
}

func checked(check func(peer, ours string) (string, error), flags string, j job) job {
	j.check, j.checkFlags = check, flags
	return j
}

func annotateJob(name, input, flags string, goal float64) job {
	j := perfJob("annotate: "+name, input, "annotate --stdio -i "+input+" "+flags, goal)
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
	j := perfJob("browser: "+name, input, "annotate --tui -i "+input+" --no-source -s "+symbol, 3)
	j.awaits = "Percent"
	return j
}

// diffJob compares a recording with itself, which is as much work as with another. It has no peer, since perf diff
// neither matches clones nor aligns code.
func diffJob(name, input, flags string) job {
	return job{name: "diff: " + name, input: input, ours: "diff " + input + " " + input + " " + flags}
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
