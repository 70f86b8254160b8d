package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// Proof is what a recording shows to be at a place.
type Proof uint8

// The kinds of proof.
const (
	NoProof  Proof = iota
	Executed       // the start of an instruction
	Called         // the last byte of a call
	Branched       // the start of a branch
)

// ProofOf returns what a frame of a call chain shows to be at its [input.PC.Instruction].
func ProofOf(role input.Role) Proof {
	return [...]Proof{input.Interrupted: Executed, input.Return: Called, input.Call: NoProof}[role]
}

// Evidence is a choice of places in one object, by what the recording shows to be there.
type Evidence [Branched + 1]choice

// Add offers a place.
func (e *Evidence) Add(offset image.Offset, proof Proof) { e[proof].add(offset) }

// choice keeps the offsets that have the lowest hashes, which spreads them evenly whatever their order.
type choice struct {
	offsets []image.Offset
	above   uint64 // how many of the highest hashes cannot get in
}

func scramble(offset image.Offset) uint64 { return uint64(offset) * 0x9e3779b97f4a7c15 }

func (c *choice) add(offset image.Offset) {
	if ^scramble(offset) >= c.above {
		c.offsets = append(c.offsets, offset)
	}
	if len(c.offsets) >= 2*maxTested {
		c.trim()
	}
}

func (c *choice) trim() {
	slices.SortFunc(c.offsets, func(a, b image.Offset) int { return cmp.Compare(scramble(a), scramble(b)) })
	c.offsets = slices.Compact(c.offsets)
	if len(c.offsets) >= maxTested {
		c.offsets = c.offsets[:maxTested]
		c.above = ^scramble(c.offsets[maxTested-1])
	}
}

// with returns the choice among the offsets and some more, in order.
func (c choice) with(more []image.Offset) []image.Offset {
	c.offsets = slices.Concat(c.offsets, more)
	c.trim()
	slices.Sort(c.offsets)
	return c.offsets
}

// Witnesses is implemented by [Images] that know of calls and branches in an object beyond those that a query read.
type Witnesses interface {
	Witnesses(*input.Object) (calls, branches []image.Offset)
}

// A trial holds an image that no build id vouches for to the places that execution was at.
type trial struct {
	binary atomic.Pointer[Binary]

	mu                          sync.Mutex
	executed, returns, branches score
	names                       score // of the functions, in a recording that lists them
	stray                       bool  // some sampled address was in no function
}

// score counts the places that were tested, those that were not what the recording says, and those that were and in
// other code might not have been.
type score struct {
	tested, wrong, telling int
	seen                   map[image.Offset]bool
}

// failed reports whether more than one place in so many was wrong.
func (s score) failed(tolerance int) bool { return s.wrong*tolerance > s.tested }

// disproved weighs the evidence. In the true file next to no sample misses. But a broken chain can hold any number, and
// an interrupt is recorded as a branch, so those count only where the samples say little, and against a file that has
// the recorded inode only if there are many.
func (t *trial) disproved(img *image.Image) bool {
	const (
		fewWrong, someWrong, mostWrong = 50, 4, 2
		many                           = 16
	)
	switch {
	case t.executed.failed(fewWrong), t.stray && t.executed.tested == 0:
		return true
	case t.executed.telling >= conclusive:
		return false
	case img.Guessed:
		return t.returns.failed(someWrong) || t.branches.failed(someWrong)
	}
	return t.returns.wrong >= many && t.returns.failed(mostWrong) || t.branches.wrong >= many && t.branches.failed(mostWrong)
}

// confirmed reports whether other code would hardly have passed. By chance about one address in three starts an
// instruction where their lengths vary, and one instruction in ten is a branch or a call.
func (t *trial) confirmed() bool {
	return t.executed.telling+2*(t.returns.telling+t.branches.telling+t.names.telling) >= 4
}

// Unproven reports whether a binary's image is in use though nothing proves that it is the code that ran.
func (b *Binary) Unproven() bool { return b.Image != nil && b.Image.Unproven }

