package pack

import (
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/perfdata"
)

type offsets map[image.Offset]struct{}

// sites is a [profile.Counter] of the code that samples, their call chains and their branches are in.
type sites map[input.Site]struct{}

func (c sites) Add(s *input.Sample) {
	c[s.Site] = struct{}{}
	for _, frame := range s.AppendChain(nil) {
		c[frame.Site] = struct{}{}
	}
	for _, branch := range s.Branches {
		c[s.Resolve(branch.From)], c[s.Resolve(branch.To)] = struct{}{}, struct{}{}
	}
}

func (c sites) Merge(other sites) {
	for site := range other {
		c[site] = struct{}{}
	}
}

func reachedSites(rec *perf.Recording, pass input.Pass) (map[*input.Object]offsets, error) {
	all, err := profile.Count(rec, pass, perfdata.FieldCallchain|perfdata.FieldBranchStack, func() sites { return sites{} })
	reached := map[*input.Object]offsets{}
	for site := range all {
		if reached[site.Object] == nil {
			reached[site.Object] = offsets{}
		}
		reached[site.Object][site.Offset] = struct{}{}
	}
	return reached, err
}
