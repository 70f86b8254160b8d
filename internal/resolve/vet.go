package resolve

import (
	"cmp"
	"fmt"
	"slices"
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

// Evidence is places in one object, by what the recording shows to be there.
type Evidence [Branched + 1][]image.Offset

// Add adds a place.
func (e *Evidence) Add(offset image.Offset, proof Proof) { e[proof] = append(e[proof], offset) }

// A trial holds an image that only its name vouches for to the places that execution was at.
type trial struct {
	binary atomic.Pointer[Binary]

	executed, returns, branches score
	stray                       bool // some sampled address was in no function
}

// score counts the places that were tested, and those that were not what the recording says.
type score struct{ tested, wrong int }

// failed reports whether more than one place in so many was wrong.
func (s score) failed(tolerance int) bool { return s.wrong*tolerance > s.tested }

// Unproven reports whether a binary's image is in use though nothing proves that it is the code that ran.
func (b *Binary) Unproven() bool { return b.Image != nil && b.Image.Unproven }

// Vet holds an unproven image to more evidence, and returns the binary. If that shows the image to be another
// build, the object has none from then on. Calls for one object must not overlap.
func (r *Resolver) Vet(object *input.Object, evidence Evidence) *Binary {
	t := r.trial(object)
	b := t.binary.Load()
	if !b.Unproven() {
		return b
	}
	t.stray = test(b, evidence[Executed], &t.executed, startsInstruction) || t.stray
	test(b, evidence[Called], &t.returns, endsCall)
	test(b, evidence[Branched], &t.branches, startsBranch)

	// In the true file next to no sample misses. But a broken chain can hold any number, and an interrupt is
	// recorded as a branch.
	const fewWrong, mostWrong = 50, 2
	if t.executed.failed(fewWrong) || t.branches.failed(mostWrong) || t.returns.failed(mostWrong) || t.stray && t.executed.tested == 0 {
		rejected := r.Unopened(object)
		rejected.Err = cmp.Or(b.Image.Doubt, fmt.Errorf("the recording has no build id for %s, and its samples do not fall on "+
			"that file's instructions, so it is another build; supply the recorded one with --symfs, or use --trust-files", b.Image.File))
		t.binary.Store(rejected)
	}
	return t.binary.Load()
}

// maxTested is enough places to tell two builds apart. Each costs the decoding of a function.
const maxTested = 256

// test scores an even choice of the offsets, and reports whether one of them was in no function.
func test(b *Binary, offsets []image.Offset, s *score, fits func(*disasm.Listing, disasm.Addr) bool) (stray bool) {
	slices.Sort(offsets)
	offsets = slices.Compact(offsets)
	var locator Locator
	var body Body
	var err error
	for i := 0; i < len(offsets); i += 1 + len(offsets)/maxTested {
		l := locator.Code(b, offsets[i])
		if l.Function == nil {
			stray = true
			continue
		}
		if l.Function != body.function {
			err = body.Decode(l.Function, nil)
		}
		if err != nil || body.Provisional() {
			continue
		}
		s.tested++
		if !fits(&body.Listing, l.Addr) {
			s.wrong++
		}
	}
	return stray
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
