package diff

import (
	"fmt"
	"slices"
	"strings"
	"time"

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
	// blamed holds the samples that are compared, each at its cause.
	blamed *profile.Profile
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
func (s *Side) cost(costs profile.Costs) Amount {
	a := s.amount(costs.At(s.event), 0)
	a.runs = nil
	return a
}

// amountOf returns the cost of a count of the compared event.
func (s *Side) amountOf(count *profile.Count) Amount {
	return s.amount(count.Cost, s.runOf(count))
}

func (s *Side) runOf(count *profile.Count) int { return int(s.Catalog.Labels[count.Labels].Run) - 1 }

// amount is a cost in one run. Where no periods were recorded, each sample counts as one.
func (s *Side) amount(c profile.Cost, run int) Amount {
	if c.Samples == 0 {
		return Amount{}
	}
	if s.Catalog.Events[s.event].Total.Period == 0 {
		c.Period = c.Samples
	}
	a := s.measured(float64(c.Period), float64(c.Period)/float64(c.Samples), run)
	a.Samples = c.Samples
	return a
}

// measured is a period in one run that was counted in steps of some weight.
func (s *Side) measured(period, weight float64, run int) Amount {
	a := Amount{Period: period / float64(s.Runs())}
	a.squares = a.Period * weight
	if s.Runs() > 1 {
		a.runs = make([]float64, s.Runs())
		a.runs[run] = period
	}
	return a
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
	return part
}
