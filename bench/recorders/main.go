// Command recorders compares what recorders cost: each records the same programs in turn. It prints the table in
// docs/record.md. Run it on a quiet machine:
//
//	go run ./bench/recorders 'hotasm record -g' 'perf record --call-graph dwarf'
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

const python = `python3 -c 'import ast, inspect; [ast.unparse(ast.parse(inspect.getsource(inspect))) for _ in range(%d)]'`

var programs = []struct{ name, script string }{
	{"`g++`", `g++ -O1 -xc++ -c -o /dev/null - <<<$'#include <regex>\nstd::regex r("a");'`},
	{"`python3`", fmt.Sprintf(python, 20)},
	{"`python3`, ten times as long", fmt.Sprintf(python, 200)},
	{"`gzip -9`", "cat /usr/lib/*-linux-gnu/libc.so.6{,,} | gzip -9"},
	{"`xz`, 16 threads", "cat /usr/lib/*-linux-gnu/libc.so.6{,,} | xz -T16 --block-size=256K"},
	{"900 short processes", "for i in {1..300}; do ls -l /usr | sort | sed 1d; done"},
	{"`gofmt`", "gofmt -l $(go env GOROOT)/src/net"},
}

// cost is that of one recording.
type cost struct {
	own, total    time.Duration // of the recorder, and with the program
	samples, lost uint64
}

func main() {
	log.SetFlags(0)
	runs := flag.Int("n", 5, "take the median of so many `runs`")
	only := flag.String("run", "", "run only the programs whose names match this `regexp`")
	flag.Parse()
	chosen, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	recorders := flag.Args()
	fmt.Printf("| program | %s |\n|---|%s\n", strings.Join(recorders, " | "), strings.Repeat("--:|", len(recorders)))
	for _, p := range programs {
		if !chosen.MatchString(p.name) {
			continue
		}
		costs := make([][]cost, len(recorders))
		for n := range *runs * len(recorders) {
			i := n % len(recorders)
			c, err := measure(recorders[i], p.script)
			if err != nil {
				log.Fatalf("%s, %s: %v", p.name, recorders[i], err)
			}
			costs[i] = append(costs[i], c)
		}
		fmt.Print("| ", p.name)
		for _, runs := range costs {
			fmt.Print(" | ", summary(runs))
		}
		fmt.Println(" |")
	}
}

// summary gives the median seconds of the recorder and of all, and the share of samples lost in all the runs.
func summary(runs []cost) string {
	var own, total []float64
	var samples, lost uint64
	for _, c := range runs {
		own = append(own, c.own.Seconds())
		total = append(total, c.total.Seconds())
		samples += c.samples
		lost += c.lost
	}
	slices.Sort(own)
	slices.Sort(total)
	text := fmt.Sprintf("%.2f of %.2f", own[len(runs)/2], total[len(runs)/2])
	if lost > 0 {
		text += fmt.Sprintf(", %.2g%% lost", 100*float64(lost)/float64(lost+samples))
	}
	return text
}

func measure(recorder, script string) (c cost, err error) {
	file := filepath.Join(os.TempDir(), fmt.Sprintf("recorders-%d.data", os.Getpid()))
	defer os.Remove(file)
	args := append(strings.Fields(recorder), "-o", file, "--", "bash", "-c", script)
	cmd := exec.Command(args[0], args[1:]...)
	if err := cmd.Start(); err != nil {
		return c, err
	}
	// Until it is reaped, a process has a clock of its own processor time, without its children's.
	const cpuClockSched = 2
	var own unix.Timespec
	pid := cmd.Process.Pid
	err = errors.Join(
		unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil),
		unix.ClockGettime(int32(^pid<<3|cpuClockSched), &own),
		cmd.Wait())
	if err != nil {
		return c, err
	}
	c.own = time.Duration(own.Nano())
	c.total = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	c.samples, c.lost, err = count(file)
	return c, err
}

func count(file string) (samples, lost uint64, err error) {
	reader, err := perfdata.Open(file)
	if err != nil {
		return 0, 0, err
	}
	defer reader.Close()
	for r, err := range reader.Records() {
		if err != nil {
			return 0, 0, err
		}
		switch r.Type {
		case perfdata.TypeSample:
			samples++
		case perfdata.TypeLost:
			// One with no thread is the recorder's own, from a count that also has what the kernel never took.
			if body, origin, err := reader.Decode(r); err == nil && origin.TID != -1 {
				lost += body.(*perfdata.Lost).Count
			}
		}
	}
	return samples, lost, nil
}
