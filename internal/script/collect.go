package script

import (
	"slices"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/perfdata"
)

const (
	// batchSamples and batchRefs limit a batch: enough to be worth a hand-over, and little enough to stay in cache.
	batchSamples = 2048
	batchRefs    = 32 << 10
	// freshScale enlarges a batch that has many new spots, which are worked out more quickly among their neighbours.
	freshScale = 8
	// maxSpots bounds memory. Programs have fewer hot places; past it, what is known is forgotten and found again.
	maxSpots = 1 << 18
	// maxBlock is more straight code than lies between two branches of a stack that has lost none.
	maxBlock = 16 << 10
)

// batch is consecutive samples. Their slices point into its own.
type batch struct {
	samples  []Sample
	refs     []Ref
	branches []Branch
	blocks   []Block
	fresh    []*Spot // those that no earlier batch has
	forgets  bool    // it has no spot of an earlier batch
}

// A collector copies samples into batches, and gives each distinct place one spot.
type collector struct {
	*Options
	*batch
	rec   *perf.Recording
	spots intern.Table[key, *Spot]
	spare []Spot

	inside, under *resolve.Selector // by Symbols and by Caller
}

func (c *collector) start(b *batch) {
	*b = batch{b.samples[:0], b.refs[:0], b.branches[:0], b.blocks[:0], b.fresh[:0], len(c.spots.Entries) > maxSpots}
	c.batch = b
	if b.forgets {
		c.spots = intern.Table[key, *Spot]{}
	}
}

func (c *collector) isFull() bool {
	most := batchSamples
	if 8*len(c.fresh) > len(c.samples) {
		most *= freshScale
	}
	return len(c.samples) >= most || len(c.refs)+len(c.branches)+len(c.blocks) >= batchRefs
}

func (c *collector) spot(k key) *Spot {
	spot := c.spots.At(k.site.Hash(uint64(k.span)<<3|uint64(k.Use)), k)
	if *spot == nil {
		if len(c.spare) == 0 {
			c.spare = make([]Spot, 128)
		}
		*spot, c.spare = &c.spare[0], c.spare[1:]
		(*spot).key = k
		c.fresh = append(c.fresh, *spot)
	}
	return *spot
}

// keeps shows every sample to the caller's selector, as a profile does, since what that meets decides what the name means.
func (c *collector) keeps(s *input.Sample, chain []input.PC) bool {
	return (c.under == nil || c.under.Keeps(s, resolve.CallersOf(s, chain))) &&
		c.DSOs.Include(s.Site.Object) &&
		(c.inside == nil || c.inside.Keeps(s, nil))
}

func (c *collector) add(s *input.Sample, chain []input.PC) {
	fields := c.Fields[s.Event]
	if len(c.samples) == cap(c.samples) {
		c.samples = slices.Grow(c.samples, max(batchSamples, (freshScale-1)*len(c.samples)))
	}
	c.samples = c.samples[:len(c.samples)+1]
	out := &c.samples[len(c.samples)-1]
	*out = Sample{} // a literal would be made on the stack, and to copy it from there stalls the processor
	out.Fields = fields
	out.Event = s.Event
	out.PID, out.TID, out.CPU = s.PID, s.TID, s.CPU
	out.Time, out.Period, out.Weight = s.Time, s.Period, s.Weight
	out.At = Ref{c.spot(key{site: s.Site, Fields: fields, Use: Sampled}), s.IP}
	out.Data.Address = s.Addr
	if fields.Has(Comm) {
		out.Comm = s.Comm()
	}
	attr := &c.rec.Header.Events[s.Event].Attr
	if fields.Has(Addr) && fields.Has(Sym|DSO) && isPageFault(attr) {
		out.Data.Spot = c.spot(key{site: s.Resolve(s.Addr), Fields: fields, Use: Accessed})
	}
	if fields.Has(Chain) {
		out.Chain = c.addChain(chain, fields)
	}
	if attr.SampleType&perfdata.FieldBranchStack == 0 {
		return
	}
	if fields.Has(AnyBranch) {
		out.Branches = c.addBranches(s, fields)
	}
	if fields.Has(AnyBlock) {
		out.Blocks = c.addBlocks(s, fields)
	}
}

func isPageFault(attr *perfdata.Attr) bool {
	const all, minor, major = 2, 5, 6 // the kernel's PERF_COUNT_SW_PAGE_FAULTS constants
	return attr.Type == perfdata.PMUSoftware && (attr.Config == all || attr.Config == minor || attr.Config == major)
}

func (c *collector) addChain(chain []input.PC, fields Fields) []Ref {
	if c.MaxStack > 0 {
		chain = chain[:min(len(chain), c.MaxStack)]
	}
	first := len(c.refs)
	for i := range chain {
		pc, use := &chain[i], Frame
		if pc.Role == input.Return {
			use = Return
		}
		c.refs = append(c.refs, Ref{c.spot(key{site: pc.Site, Fields: fields, Use: use}), pc.Addr})
	}
	return c.refs[first:]
}

func (c *collector) addBranches(s *input.Sample, fields Fields) []Branch {
	first := len(c.branches)
	end := func(addr uint64) Ref {
		if !fields.Has(BrStackSym | DSO) {
			return Ref{Address: addr}
		}
		return Ref{c.spot(key{site: s.Resolve(addr), Fields: fields, Use: BranchEnd}), addr}
	}
	for _, b := range s.Branches {
		c.branches = append(c.branches, Branch{end(b.From), end(b.To), b.Flags})
	}
	return c.branches[first:]
}

func (c *collector) addBlocks(s *input.Sample, fields Fields) []Block {
	branches := s.Branches
	if len(branches) == 0 {
		return nil
	}
	if c.MaxBlocks > 0 && len(branches) > c.MaxBlocks {
		branches = branches[:c.MaxBlocks+1]
	}
	straight := c.rec.Events[s.Event].Branches == input.EveryBranch
	block := func(start, last uint64) Block {
		site := s.Resolve(last)
		if straight && start != 0 && last-start <= maxBlock {
			from := s.Resolve(start)
			if from.Object == site.Object && uint64(site.Offset-from.Offset) == last-start {
				return Block{Ref: Ref{c.spot(key{from, fields, uint16(last - start), Straight}), start}, Entered: true}
			}
		}
		return Block{Ref: Ref{c.spot(key{site, fields, 0, Straight}), last}}
	}
	first, landed := len(c.blocks), uint64(0)
	for _, b := range slices.Backward(branches) {
		if b.Flags&perfdata.NotTaken == 0 && b.From|b.To != 0 {
			next := block(landed, b.From)
			next.Branches, next.Flags = true, b.Flags
			c.blocks = append(c.blocks, next)
			landed = b.To
		}
	}
	// A precise sample can be the newest branch itself. After an aborted transaction nothing more is known to have run.
	if newest := branches[0]; newest.From != s.IP && newest.Flags&perfdata.Aborted == 0 {
		c.blocks = append(c.blocks, block(landed, s.IP))
	}
	return c.blocks[first:]
}
