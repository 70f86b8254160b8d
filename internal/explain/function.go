package explain

import (
	"slices"
	"sort"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// function is a function in both sets of terms. Its code, its text and its source are each read on first need.
type function struct {
	findings.Function
	entry *listing.Entry // nil for code in no function
	// chosen is set if the catalog lists it, and holdsCopies if it lists only a function that was inlined in it.
	chosen, holdsCopies bool

	spans     []debuginfo.Span
	readSpans bool
	built     *listing.Function
}

func (t *translation) add(key functionKey, f *function) {
	f.Load = func() *findings.Code { return t.load(f) }
	t.functions[key] = f
	t.of[&f.Function] = f
}

func (t *translation) function(img *image.Image, sym image.Symbol) *function {
	key := functionKey{image: img, symbol: sym}
	if t.functions[key] == nil {
		t.add(key, &function{
			Function: findings.Function{Name: t.catalog.Names.Of(img, sym), Image: img.Name, Kernel: img.Kernel},
			entry:    t.catalog.EntryAt(img, sym.Addr),
		})
	}
	return t.functions[key]
}

// build returns the function's listing, or nil.
func (f *function) build(c *listing.Catalog) *listing.Function {
	if f.built == nil && f.entry != nil {
		f.built, _ = c.Bare().Build(f.entry) // the catalog's misses say why there is no code
	}
	return f.built
}

func (t *translation) load(f *function) *findings.Code {
	if f.entry == nil {
		return nil
	}
	counts, img := f.entry.Counts(), f.entry.Image
	body := new(resolve.Body)
	if err := body.Decode(f.entry.Function, t.catalog.AppendExecuted(nil, counts)); err != nil || body.Provisional() {
		return nil
	}
	code := &findings.Code{
		Listing: &body.Listing, Graph: body.Graph(), Snapshots: map[int][]findings.Snapshot{}, Counters: map[int]findings.Counters{},
		Callee: func(i int) *findings.Function { return t.callee(img, &body.Insts[i]) },
		Access: func(i int) datatype.Access {
			if t.catalog.Source == nil {
				return datatype.Access{}
			}
			return *body.Access(i)
		},
		Global: func(addr disasm.Addr) datatype.Access {
			if _, named := img.Symbol(addr); !named || t.catalog.Source == nil { // which spares reading every unit
				return datatype.Access{}
			}
			return datatype.Global(img, addr)
		},
	}
	for n := range counts {
		count := &counts[n]
		i, ok := body.Index(t.locations[count.Location].Addr)
		if !ok {
			continue
		}
		if n == 0 || count.Location != counts[n-1].Location {
			code.Snapshots[i] = slices.Concat(code.Snapshots[i], t.catalog.Snapshots[count.Location])
		}
		t.addMisses(code, i, count)
	}
	for _, branch := range t.branches[f.entry.Function] {
		if i, ok := body.Index(t.locations[branch.From].Addr); ok {
			counters := code.Counters[i]
			counters.Taken += branch.Taken
			counters.Mispredicted += branch.Mispredicted
			code.Counters[i] = counters
		}
	}
	return code
}

// missed is what an event counts the misses of.
type missed uint8

const (
	nothing missed = iota
	branches
	data
)

func missesOf(e *profile.EventSum) missed {
	name := strings.ToLower(e.Name)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case e.Trigger != input.Hardware:
		return nothing
	case has("branch-miss", "br_mis"):
		return branches
	case has("miss") && !has("icache", "l1i", "itlb", "frontend"):
		return data
	}
	return nothing
}

// addMisses notes a precise count of mispredictions or of misses of a cache, as a share of all events of its sort.
func (t *translation) addMisses(code *findings.Code, i int, count *profile.Count) {
	what := t.misses[count.Event]
	if what == nothing || !count.Exact {
		return
	}
	counters := code.Counters[i]
	share := float64(count.Samples) / float64(t.missTotals[what])
	if what == branches {
		counters.BranchMisses += share
	} else {
		counters.CacheMisses += share
	}
	code.Counters[i] = counters
}

// callee returns the function that an instruction leads to. A slot stands for the function whose name it has.
func (t *translation) callee(img *image.Image, in *disasm.Inst) *findings.Function {
	if in.Ref == disasm.NoRef || in.Flow == disasm.Next {
		return nil
	}
	target := in.Target
	if in.Ref == disasm.Operand && img.Pointer != nil {
		if sym, ok := img.Function(img.Pointer(target)); ok && sym.Addr == img.Pointer(target) {
			target = sym.Addr
		}
	}
	sym, ok := img.Function(target)
	if !ok {
		sym, ok = img.Symbol(target)
	}
	if !ok {
		return nil
	}
	return &t.function(img, sym).Function
}

// frame returns the innermost frame at a place that is the user's own, or else the innermost of all.
func (t *translation) frame(p findings.Point) resolve.InlineFrame {
	f := t.of[p.Function]
	if f.entry == nil || t.catalog.Source == nil || f.Kernel {
		return resolve.InlineFrame{}
	}
	if !f.readSpans {
		f.spans, f.readSpans = f.entry.Spans(), true
	}
	at := sort.Search(len(f.spans), func(n int) bool { return f.spans[n].End > p.Addr })
	if at == len(f.spans) || f.spans[at].Start > p.Addr {
		return resolve.InlineFrame{}
	}
	// Code that the compiler gave no line is taken to belong to the line before.
	for at > 0 && f.spans[at].Line == 0 {
		at--
	}
	innermost := resolve.FrameOf(&f.spans[at])
	for frame := innermost; ; frame = frame.Caller() {
		if t.catalog.Source.Own(f.entry.Image, frame.File) {
			return frame
		}
		if !frame.Inlined() {
			return innermost
		}
	}
}

// lineAt implements [findings.Profile.Line].
func (t *translation) lineAt(p findings.Point) findings.Line {
	f, frame := t.of[p.Function], t.frame(p)
	if frame.File == nil {
		return findings.Line{}
	}
	line := findings.Line{Function: f.Name, File: frame.File.Path, Number: int(frame.Line)}
	if frame.Inlined() {
		line.Function = f.entry.NameOf(frame)
	}
	return line
}

// isOwn implements [findings.Profile.Own]. The system's libraries are told by their paths, since their debug
// information is slow to read. Code with no source is told by its name.
func (t *translation) isOwn(p findings.Point) bool {
	f, finder := t.of[p.Function], t.catalog.Source
	installed := hasAnyPrefix(f.Image, "/usr/lib", "/lib/", "/lib32/", "/lib64/", "[")
	if f.entry == nil || f.Kernel || installed && (finder == nil || len(finder.OwnDirs) == 0) {
		return false
	}
	if frame := t.frame(p); frame.File != nil {
		return finder.Own(f.entry.Image, frame.File)
	}
	library := hasAnyPrefix(f.Name, "_", "runtime.", "sync.", "internal/", "syscall.", "std::", "core::", "alloc::")
	return len(f.spans) == 0 && !installed && !library && !strings.HasSuffix(f.Name, "@plt")
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