// Vet holds an unproven image to more evidence, and returns the binary. If that shows the image to be another
// build, the object has none from then on.
func (r *Resolver) Vet(object *input.Object, evidence Evidence) *Binary {
	t := r.trial(object)
	t.mu.Lock()
	defer t.mu.Unlock()
	b := t.binary.Load()
	if !b.Unproven() {
		return b
	}
	t.stray = test(b, evidence[Executed].with(nil), &t.executed, startsInstruction, hasSeveralLengths) || t.stray
	if t.executed.telling < conclusive {
		var calls, branches []image.Offset
		if w, ok := r.images.(Witnesses); ok {
			calls, branches = w.Witnesses(object)
		}
		always := func(*disasm.Listing) bool { return true }
		test(b, withoutEntries(b, evidence[Called].with(calls)), &t.returns, endsCall, always)
		test(b, evidence[Branched].with(branches), &t.branches, startsBranch, always)
	}

	doubt := "nothing in it confirms that " + b.Image.File + " holds the code that ran; record with -g or --buildid-mmap, " +
		"or pass --trust-files if you know that it does"
	r.notes.remove(doubt)
	switch {
	case t.disproved(b.Image):
		reason := cmp.Or(b.Image.Doubt, fmt.Errorf("the recording has no build id for %s, and its samples, calls or branches do not fall on "+
			"that file's instructions, so it is another build; supply the recorded one with --binary or --symfs, or use --trust-files", b.Image.File))
		t.binary.Store(b.withoutCode(reason))
	case b.Image.Guessed && t.executed.tested > 0 && !t.confirmed():
		r.notes.add(doubt)
	}
	return t.binary.Load()
}

const (
	// maxTested is enough places of a kind to tell two builds apart. Each costs the decoding of a function.
	maxTested = 256
	// conclusive is enough samples on the starts of instructions to need no other evidence.
	conclusive = 32
)

// withoutEntries drops the return addresses that are the start of a function. No call leaves those: they are signal
// trampolines, or pointers that a broken chain picked up.
func withoutEntries(b *Binary, calls []image.Offset) []image.Offset {
	return slices.DeleteFunc(calls, func(offset image.Offset) bool {
		addr, _ := b.Image.Address(offset + 1)
		f, ok := b.Image.Function(addr)
		return ok && f.Addr == addr
	})
}

// test scores some offsets, and reports whether one of them was in no function. In a stream, it stops once
// it has seen enough.
func test(b *Binary, offsets []image.Offset, s *score, fits func(*disasm.Listing, disasm.Addr) bool, tells func(*disasm.Listing) bool) (stray bool) {
	if len(s.seen) >= maxTested {
		return false
	}
	if s.seen == nil {
		s.seen = map[image.Offset]bool{}
	}
	var locator Locator
	var body Body
	var usable, telling bool
	for _, offset := range offsets {
		if s.seen[offset] {
			continue
		}
		s.seen[offset] = true
		l := locator.Code(b, offset)
		if l.Function == nil {
			stray = true
			continue
		}
		if l.Function != body.function {
			usable = body.Decode(l.Function, nil) == nil && !body.Provisional()
			telling = tells(&body.Listing)
		}
		if !usable {
			continue
		}
		s.tested++
		if !fits(&body.Listing, l.Addr) {
			s.wrong++
		} else if telling {
			s.telling++
		}
	}
	return stray
}

// testNames returns an error if an unproven binary's functions are not those that the recording lists. A symbol may add
// a suffix, such as .abi0.
func (t *trial) testNames(b *Binary) error {
	const someWrong = 4
	if !b.Unproven() || b.Locations == nil {
		return nil
	}
	var locator Locator
	listed := b.Locations()
	for i := 0; i < len(listed); i += 1 + len(listed)/maxTested {
		name := listed[i].Function()
		l := locator.Code(b, listed[i].Offset)
		f := l.Function
		if l.Image != nil && (f == nil || f.Symbol.Name == "") {
			continue // it may only be stripped
		}
		t.names.tested++
		if f != nil && (strings.HasPrefix(f.Name(), name) || NewPattern(name).Names(f)) {
			t.names.telling++
		} else {
			t.names.wrong++
		}
	}
	if !t.names.failed(someWrong) {
		return nil
	}
	return fmt.Errorf("the profile has no build id, and %s does not have its functions at its addresses, so that is another build; "+
		"name the one that ran with --binary FILE, or use --trust-files", b.Image.File)
}

// hasSeveralLengths reports whether an aligned address can miss the starts of the instructions. On arm64 none can.
func hasSeveralLengths(l *disasm.Listing) bool {
	return slices.ContainsFunc(l.Insts, func(inst disasm.Inst) bool { return inst.End()-inst.Addr != l.Insts[0].End()-l.Insts[0].Addr })
}

func startsInstruction(l *disasm.Listing, addr disasm.Addr) bool { return l.Begins(addr) }

func endsCall(l *disasm.Listing, addr disasm.Addr) bool {
	i, ok := l.Index(addr)
	return ok && l.Insts[i].Flow == disasm.Call && l.Insts[i].End() == addr+1
}

func startsBranch(l *disasm.Listing, addr disasm.Addr) bool {
	i, ok := l.Index(addr)
	return ok && l.Insts[i].Addr == addr && l.Insts[i].Flow != disasm.Next
}
