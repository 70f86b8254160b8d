// Command scale measures how hotasm's processor time and peak memory grow when one dimension of its input grows ten
// times. It makes up its programs and recordings, and prints the table in bench/README.md. A ratio of 10 is
// linear growth; sorting and cache misses add a little to it.
//
// It needs x86-64, gcc and GNU time. Run it from the root of the repository:
//
//	go run ./bench/scale
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const growth = 10

func main() {
	log.SetFlags(0)
	cache, _ := os.UserCacheDir()
	dir := flag.String("dir", filepath.Join(cache, "hotasm-scale"), "where inputs are kept between runs")
	only := flag.String("run", "", "run only the rows whose dimension and command match this `regexp`")
	runs := flag.Int("runs", 3, "take the best of this many runs")
	flag.Parse()
	chosen := must(regexp.Compile(*only))
	root := must(filepath.Abs(*dir))
	check(os.MkdirAll(root, 0o755))
	hotasm := filepath.Join(root, "hotasm")
	run(".", "go", "build", "-o", hotasm, "./cmd/hotasm")

	fmt.Println("| what grows | from | command | CPU, ms | at 10x | ratio | peak, MB | at 10x | ratio |\n|---|--:|---|--:|--:|--:|--:|--:|--:|")
	for _, d := range dimensions {
		for _, command := range d.commands {
			if !chosen.MatchString(d.name + " " + command) {
				continue
			}
			var costs [2]cost
			for i, n := range [...]int{d.usual, growth * d.usual} {
				dir := d.prepare(root, n)
				costs[i] = measure(dir, hotasm, arguments(command, dir), *runs)
			}
			usual, large := costs[0], costs[1]
			fmt.Printf("| %s | %d | `%s` | %d | %d | %.1f | %d | %d | %.1f |\n", d.name, d.usual, command,
				usual.cpu.Milliseconds(), large.cpu.Milliseconds(), float64(large.cpu)/float64(usual.cpu),
				usual.kilobytes>>10, large.kilobytes>>10, float64(large.kilobytes)/float64(usual.kilobytes))
		}
	}
}

type cost struct {
	cpu       time.Duration // user and system
	kilobytes int
}

// measure goes through time(1), since the kernel would charge a child of ours with our own peak.
func measure(dir, hotasm string, args []string, runs int) (best cost) {
	for i := range max(runs, 1) {
		state := run(dir, "time", append([]string{"-f", "%M", "-o", "peak", hotasm}, args...)...)
		peak := must(os.ReadFile(filepath.Join(dir, "peak")))
		c := cost{state.UserTime() + state.SystemTime(), must(strconv.Atoi(strings.TrimSpace(string(peak))))}
		if i == 0 {
			best = c
		}
		best = cost{min(best.cpu, c.cpu), min(best.kilobytes, c.kilobytes)}
	}
	return best
}

// run discards a command's output. Samples that hotasm could not place would be work left undone, and end the run.
func run(dir, name string, args ...string) *os.ProcessState {
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(os.Environ(), "PERF_CONFIG=/dev/null", "DEBUGINFOD_URLS=")
	if err := cmd.Run(); err != nil || bytes.Contains(stderr.Bytes(), []byte("%) are not annotated")) || bytes.Contains(stderr.Bytes(), []byte("have no function")) {
		log.Fatalf("%.200s in %s: %v\n%.2000s", cmd, dir, cmd.ProcessState, &stderr)
	}
	return cmd.ProcessState
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
