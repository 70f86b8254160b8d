package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/unwind"
)

// cuts words each way in which a chain can stop short: the name of the root that such chains gather under, and the
// cause and the remedy, in which %s stands for the binaries where they stop.
var cuts = [...]struct{ root, why string }{
	unwind.DumpTooSmall: {"[stack dump too small]", "the stack is deeper than its dump; record with a larger one, up to --call-graph dwarf,65528"},
	unwind.CodeMissing:  {"[binary missing]", "unwinding needs the recorded build of %s; supply it with --symfs"},
	unwind.NoRules:      {"[no unwind rules]", "code in %s has neither unwind rules nor a frame pointer; build with -fasynchronous-unwind-tables, or install its debug symbols"},
	unwind.NoFramePointer: {"[no frame pointers]", "code in %s, or its caller, was built without frame pointers; " +
		"build with -fno-omit-frame-pointer, or record with --call-graph dwarf or hotasm record -g"},
	unwind.OtherStack: {"[another stack]", "code in %s switched stacks, and a dump holds only one; frame pointers (--call-graph fp) may lead further"},
	unwind.Broken:     {"[broken chain]", "in %s, the stack could not be read or did not hold a return address where one should be"},
}

// jitCut takes the place of the remedies that need a compiler's flags.
const jitCut = "compiled code in %s keeps no frame pointer; run java -XX:+PreserveFramePointer, " +
	"or record Python with hotasm record -g"

// gapName stands for a caller that frame pointers passed over, so that the one before it is not taken to have made the call.
const (
	gapName   = "[skipped frame]"
	gapOffset = image.Offset(len(cuts))
)

// cutImage has a function of one byte for each root, at the offset of its [unwind.End], and one for gaps.
func cutImage(object *input.Object) *image.Image {
	var roots []image.Symbol
	for end := unwind.Complete + 1; int(end) < len(cuts); end++ {
		roots = append(roots, image.Symbol{Name: cuts[end].root, Addr: disasm.Addr(end), Size: 1})
	}
	roots = append(roots, image.Symbol{Name: gapName, Addr: disasm.Addr(gapOffset), Size: 1})
	reason := errors.New("it is no code, but stands for the callers that some call chains lack")
	return &image.Image{
		Name: object.Path, Layout: image.Shifted(0), Symbols: image.TableOf(roots...), Text: image.NoText{Reason: reason}, Debug: image.NoDebug{},
	}
}

// ends counts how the chains of one walker end.
type ends struct {
	resolver      *Resolver
	chains, skips uint64
	cut           intern.Table[cutKey, uint64]
	outermost     intern.Table[input.Site, bool]
	_             [64]byte // keeps the next walker's counts out of this cache line
}

type cutKey struct {
	end    unwind.End
	object *input.Object
}

// ending is what is wrong with a chain.
type ending struct {
	end   unwind.End
	skips bool // see [unwind.Chain]
}

// count counts a chain whose last frame is in an object.
func (e *ends) count(ending ending, last *input.Object) {
	e.chains++
	if ending.skips {
		e.skips++
	}
	if ending.end != unwind.Complete {
		*e.cut.At(intern.Hash(uint64(ending.end), uint64(last.Index)), cutKey{ending.end, last})++
	}
}

// judge returns why a chain stops short of its root, given why it goes no further. Most C libraries keep no frame
// pointers, but what they do to start a thread is no loss.
func (e *ends) judge(chain []input.PC, end unwind.End) unwind.End {
	lastTwo := chain[max(0, len(chain)-2):]
	if end == unwind.Complete || end != unwind.DumpTooSmall && slices.ContainsFunc(lastTwo, e.isOutermost) {
		return unwind.Complete
	}
	return end
}

// isOutermost reports whether a frame is in main, or in a function of the C library that never returns.
func (e *ends) isOutermost(pc input.PC) bool {
	site := pc.Instruction()
	is, added := e.outermost.Add(site.Hash(0), site)
	if !added {
		return *is
	}
	if l := e.resolver.Binary(site.Object).Place(site.Offset); l.Image != nil {
		sym, ok := l.Image.Function(l.Addr)
		*is = ok && (sym.Name == "main" || pc.Role == input.Return && isLibc(site.Object) && neverReturns(l.Image, sym))
	}
	return *is
}

func isLibc(object *input.Object) bool {
	return slices.ContainsFunc([]string{"libc.so", "libc-", "libpthread", "ld-musl"}, func(prefix string) bool {
		return strings.HasPrefix(ShortName(object), prefix)
	})
}

func neverReturns(img *image.Image, sym image.Symbol) bool {
	code, err := img.Code(sym.Addr, sym.End())
	return err == nil && !slices.ContainsFunc(disasm.Decode(code).Insts, func(in disasm.Inst) bool { return in.Flow == disasm.Return })
}

// chainNotes says how many chains stop short, and why. The walkers must be at rest.
func (r *Resolver) chainNotes() (notes []string) {
	var chains, skips uint64
	var byEnd [len(cuts)]struct {
		count, jitted uint64
		binaries      map[string]uint64
	}
	for _, e := range r.ends {
		chains += e.chains
		skips += e.skips
		for _, cut := range e.cut.Entries {
			key, count := cut.Key, cut.Value
			sum := &byEnd[key.end]
			if sum.binaries == nil {
				sum.binaries = map[string]uint64{}
			}
			sum.count += count
			if key.object.Kind == input.JIT || key.object.Kind == input.Anonymous {
				sum.jitted += count
			}
			sum.binaries[ShortName(key.object)] += count
		}
	}
	share := func(n uint64) string {
		return fmt.Sprintf("%d of %d call chains (%.1f%%)", n, chains, 100*float64(n)/float64(chains))
	}
	for end, sum := range byEnd {
		if sum.count > 0 {
			why := cuts[end].why
			lacksFrames := unwind.End(end) == unwind.NoRules || unwind.End(end) == unwind.NoFramePointer
			if lacksFrames && 2*sum.jitted > sum.count {
				why = jitCut
			}
			why = strings.Replace(why, "%s", mostFrequent(sum.binaries), 1)
			notes = append(notes, fmt.Sprintf("%s end at %s: %s", share(sum.count), cuts[end].root, why))
		}
	}
	if skips > 0 {
		notes = append(notes, share(skips)+" may lack the caller of a function that had no frame of its own, as those with "+gapName+
			" do; --call-graph dwarf would record it")
	}
	return notes
}

func mostFrequent(counts map[string]uint64) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	return firstOf(names, 3)
}
