package perf

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/image/jit"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
)

// To get huge pages, a program copies its text to memory that has no file, and puts that at the same address. The
// kernel records no unmapping, so that looks much like a JIT compiler being given the addresses of a library that has
// been unloaded.

// hugePage divides every size of huge page that is used for text.
const hugePage = 2 << 20

// movedText returns the stretch of a file that a new mapping shows to have been moved, or an empty mapping. A
// listed mapping is one that perf found in a process that was already running, where nothing is stale.
func (m *machine) movedText(p *process, added mapping, listed bool) mapping {
	switch {
	case isCopy(&added), added.object.Kind == input.Anonymous: // the copy may be writable at first
		return m.textUnder(p, added, listed)
	}
	// A listing has the copy and then the rest of the text, whose addresses are reserved from the file's start on.
	gap := p.space.find(added.start - 1)
	if !isText(&added) || gap == nil || !isCopy(gap) || gap.end-gap.start > added.start+added.bias {
		return mapping{}
	}
	moved := added.over(gap.start, gap.end)
	before := p.space.find(gap.start - 1)
	if before != nil && before.object == added.object && before.bias == added.bias {
		m.rec.objects.addText(added.over(before.start, added.end))
		return moved
	}
	if !isHuge(gap) {
		return mapping{}
	}
	m.rec.objects.addText(added.over(gap.start, added.end))
	return moved
}

// textUnder returns the text whose place a copy takes.
func (m *machine) textUnder(p *process, copied mapping, listed bool) mapping {
	text := p.space.first(copied)
	if text == nil && listed && copied.code && isHuge(&copied) {
		// What follows the start of a file's text is more of that file.
		if head := p.space.find(copied.start - 1); head != nil && isText(head) {
			m.rec.objects.addText(head.over(head.start, copied.end))
			return head.over(copied.start, copied.end)
		}
	}
	if text == nil || !isText(text) {
		return mapping{}
	}
	// The kernel joins neighbouring copies, and announces them again as one.
	moved := text.over(max(text.start, copied.start), text.end)
	for moved.end < copied.end {
		next := p.space.find(moved.end)
		if next == nil || next.bias != text.bias || next.object.Path != text.object.Path {
			break
		}
		moved.end = next.end
	}
	moved.end = min(moved.end, copied.end)
	// A loader rounds the text out to whole pages at most. An unpacker's output is larger.
	rounded := moved.start-copied.start < hugePage && copied.end-moved.end < hugePage && isHuge(&copied)
	inside := moved.start == copied.start && moved.end == copied.end
	switch {
	case text.object == p.program && (inside || rounded):
		return moved
	case inside && copied.code && isHuge(&copied) && !m.compiles(p, copied.object):
		moved.object = m.rec.objects.presumedCopy(text.object)
		return moved
	}
	return mapping{}
}

func isHuge(m *mapping) bool { return (m.start|m.end)%hugePage == 0 }

func isText(m *mapping) bool {
	return m.code && m.object.Kind == input.File && !isCopy(m) && !jit.IsDump(m.object.Path)
}

// isCopy reports whether a mapping is of memory that text could have been copied to. For libhugetlbfs that is a file.
func isCopy(m *mapping) bool {
	return m.code && (m.object.PerfMap != "" || strings.Contains(m.object.Path, "/libhugetlbfs.tmp."))
}

// compiles reports whether a process shows signs of a JIT compiler.
func (m *machine) compiles(p *process, memory *input.Object) bool {
	_, err := os.Stat(cmp.Or(m.rec.finder.Copy(memory.PerfMap), memory.PerfMap))
	return p.dumps != nil || err == nil
}

// addText notes how a file was mapped before a part of it was moved.
func (o *objects) addText(m mapping) {
	o.addMapping(m.object, locate.Mapping{Start: m.start, Size: m.end - m.start, Offset: m.start + m.bias})
}

// presumedCopy keeps what may be a library's moved text apart from the library, so that the samples there can
// disprove it.
func (o *objects) presumedCopy(library *input.Object) *input.Object {
	if library.Presumed {
		return library
	}
	if o.copies[library] == nil {
		presumed := *library
		presumed.Presumed = true
		made := o.add(presumed)
		o.mappers[made] = slices.Clone(o.mappers[library])
		o.mappings[made] = slices.Clone(o.mappings[library])
		o.copies[library] = made
	}
	return o.copies[library]
}
