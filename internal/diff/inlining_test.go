package diff

import (
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/testenv"
)

// lateDebug describes nothing before an address, as GCC 12 on arm64 does with the nops of -fpatchable-function-entry.
type lateDebug struct {
	image.Debug
	first disasm.Addr
}

func (d lateDebug) Spans(start, end disasm.Addr) ([]debuginfo.Span, error) {
	if end <= d.first {
		return nil, nil
	}
	return d.Debug.Spans(max(start, d.first), end)
}

func TestCopyGetsItsSamplesThoughItsHostStartsUndescribed(t *testing.T) {
	side := func() Side {
		p := profiletest.Read(profile.Request{}, profiletest.Of("step+1 2", "step+2 5", "step+3 9")...)
		step := p.Locations()[0].Function
		step.Image.Debug = lateDebug{step.Image.Debug, step.Symbol.Addr + 1}
		return Side{Catalog: listing.New(p, nil, listing.Options{Names: profiletest.Names(), Skid: resolve.SkidOne})}
	}
	d := testenv.Must(Compare(side(), side(), Options{Symbol: "mix"}))
	if got := d.Functions[0].New.Samples; got != 5 {
		t.Errorf("mix has %d samples, want the 5 that landed just after it", got)
	}
}
