package diff

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
)

// Side is the old or the new recordings.
type Side struct {
	Paths []string
	// Catalog is of a profile whose samples are told apart [profile.ByRun].
	Catalog *listing.Catalog
	// Vouched is set if the user has said where this build's source is, so that the age of the files is no matter.
	Vouched bool
	// Mapped are the files that were mapped, of which the catalog knows only those with samples.
	Mapped []Mapping

	event  int
	builds map[string]build // by the name of the image
	// compared holds the samples that are compared. In blamed, those whose row can depend on it are at their causes,
	// and there are stacks only with [Options.Children].
	compared, blamed *profile.Profile
	// rebuilt holds the images that the other side does not have in the same build, and named what [Options.Symbol] names.
	rebuilt map[*image.Image]bool
	named   []*listing.Entry
	ledger
}

// Name names the side's recordings.
func (s *Side) Name() string {
	if len(s.Paths) > 2 {
		return fmt.Sprintf("%s and %d more", s.Paths[0], len(s.Paths)-1)
	}
	return strings.Join(s.Paths, " and ")
}

// Event returns the side's name for the event that is compared.
func (s *Side) Event() string { return s.Catalog.Events[s.event].Name }

// Runs returns how many times the program was run.
func (s *Side) Runs() int { return max(1, len(s.Catalog.CommandRuns)) }

// Elapsed returns the mean time of a run by the clock, or zero if that is unknown.
func (s *Side) Elapsed() (sum time.Duration) {
	for _, run := range s.Catalog.CommandRuns {
		if run.Elapsed() == 0 {
			return 0
		}
		sum += run.Elapsed()
	}
	return sum / time.Duration(s.Runs())
}

// cost picks the compared event's cost from sums over all runs.
func (s *Side) cost(costs profile.Costs) Amount { return s.mean(s.periodOf(costs.At(s.event))) }

// periodOf gives each sample a period of one, where none were recorded.
func (s *Side) periodOf(c profile.Cost) profile.Cost {
	if s.Catalog.Events[s.event].Total.Period == 0 {
		c.Period = c.Samples
	}
	return c
}

func (s *Side) mean(c profile.Cost) Amount {
	if c.Samples == 0 {
		return Amount{}
	}
	period := float64(c.Period) / float64(s.Runs())
	return Amount{Samples: c.Samples, Period: period, squares: period * (float64(c.Period) / float64(c.Samples))}
}

func (s *Side) runOf(count *profile.Count) int { return int(s.Catalog.Labels[count.Labels].Run) - 1 }

// addCount adds a count of the compared event to a sum.
func (s *Side) addCount(sum *Amount, count *profile.Count) {
	s.addCost(sum, count.Cost, s.runOf(count))
}

// addCost adds a cost in one run to a sum.
func (s *Side) addCost(sum *Amount, c profile.Cost, run int) {
	c = s.periodOf(c)
	sum.add(s.mean(c))
	s.addToRun(sum, float64(c.Period), run)
}

func (s *Side) addToRun(sum *Amount, period float64, run int) {
	if s.Runs() == 1 {
		return
	}
	if sum.runs == nil {
		sum.runs = make([]float64, s.Runs())
	}
	sum.runs[run] += period
}

// LikeRuns returns a profile without the runs that cannot have done the same work as the rest: those that ended in
// another way than most, as by Ctrl-C, and if a filter chose samples by time or process, those of which it kept none.
func LikeRuns(p *profile.Profile, chosen bool) *profile.Profile {
	runs := p.CommandRuns
	endings := map[int32]int{}
	usual := runs[0].Status
	for _, run := range runs {
		endings[run.Status]++
		if endings[run.Status] > endings[usual] {
			usual = run.Status
		}
	}
	keep := slices.Repeat([]bool{!chosen}, len(runs))
	for _, count := range p.Counts {
		keep[p.Labels[count.Labels].Run-1] = true
	}
	notes := slices.Clone(p.Notes)
	for i, run := range runs {
		// A recording that does not know its runs has no ending to go by.
		if keep[i] && run.Status != usual && run.End != 0 && endings[usual] > 1 {
			keep[i] = false
			notes = append(notes, fmt.Sprintf("run %d of %d did not end as the others did, and is left out", i+1, len(runs)))
		}
	}
	if !slices.Contains(keep, false) {
		return p
	}
	part := p.KeepRuns(keep)
	part.Notes = notes
	part.Branches, part.Snapshots = p.Branches, p.Snapshots // or the causes that only they show would seem to be gone
	return part
}
