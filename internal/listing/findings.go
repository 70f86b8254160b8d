package listing

import (
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/profile"
)

// Finding is a reason why some code is slow. It is a [Remark] on its origin, and on its evidence if that is
// in another function.
type Finding struct {
	Cause      findings.Kind
	Confidence findings.Confidence
	Costs      profile.Costs
	// Percent is of the whole of the event that was explained.
	Percent float64
	// Origin is the instruction to blame in the user's own code, if any is known.
	Origin Address
	Binary string
	findings.Line
	// Source is the text of the line, if that can be had.
	Source       string
	Text, Advice string
	Evidence     []Evidence
}

// Address is an instruction, or with no image a place in no known code.
type Address struct {
	Image *image.Image
	Addr  disasm.Addr
}

// Evidence is an instruction of a function that has been built.
type Evidence struct {
	*Function
	Index int
}

// Address returns where the instruction is.
func (e Evidence) Address() Address { return Address{e.Image, e.Insts[e.Index].Addr} }

// IsBeside reports whether another instruction is in the same function.
func (e Evidence) IsBeside(other Address) bool { return e.Image == other.Image && e.Holds(other.Addr) }

// Addresses returns the instructions that the finding stands beside.
func (f *Finding) Addresses() []Address {
	if len(f.Evidence) > 0 && !f.Evidence[0].IsBeside(f.Origin) {
		return []Address{f.Origin, f.Evidence[0].Address()}
	}
	return []Address{f.Origin}
}

// Kind implements [Remark].
func (*Finding) Kind() RemarkKind { return FindingRemark }

// WithFindings returns a catalog whose functions have some findings among their remarks. It calls find on first need.
func (c *Catalog) WithFindings(find func() []*Finding) *Catalog {
	other := *c
	other.findings = sync.OnceValue(find)
	return &other
}

// Findings returns the causes that have been found, the largest first.
func (c *Catalog) Findings() []*Finding {
	if c.findings == nil {
		return nil
	}
	return c.findings()
}

// placeFindings gives each instruction the largest finding that stands beside it.
func (f *Function) placeFindings() {
	for _, finding := range slices.Backward(f.catalog.Findings()) {
		for _, at := range finding.Addresses() {
			if i, ok := f.Index(at.Addr); ok && at == (Address{f.Image, f.Insts[i].Addr}) {
				f.edit(i).finding = finding
			}
		}
	}
}

// Finding returns the finding that stands beside instruction i, or nil.
func (f *Function) Finding(i int) *Finding { return f.Stats(i).finding }
