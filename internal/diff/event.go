package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/profile"
)

// chooseEvent takes the event with the most samples that both recordings have, or failing that, one that differs
// only in its modifiers or in being the other clock.
func (d *Diff) chooseEvent() error {
	var names [2][]string
	for i, s := range d.sides() {
		for _, e := range s.Catalog.Events {
			if e.Total.Samples > 0 {
				names[i] = append(names[i], e.Name)
			}
		}
	}
	for _, exact := range []bool{true, false} {
		var most uint64
		for i, a := range d.Old.Catalog.Events {
			for j, b := range d.New.Catalog.Events {
				alike := a.Name == b.Name || !exact && (a.Timer() && b.Timer() || unmodified(a.Name) == unmodified(b.Name))
				if samples := min(a.Total.Samples, b.Total.Samples); alike && samples > most {
					most = samples
					d.Old.event, d.New.event = i, j
					d.Timer = b.Timer() && b.Total.Period > 0
				}
			}
		}
		switch {
		case most == 0:
			continue
		case !exact && !d.differOnlyInKernel():
			d.note(fmt.Sprintf("comparing %s with %s, which may not count the same things", d.Old.Event(), d.New.Event()))
		case len(names[1]) > 1:
			d.note(fmt.Sprintf("comparing %s; --event chooses another of %s", d.New.Event(), strings.Join(names[1], ", ")))
		}
		return nil
	}
	remedy := "record both with the same -e"
	if d.Old.Summed() || d.New.Summed() {
		remedy = "compare profiles of the same kind"
	}
	return fmt.Errorf("%s has %s but %s has %s; %s", d.Old.Name(), strings.Join(names[0], ", "), d.New.Name(), strings.Join(names[1], ", "), remedy)
}

// Summed is as in [input.Event].
func (s *Side) Summed() bool { return s.Catalog.Events[s.event].Summed }

// differOnlyInKernel reports whether the sides have one event but for :u, which [Diff.settleKernel] makes up for.
// It does not in a run where some other event did sample the kernel.
func (d *Diff) differOnlyInKernel() bool {
	sampledKernel := func(run profile.CommandRun) bool { return !run.UserOnly }
	var names [2]string
	for i, s := range d.sides() {
		name, modifiers := cutModifiers(s.Event())
		if strings.Contains(modifiers, "u") && slices.ContainsFunc(s.Catalog.CommandRuns, sampledKernel) {
			return false
		}
		names[i] = name + ":" + strings.ReplaceAll(modifiers, "u", "")
	}
	return names[0] == names[1]
}

func unmodified(event string) string {
	name, _ := cutModifiers(event)
	return name
}

// cutModifiers splits off modifiers such as :upp. What follows the colon of a tracepoint stays.
func cutModifiers(event string) (name, modifiers string) {
	if at := strings.LastIndexAny(event, ":/"); at >= 0 && strings.Trim(event[at+1:], "ukhIGHpPSDWeb") == "" {
		return event[:at], event[at+1:]
	}
	return event, ""
}
