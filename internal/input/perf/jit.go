package perf

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/jit"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/perfdata"
)

// dump is the jitdump of one process. It is read when a sample first lands in that process's anonymous memory.
type dump struct {
	marker *input.Object // the mapping of the file, by which the process announced it
	pid    int32

	once      sync.Once
	file      *jit.Dump
	index     *jit.Index // nil if the file cannot be used
	err       error
	objects   []atomic.Pointer[input.Object] // by code
	ambiguous *input.Object
}

// lineage is the dumps that describe a process's code: its own, and then those of the ancestors that it was forked from.
type lineage struct {
	dump *dump
	// until is the time of the fork. What the ancestor compiled later is not in this process's memory.
	until     uint64
	inherited *lineage
	depth     int
}

const (
	ownDump = math.MaxUint64 // as [lineage.until]
	// maxLineage bounds the dumps that an address is looked for in.
	maxLineage = 16
)

// with gives the process a dump of its own, in place of any that it had.
func (l *lineage) with(d *dump) *lineage {
	if l != nil && l.until == ownDump {
		l = l.inherited
	}
	if l == nil || l.depth == maxLineage {
		return &lineage{dump: d, until: ownDump, depth: 1}
	}
	return &lineage{dump: d, until: ownDump, inherited: l, depth: l.depth + 1}
}

// forked returns the lineage of a child.
func (l *lineage) forked(time uint64) *lineage {
	if l == nil || l.until != ownDump {
		return l
	}
	child := *l
	child.until = time
	return &child
}

// site places an address of anonymous memory, if one of the dumps has code for it.
func (l *lineage) site(rec *Recording, addr, time uint64) (input.Site, bool) {
	for ; l != nil; l = l.inherited {
		if site, ok := l.dump.site(rec, addr, min(time, l.until)); ok {
			return site, true
		}
	}
	return input.Site{}, false
}

// dumpOf returns the dump that a process has announced. The caller holds the lock.
func (rec *Recording) dumpOf(owner processID, marker *input.Object) *dump {
	if d := rec.dumps[owner]; d != nil && d.marker == marker {
		return d
	}
	if rec.dumps == nil {
		rec.dumps = make(map[processID]*dump)
	}
	rec.dumps[owner] = &dump{marker: marker, pid: owner.pid}
	return rec.dumps[owner]
}

// Unlisted says why an [input.Anonymous] object's code is not in its process's jitdump. It is nil if there is no dump.
func (rec *Recording) Unlisted(anonymous *input.Object) error {
	rec.mu.Lock()
	d := rec.dumps[rec.objects.owners[anonymous]]
	rec.mu.Unlock()
	if d == nil {
		return nil
	}
	d.load(rec)
	if d.err != nil {
		return d.err
	}
	return fmt.Errorf("%s lists no code at these addresses at the time", d.file.File.Path)
}

func (d *dump) load(rec *Recording) {
	d.once.Do(func() {
		if d.file, d.err = d.open(rec.finder); d.err != nil {
			return
		}
		d.file.Assume(rec.Arch)
		if d.index, d.err = d.file.Index(rec.clockFor(d.file)); d.err != nil {
			return
		}
		d.err = d.file.Damage
		d.objects = make([]atomic.Pointer[input.Object], len(d.file.Codes))
		rec.mu.Lock()
		defer rec.mu.Unlock()
		d.ambiguous = rec.objects.add(input.Object{Kind: input.JIT, Path: d.marker.Path, PID: d.pid, Dump: d.file})
	})
}

func (d *dump) open(finder *locate.Finder) (*jit.Dump, error) {
	path := locate.Undeleted(d.marker.Path)
	if copied := finder.Copy(path); copied != "" {
		return openDump(copied)
	}
	recorded := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && locate.SameInode(info, d.marker.Inode.Number)
	}
	// Only the inode tells a container that still runs from a later process with its pid.
	inside := fmt.Sprintf("/proc/%d/root%s", d.pid, path)
	if d.marker.Inode.Number != 0 && !recorded(path) && recorded(inside) {
		path = inside
	}
	file, err := openDump(path)
	if err == nil && !locate.SameInode(file.File.Info, d.marker.Inode.Number) {
		return nil, fmt.Errorf("%s is not the jitdump that was recorded; if it is a copy of that, put it under --symfs DIR", path)
	}
	return file, err
}

func openDump(path string) (*jit.Dump, error) {
	file, err := jit.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the jitdump %s does not exist; put a copy under --symfs DIR", path)
	}
	return file, err
}

// clockFor returns what turns a dump's times into the recording's, or nil if they are from unrelated clocks.
func (rec *Recording) clockFor(file *jit.Dump) func(uint64) uint64 {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	attr := &rec.Header.Events[0].Attr
	chosen := attr.Flags&perfdata.AttrUseClockID != 0
	switch {
	case !rec.timed:
	case file.CounterTime && !chosen && rec.facts.timeConv != nil:
		return rec.facts.timeConv.Time
	case !file.CounterTime && chosen && attr.ClockID == perfdata.ClockMonotonic:
		return func(time uint64) uint64 { return time }
	}
	return nil
}

func (d *dump) site(rec *Recording, addr, time uint64) (input.Site, bool) {
	d.load(rec)
	if d.index == nil {
		return input.Site{}, false
	}
	n, offset := d.index.Find(addr, time)
	if n < 0 {
		return input.Site{Object: d.ambiguous, Offset: image.Offset(addr)}, n == jit.Ambiguous
	}
	code, object := &d.file.Codes[n], &d.objects[n]
	if object.Load() == nil {
		rec.mu.Lock()
		if object.Load() == nil {
			object.Store(rec.objects.add(input.Object{
				Kind: input.JIT, Path: d.marker.Path, PID: d.pid, Start: code.Addr, Size: code.Size, Born: uint64(n), Dump: d.file, Code: code,
			}))
		}
		rec.mu.Unlock()
	}
	return input.Site{Object: object.Load(), Offset: image.Offset(code.Addr + offset)}, true
}
