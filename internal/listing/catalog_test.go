package listing_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func catalogOf(samples ...profiletest.Sample) *listing.Catalog {
	chain := disasm.Chain{Backends: []disasm.Backend{builtin.Backend{}}}
	return listing.New(profiletest.Read(profiletest.Everything, samples...), nil, listing.Options{Chain: chain, Names: profiletest.Names(), Totals: true})
}

func titles(c *listing.Catalog) (names []string) {
	for _, e := range c.Entries {
		names = append(names, e.Title())
	}
	return names
}

func TestHotPassesOverWhatHasNoCode(t *testing.T) {
	if got := titles(catalogOf(profiletest.Of("schedule 500", "read 400", "gone 95", "main 5")...).HotParts()); !slices.Equal(got, []string{"main"}) {
		t.Errorf("got %q", got)
	}
}

func TestEverySampleIsShownOrMissedWhateverIsChosen(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		c := catalogOf(profiletest.Draw(t)...)
		before := titles(c)
		missed := c.AtLeast(30).HotParts().Account(nil).Missed.Samples()
		var shown uint64
		for _, e := range c.Entries {
			if f, err := c.Build(e); err == nil {
				shown += f.Sum(listing.Region{End: len(f.Insts)}).Samples()
			}
		}
		if shown+missed != c.Samples() || !slices.Equal(titles(c), before) {
			t.Fatalf("%d shown and %d missed of %d; %q became %q", shown, missed, c.Samples(), before, titles(c))
		}
	})
}

func TestNameSelectsInlinedCopies(t *testing.T) {
	c := testenv.Must(catalogOf(profiletest.Of("step+0 2", "step+3 5", "main")...).Named("mix"))
	if got := titles(c); !slices.Equal(got, []string{"mix inlined in step"}) || c.Entries[0].Costs.Samples() != 2 {
		t.Errorf("got %q with %v", got, c.Entries[0].Costs)
	}
}

func TestIndirectCallLeadsToWhatRanUnderIt(t *testing.T) {
	c := catalogOf(profiletest.Of("main 9", "main;run;step 3", "main;memcpy 5", "main;gone 1")...)
	const call = 4
	var got []string
	for _, d := range testenv.Must(c.Build(c.Entries[0])).Destinations(call) {
		if d.Entry != nil {
			got = append(got, fmt.Sprint(d.Entry.Name(), " ", d.Costs.Samples()))
		} else {
			got = append(got, fmt.Sprint(d.Binary.Path, " ", d.Costs.Samples()))
		}
	}
	if want := []string{"memcpy 5", "run 3", "/lib/gone.so 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEventsApartHaveTheFiguresOfTheWhole(t *testing.T) {
	figures := func(c *listing.Catalog, event int) map[string][2]profile.Cost {
		found := map[string][2]profile.Cost{}
		for _, e := range c.Entries {
			f, err := c.Build(e)
			if err != nil || e.Total.At(event).Samples == 0 {
				continue
			}
			found[e.Title()] = [2]profile.Cost{e.Costs.At(event), e.Total.At(event)}
			for i := range f.Insts {
				found[fmt.Sprint(e.Title(), i)] = [2]profile.Cost{f.Stats(i).Costs.At(event), f.Stats(i).Under.At(event)}
			}
		}
		return found
	}
	testenv.Property(t, func(t *rapid.T) {
		c := catalogOf(append(profiletest.Draw(t), profiletest.Sample{Stack: "main", Event: 1})...)
		c.Children = true
		event := 0
		for part := range c.Apart([][]int{{0}, {1}}) {
			if got, want := figures(part, 0), figures(c, event); len(part.Events) != 1 || !maps.Equal(got, want) {
				t.Fatalf("event %d has %v, and in the whole %v", event, got, want)
			}
			event++
		}
		if event != 2 {
			t.Fatalf("%d parts", event)
		}
	})
}

func TestABinaryThatChangesUnderAnEventsListingIsNoted(t *testing.T) {
	c := catalogOf(profiletest.Sample{Stack: "main"}, profiletest.Sample{Stack: "main", Event: 1})
	changed := errors.New("prog changed")
	for part := range c.Apart([][]int{{0}, {1}}) {
		entry := part.Entries[0]
		entry.Image.Text = image.NoText{Reason: changed}
		if _, err := part.Build(entry); !errors.Is(err, changed) {
			t.Errorf("the function was built, with the error %v", err)
		}
	}
	if notes := c.Notes(); !slices.Contains(notes, changed.Error()) {
		t.Errorf("the notes are %q", notes)
	}
}
