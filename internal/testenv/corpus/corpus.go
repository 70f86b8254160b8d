// Package corpus gives tests recordings that their machine cannot make: those of old versions of perf, of other
// hardware, and of a kernel with its code. Each kind is written here, with contents that are known by construction.
// Other projects' recordings of the same kind are further cases, where they lie beside the repository.
package corpus

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// Kind is what is particular to a recording.
type Kind string

// The kinds of recording. None of them comes with its binaries.
const (
	Old         Kind = "old"          // 32-bit, with short mapping records and no ids
	OldPipe     Kind = "old-pipe"     // a pipe whose event has no ids
	Forks       Kind = "forks"        // processes that fork, exec and exit
	Chains      Kind = "chains"       // call chains
	Branches    Kind = "branches"     // branch stacks, after raw data and a call chain
	BranchIndex Kind = "branch-index" // branch stacks with the hardware's index
	Weights     Kind = "weights"      // memory samples with a weight in three parts
	Group       Kind = "group"        // 13 samples of cache-references and branch-misses, in a group
	Hybrid      Kind = "hybrid"       // two kinds of core
	Lost        Kind = "lost"         // two samples were lost
	Trace       Kind = "trace"        // Intel PT data among the samples
	Compressed  Kind = "compressed"
)

// Recording is a file and the number of its samples.
type Recording struct {
	Path    string
	Samples int
}

// Each runs a test on every recording of some kinds, or of all if none is given.
func Each(t *testing.T, test func(*testing.T, Recording), kinds ...Kind) {
	t.Helper()
	counts := publicCounts(t)
	for _, r := range recipes() {
		if len(kinds) > 0 && !slices.Contains(kinds, r.kind) {
			continue
		}
		t.Run(string(r.kind), func(t *testing.T) { test(t, r.write(t)) })
		for _, name := range r.public {
			if samples, present := counts[name]; present {
				t.Run(name, func(t *testing.T) { test(t, Recording{outside("public", name), samples}) })
			}
		}
	}
}

// outside returns the path that another project's file has if it is there.
func outside(elem ...string) string {
	return testenv.Repo("..", "shared", "recordings", filepath.Join(elem...))
}

// publicCounts returns the number of samples that perf reads from each of other projects' recordings.
func publicCounts(t *testing.T) map[string]int {
	table, err := os.ReadFile(outside("public", "samples.tsv"))
	if os.IsNotExist(err) {
		return nil
	}
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for row := range slices.Chunk(strings.Fields(string(table))[2:], 2) {
		counts[row[0]] = testenv.Must(strconv.Atoi(row[1]))
	}
	return counts
}

// writeRecording makes a file of the records that fill writes.
func writeRecording(t *testing.T, path string, h *perfdata.Header, pipe bool, fill func(*perfdata.Writer)) {
	file := testenv.Must(os.Create(path))
	defer file.Close()
	var w *perfdata.Writer
	if pipe {
		w = perfdata.NewPipeWriter(file, h)
	} else {
		w = perfdata.NewWriter(file, h)
	}
	fill(w)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}
