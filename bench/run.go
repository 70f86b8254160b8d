package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// job is the same work for a peer and for hotasm.
type job struct {
	name string
	// peer and ours are the words of two commands. $NAME is replaced from the environment, a leading NAME=value
	// sets a variable, and a last word of <file is the standard input.
	peer, ours string
	goal       float64 // the ratio to reach
	// check compares what the two print with checkFlags added, and says what it compared.
	check      func(peer, ours string) (string, error)
	checkFlags string
	// awaits makes it a job for a terminal, which is done when this text is drawn.
	awaits string
}

// against returns the job with another build of hotasm for its peer.
func (j job) against(build string) job {
	return job{name: j.name, peer: "PERF_CONFIG=/dev/null " + build + " " + j.ours, ours: j.ours, goal: 1, awaits: j.awaits}
}

// shell runs a script in the benchmark's directory.
func (b bench) shell(script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = b.dir, b.env
	return output(cmd)
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%.2000s", cmd, err, &stderr)
	}
	return string(out), nil
}

func (b bench) getenv(name string) string {
	for _, entry := range slices.Backward(b.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// canRun reports whether the flags that a job needs were given.
func (b bench) canRun(j job) bool {
	ok := true
	os.Expand(j.peer+" "+j.ours, func(name string) string {
		ok = ok && b.getenv(name) != ""
		return ""
	})
	if !ok {
		log.Printf("skipping %s: it needs -samply, -kcore or -kernel-root", j.name)
	}
	return ok
}

// command prepares a command to run with no shell, whose start would be a good part of the shortest jobs.
func (b bench) command(line string, wrapper ...string) *exec.Cmd {
	words, env := strings.Fields(line), slices.Clone(b.env)
	for i, word := range words {
		words[i] = os.Expand(word, b.getenv)
	}
	for ; strings.Contains(words[0], "="); words = words[1:] {
		env = append(env, words[0])
	}
	var stdin []byte
	if name, ok := strings.CutPrefix(words[len(words)-1], "<"); ok {
		stdin, _ = os.ReadFile(b.dir + "/" + name)
		words = words[:len(words)-1]
	}
	words = append(wrapper, words...)
	cmd := exec.Command(words[0], words[1:]...)
	if cmd.Dir, cmd.Env = b.dir, env; stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	return cmd
}

// run checks and times a job, and returns its row of the table.
func (b bench) run(j job) (string, error) {
	if err := b.prepare(j.ours); err != nil {
		return "", err
	}
	j.ours = "PERF_CONFIG=/dev/null ./hotasm " + j.ours
	checked := "–"
	if j.check != nil {
		peer, err := output(b.command(j.peer + " " + j.checkFlags))
		if err != nil {
			return "", err
		}
		ours, err := output(b.command(j.ours + " " + j.checkFlags))
		if err != nil {
			return "", err
		}
		if checked, err = j.check(peer, ours); err != nil {
			return "", err
		}
	}
	lines := []string{j.ours}
	if j.peer != "" {
		lines = append(lines, j.peer)
	}
	costs, err := b.measure(lines, j.awaits)
	if err != nil {
		return "", err
	}
	ours := costs[0]
	if j.peer == "" {
		return fmt.Sprintf("| %s | – | %s | – | – | – | %d | – |", j.name, seconds(ours.time), ours.megabytes), nil
	}
	peer := costs[1]
	return fmt.Sprintf("| %s | %s | %s | **%.3gx** | %gx | %d | %d | %s |", j.name, seconds(peer.time), seconds(ours.time),
		float64(peer.time)/float64(ours.time), j.goal, peer.megabytes, ours.megabytes, checked), nil
}

type cost struct {
	time      time.Duration
	megabytes int // the peak resident size
}

// measure takes the median time of each command, with its output discarded, over about two seconds and at least three
// runs. A very slow one runs once. They take turns, so that a change in the machine's speed touches all alike.
func (b bench) measure(lines []string, awaits string) ([]cost, error) {
	const enough, verySlow, fewest, most = 2 * time.Second, 5 * time.Second, 3, 101
	costs := make([]cost, len(lines))
	for i, line := range lines {
		var err error
		if costs[i], err = b.once(line, awaits); err != nil {
			return nil, err
		}
	}
	times := make([][]time.Duration, len(lines))
	totals := make([]time.Duration, len(lines))
	for round := range most {
		for i, line := range lines {
			if costs[i].time > verySlow || round >= fewest && totals[i] >= enough {
				continue
			}
			cmd := b.command(line)
			took, err := timed(cmd, awaits)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", cmd, err)
			}
			times[i] = append(times[i], took)
			totals[i] += took
		}
	}
	for i, runs := range times {
		if len(runs) > 0 {
			slices.Sort(runs)
			costs[i].time = runs[len(runs)/2]
		}
	}
	return costs, nil
}

// once goes through time(1), since the kernel would charge a child of ours with our own peak of memory.
func (b bench) once(line, awaits string) (cost, error) {
	took, err := timed(b.command(line, "time", "-f", "%M", "-o", "peak"), awaits)
	if err != nil {
		return cost{}, fmt.Errorf("time %s: %w", line, err)
	}
	text, err := os.ReadFile(b.dir + "/peak")
	if err != nil {
		return cost{}, err
	}
	kilobytes, err := strconv.Atoi(strings.TrimSpace(string(text)))
	return cost{took, kilobytes >> 10}, err
}

func seconds(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.3g ms", float64(d)/float64(time.Millisecond))
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}
