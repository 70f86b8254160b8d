package perf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/perfdata"
)

// Recording is an open recording. One pass, by [Recording.Scan] or [Recording.Replay], runs at a time, and a pipe allows only one.
// Its methods are safe to call during a pass, and give what has been read so far.
type Recording struct {
	input.Description
	Header   *perfdata.Header // for BPF programs and BTF use the methods, since a pipe can add to them
	KcoreDir string           // from perf record --kcore, or ""

	reader *perfdata.Reader
	timed  bool           // samples and the other records all have times
	spent  bool           // a pass has started
	finder *locate.Finder // that pass's

	witnesses parallel.Memo[*input.Object, *witnesses]
	latest    atomic.Uint64 // the time of the last sample that has been read

	mu      sync.Mutex
	objects objects
	facts   facts
	dumps   map[processID]*dump
}

// Open opens a recording: a file, a directory, a pipe, or "-" for standard input.
func Open(path string) (*Recording, error) {
	var reader *perfdata.Reader
	var err error
	stat := os.Stdin.Stat
	if path != "-" {
		stat = func() (os.FileInfo, error) { return os.Stat(path) }
		reader, err = perfdata.Open(path)
	} else if reader, err = perfdata.NewReader(os.Stdin); err != nil {
		err = fmt.Errorf("standard input: %w", err)
	}
	if err != nil {
		return nil, err
	}
	rec := New(path, reader)
	if info, err := stat(); rec.Made.IsZero() && err == nil && (info.Mode().IsRegular() || info.IsDir()) {
		rec.Made = info.ModTime()
	}
	return rec, nil
}

// Recognize reports whether a file's first 16 bytes are those of a recording, or of a compressed file that may hold one.
func Recognize(start []byte) bool {
	reader, err := perfdata.NewReader(bytes.NewReader(start))
	if err == nil {
		reader.Close()
	}
	return len(start) > 0 && !errors.Is(err, perfdata.ErrNotRecording)
}

// New takes over a reader that has not been used. The path is for messages.
func New(path string, reader *perfdata.Reader) *Recording {
	rec := &Recording{Header: &reader.Header, KcoreDir: reader.KcoreDir, reader: reader, timed: true}
	rec.Path = path
	rec.Arch = ArchOf(rec.Header)
	rec.Events = eventsOf(rec.Header)
	for _, e := range reader.Events {
		rec.timed = rec.timed && e.Attr.SampleType&perfdata.FieldTime != 0 && e.Attr.Flags&perfdata.AttrSampleIDAll != 0
	}
	if reader.LastSample >= summedOffCPUTime {
		reader.LastSample = 0
	}
	if reader.LastSample > reader.FirstSample {
		rec.Duration = time.Duration(reader.LastSample - reader.FirstSample)
	}
	rec.VectorSize = vectorSize(&reader.Header)
	if c := reader.Clock; c.Wall != 0 {
		rec.Made = time.Unix(0, int64(c.Wall+max(reader.LastSample, c.Time)-c.Time))
	}
	rec.objects.init(rec.Arch)
	rec.catchUp()
	return rec
}

// Rereadable reports whether there can be more than one pass.
func (rec *Recording) Rereadable() bool { return rec.reader.Rereadable() }

// Close releases the input. What has been read stays usable.
func (rec *Recording) Close() { rec.reader.Close() }

// Kernel returns the kernel, or nil if the recording does not map it.
func (rec *Recording) Kernel() *input.Object {
	if all := rec.Objects(input.Kernel); len(all) > 0 {
		return all[0]
	}
	return nil
}

// Objects returns the objects of one kind, sampled or not, in the order of their appearance. Those of the kind
// [input.Generated] are the recording's ksymbols.
func (rec *Recording) Objects(kind input.Kind) []*input.Object {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return slices.Clip(rec.objects.byKind[kind])
}

// TextPoke is a change that the kernel made to its own code.
type TextPoke struct {
	perfdata.TextPoke
	Time uint64
}

// TextPokes returns the changes to the kernel's code, in time order.
func (rec *Recording) TextPokes() []TextPoke {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return slices.SortedStableFunc(slices.Values(rec.facts.pokes), func(a, b TextPoke) int { return cmp.Compare(a.Time, b.Time) })
}

// BPF returns [perfdata.Header.BPFPrograms] and [perfdata.Header.BTF].
func (rec *Recording) BPF() (programs [][]byte, btf []perfdata.BTF) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return rec.facts.programs, rec.facts.btf
}
