package explain

import (
	"slices"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
)

// A caller's frame has the last byte of its call, and a finding stands beside the start of an instruction.
func TestFindingStandsBesideItsCall(t *testing.T) {
	p := profiletest.Read(Request(), profiletest.Of("main;run;malloc 60", "main;run;step 40")...)
	chain := disasm.Chain{Backends: []disasm.Backend{builtin.Backend{}}}
	x := Explain(listing.New(p, nil, listing.Options{Chain: chain, Names: profiletest.Names()}))
	if len(x.Findings) != 1 || x.Findings[0].Function != "run" || x.Findings[0].Costs.Samples() != 60 {
		t.Fatalf("got %+v", x.Findings)
	}
	found := x.Findings[0]
	if !slices.ContainsFunc(found.Evidence[0].Insts, func(in disasm.Inst) bool { return in.Addr == found.Origin.Addr }) {
		t.Errorf("no instruction starts at %#x", found.Origin.Addr)
	}
	if len(x.Unexplained) != 1 || x.Unexplained[0].Function != "step" || x.Unexplained[0].Costs.Samples() != 40 {
		t.Errorf("unexplained: %+v", x.Unexplained)
	}
}
