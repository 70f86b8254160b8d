// Command bench times hotasm against perf, samply, objdump and llvm-addr2line on equal work. It makes its recordings,
// checks that both tools give the same results, and prints the ratios that docs/performance.md gives.
//
// Run it from the root of the repository, on a quiet machine:
//
//	go run ./bench -perf PATH
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
)

// bench is one run of the benchmark. Its commands run in dir, and find $PERF and the rest in their environment.
type bench struct {
	dir string
	env []string
}

func main() {
	log.SetFlags(0)
	cache, _ := os.UserCacheDir()
	perf := flag.String("perf", "perf", "the peer: a perf that was built with capstone and LLVM")
	samply := flag.String("samply", "", "the `path` of samply, the peer for unwinding")
	dir := flag.String("dir", filepath.Join(cache, "hotasm-bench"), "where recordings are kept between runs")
	only := flag.String("run", "", "run only the jobs whose names match this `regexp`")
	kcore := flag.String("kcore", "", "a `directory` from perf record --kcore, for the kernel jobs")
	kernel := flag.String("kernel-root", "", "a `tree` that holds that kernel's debug package, for the job with vmlinux")
	before := flag.String("before", "", "the `path` of an earlier hotasm, to be the peer of every job")
	flag.Parse()
	chosen, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	repo, err := os.Getwd()
	if err := errors.Join(err, os.MkdirAll(*dir, 0o755)); err != nil {
		log.Fatal(err)
	}
	b := bench{dir: *dir, env: append(os.Environ(),
		"REPO="+repo, "PERF="+*perf, "SAMPLY="+*samply, "BEFORE="+*before, "KCORE="+*kcore, "KERNEL="+*kernel, "PERF_CONFIG=fastest.perfconfig", "DEBUGINFOD_URLS=")}
	if _, err := b.shell(setUp); err != nil {
		log.Fatal(err)
	}

	fmt.Println("| job | peer | hotasm | ratio | goal | peer's MB | hotasm's MB | checked |\n|---|--:|--:|--:|--:|--:|--:|---|")
	failed := false
	for _, j := range jobs {
		if *before != "" {
			j = j.against("$BEFORE")
		}
		if !chosen.MatchString(j.name) || !b.canRun(j) {
			continue
		}
		row, err := b.run(j)
		if err != nil {
			log.Printf("%s: %v", j.name, err)
			failed = true
			continue
		}
		fmt.Println(row)
	}
	if failed {
		os.Exit(1)
	}
}
