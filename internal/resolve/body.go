package resolve

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/analysis/flow"
	"github.com/hotasm/hotasm/internal/image"
)

// Body is the instructions of a function, which are known by their index in Insts. What follows from them is worked
// out on first use, so a Body is for one goroutine at a time.
type Body struct {
	disasm.Listing
	// Analyzed is nil until [Body.Accesses] is needed. It can be kept, and put back after the same code is decoded again.
	Analyzed *datatype.Accesses

	function *Function
	graph    flow.Graph
	hasGraph bool
	blamed   blame
}

// Decode makes the body, whose memory is reused, that of a function in which execution was seen at some addresses.
// The error is the reason why there is no code, or not enough.
func (b *Body) Decode(f *Function, executed []disasm.Addr) error {
	*b = Body{Listing: b.Listing, function: f, graph: b.graph}
	code, err := f.Code(executed)
	b.Reset(code)
	return err
}

// Code returns the function's code, if that reaches all of the addresses at which execution was seen.
func (f *Function) Code(executed []disasm.Addr) (disasm.Code, error) {
	code, err := f.Image.Code(f.Symbol.Addr, f.Symbol.End())
	if err != nil {
		return disasm.Code{}, err
	}
	if len(code.Bytes) == 0 || len(executed) > 0 && slices.Max(executed)-code.Addr >= disasm.Addr(len(code.Bytes)) {
		return disasm.Code{}, fmt.Errorf("%s ends before the code that was sampled; it may be cut short, so copy it again", f.Image.File)
	}
	if f.Image.Patched == nil || !f.Image.Patched(code.Addr) {
		code.Starts = executed
	}
	return code, nil
}

// Graph returns the function's blocks, jumps and loops.
func (b *Body) Graph() *flow.Graph {
	if !b.hasGraph {
		b.graph.Reset(&b.Listing, b.function.Image)
		b.hasGraph = true
	}
	return &b.graph
}

// Accesses returns what the instructions do to data.
func (b *Body) Accesses() *datatype.Accesses {
	if b.Analyzed == nil {
		b.Analyzed = datatype.Analyze(b.function.Image, &b.Listing, b.Graph())
	}
	return b.Analyzed
}

// Access returns what instruction i does to data.
func (b *Body) Access(i int) *datatype.Access { return b.Accesses().At(i) }

// Touched returns the data that a sample counts for, given the instruction that is to blame, and the image that
// describes its type. A recorded data address is surer than the analysis, and takes its place.
func (b *Body) Touched(cause int, recorded Variable) (datatype.Access, *image.Image) {
	access := b.sampledAccess(datatype.Fused(&b.Listing, b.Graph(), cause))
	if img, addr := recorded.place(); img != nil {
		if global := datatype.Global(img, addr); global.Type != nil {
			global.Mode = access.Mode
			return global, img
		}
	}
	return access, b.function.Image
}

// sampledAccess is [Body.Access] for the few instructions that have samples, which may not need the analysis at all.
func (b *Body) sampledAccess(i int) datatype.Access {
	if b.Analyzed == nil {
		if access, ok := datatype.Evident(b.function.Image, &b.Listing, i); ok {
			return access
		}
	}
	return *b.Access(i)
}
