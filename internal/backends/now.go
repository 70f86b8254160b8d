package backends

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/objdump"
)

// FillNow fills a listing unless that needs objdump, which is too costly to start for one. Then it reports false, and
// the listing, with no text, should wait to be filled with others. A caller that takes listings one by one can so reuse
// the memory of most.
func FillNow(chain disasm.Chain, l *disasm.Listing) (bool, error) {
	at := slices.IndexFunc(chain.Backends, func(b disasm.Backend) bool {
		_, is := b.(*objdump.Backend)
		return is
	})
	if at == 0 {
		return false, nil
	}
	var wire tripwire
	if at > 0 {
		chain.Backends = append(chain.Backends[:at:at], &wire)
	}
	err := chain.Fill(l)
	if wire.tripped {
		l.Reset(l.Code)
	}
	return !wire.tripped, err
}

// tripwire is a backend that only notes that it was needed.
type tripwire struct{ tripped bool }

func (*tripwire) Name() string { return "" }

func (t *tripwire) Fill([]*disasm.Listing, disasm.Syntax) error {
	t.tripped = true
	return nil
}
