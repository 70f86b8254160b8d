// Package pprof exports a profile in the format of go tool pprof, with its addresses, lines, inline frames and threads.
// It knows nothing of instructions.
package pprof

import (
	"cmp"
	"io"
	"slices"

	pprof "github.com/google/pprof/profile"
	"github.com/klauspost/compress/gzip"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Labels are those that a profile should have for its export.
const Labels = profile.ByComm | profile.ByThread

// Write writes a profile. Unless withLines is set, it reads no debug information.
func Write(w io.Writer, p *profile.Profile, withLines bool) error {
	e := exporter{profile: p, mappings: map[segment]*pprof.Mapping{}, functions: map[pprof.Function]*pprof.Function{}}
	e.addTypes()
	e.addLocations(withLines)
	e.addSamples()
	e.putProgramFirst()

	packer, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	if err := e.out.WriteUncompressed(packer); err != nil {
		return err
	}
	return packer.Close()
}

type exporter struct {
	profile   *profile.Profile
	out       pprof.Profile
	clock     int               // the event that is Go's cpu too, or -1
	locations []*pprof.Location // by the profile's number
	mappings  map[segment]*pprof.Mapping
	functions map[pprof.Function]*pprof.Function
}

// segment is a part of a binary whose addresses are at one distance from their offsets. Mapping it at those
// addresses makes them objdump's, and lets the processes and recordings of one build share it.
type segment struct {
	binary *resolve.Binary
	shift  uint64
}

// addTypes gives each event two types. Those of Go's own profiles are among them, so that the two can be merged.
func (e *exporter) addTypes() {
	events := e.profile.Events
	for i, event := range events {
		samples := &pprof.ValueType{Type: event.Name + "_samples", Unit: "count"}
		if i == 0 {
			samples.Type = "samples"
		}
		period := &pprof.ValueType{Type: event.Name, Unit: "count"}
		if event.Timer() {
			period.Unit = "nanoseconds"
		}
		period.Unit = cmp.Or(event.Unit, period.Unit)
		e.out.SampleType = append(e.out.SampleType, samples, period)
	}
	e.out.DefaultSampleType = events[0].Name
	e.out.PeriodType = e.out.SampleType[1]
	periodic := events[0]

	e.clock = slices.IndexFunc(events, func(e profile.EventSum) bool { return e.Timer() })
	if e.clock >= 0 {
		e.out.PeriodType = &pprof.ValueType{Type: "cpu", Unit: "nanoseconds"}
		periodic = events[e.clock]
		if periodic.Name == "cpu" {
			e.clock = -1
		} else {
			e.out.SampleType = append(e.out.SampleType, e.out.PeriodType)
		}
	}
	e.out.Period = int64(periodic.Total.Period / max(periodic.Total.Samples, 1))
	e.out.DurationNanos = e.profile.Duration.Nanoseconds()
}

func (e *exporter) addLocations(withLines bool) {
	all := e.profile.Locations()
	reached := slices.Collect(e.profile.Reached())
	lines := make([][]resolve.Line, len(all))
	if withLines {
		byBinary := profile.ByBinary(e.profile, reached, func(id profile.LocationID) profile.LocationID { return id })
		parallel.InParts(byBinary, func(part []profile.LocationID) {
			for _, id := range part {
				lines[id] = all[id].Lines()
			}
		})
	}
	e.locations = make([]*pprof.Location, len(all))
	for i, id := range reached {
		l := &all[id]
		out := &pprof.Location{ID: uint64(i + 1)}
		if !l.Binary.MadeUp {
			out.Address, out.Mapping = uint64(l.Addr), e.mapping(l)
		}
		if l.Function != nil {
			out.Line = e.lines(l.Function, lines[id])
		}
		if m := out.Mapping; m != nil && slices.ContainsFunc(out.Line, func(l pprof.Line) bool { return l.Line != 0 }) {
			m.HasFilenames, m.HasLineNumbers, m.HasInlineFrames = true, true, true
		}
		e.locations[id] = out
		e.out.Location = append(e.out.Location, out)
	}
}

// mapping returns the mapping of a location, stretched to hold it. Locations come in the order of their offsets.
func (e *exporter) mapping(l *resolve.Location) *pprof.Mapping {
	const page = 4096
	addr := uint64(l.Addr)
	key := segment{l.Binary, addr - uint64(l.Offset)}
	m := e.mappings[key]
	if m == nil {
		offset := uint64(l.Offset) &^ (page - 1)
		m = &pprof.Mapping{Start: offset + key.shift, Offset: offset, File: l.Binary.Path, BuildID: l.Binary.BuildID.String()}
		// pprof names what has no names from any file at the path, which is safe only if a build id can refute it.
		m.HasFunctions = l.Image != nil || m.BuildID == ""
		e.mappings[key] = m
		e.out.Mapping = append(e.out.Mapping, m)
	}
	last := addr
	if l.Binary.Kind == input.File && l.Image != nil && !l.Image.Listed {
		last |= page - 1 // like a loader's, it can then place a copy whose code has moved within the file
	}
	m.Limit = max(last, last+1)
	return m
}

// lines ends with the function that holds the code, under the name of its symbol.
func (e *exporter) lines(holder *resolve.Function, lines []resolve.Line) (out []pprof.Line) {
	if len(lines) == 0 {
		lines = make([]resolve.Line, 1)
	}
	for _, line := range lines {
		f := pprof.Function{Name: line.Function, SystemName: line.Linkage()}
		if !line.Inlined() {
			f.Name = holder.Name()
			f.SystemName = cmp.Or(holder.Symbol.Name, f.Name)
		}
		if line.File != nil {
			f.Filename = line.File.Path
		}
		if line.Scope != nil {
			f.StartLine = int64(line.Scope.Decl.Line)
		}
		out = append(out, pprof.Line{Function: e.function(f), Line: int64(line.Line), Column: int64(line.Column)})
	}
	return out
}

func (e *exporter) function(f pprof.Function) *pprof.Function {
	known := e.functions[f]
	if known == nil {
		known = new(f)
		known.ID = uint64(len(e.out.Function) + 1)
		e.functions[f] = known
		e.out.Function = append(e.out.Function, known)
	}
	return known
}

// addSamples adds one sample for each stack of each thread, in an order that is the same in every run.
func (e *exporter) addSamples() {
	p := e.profile
	counts := slices.Clone(p.Counts)
	compare := func(a, b profile.Count) int {
		x, y := &p.Labels[a.Labels], &p.Labels[b.Labels]
		if a.Location != b.Location {
			return cmp.Compare(a.Location, b.Location)
		}
		return cmp.Or(p.CompareStacks(a.Callers, b.Callers), cmp.Compare(x.TID, y.TID), cmp.Compare(x.PID, y.PID), cmp.Compare(x.Comm, y.Comm))
	}
	slices.SortFunc(counts, compare)
	threads := make([]pprof.Sample, len(p.Labels))
	for id := range threads {
		threads[id] = labelled(&p.Labels[id])
	}
	var sample *pprof.Sample
	for i, count := range counts {
		if i == 0 || compare(counts[i-1], count) != 0 {
			sample = new(threads[count.Labels]) // whose maps it shares
			sample.Location = e.stack(count.Key)
			sample.Value = make([]int64, len(e.out.SampleType))
			e.out.Sample = append(e.out.Sample, sample)
		}
		sample.Value[2*count.Event] += int64(count.Samples)
		sample.Value[2*count.Event+1] += int64(count.Period)
		if int(count.Event) == e.clock {
			sample.Value[len(sample.Value)-1] += int64(count.Period)
		}
	}
}

func (e *exporter) stack(key profile.Key) []*pprof.Location {
	stack := []*pprof.Location{e.locations[key.Location]}
	for call := range e.profile.Calls(key.Callers) {
		stack = append(stack, e.locations[call])
	}
	return stack
}

// labelled returns a sample that has nothing but labels.
func labelled(labels *profile.Labels) (sample pprof.Sample) {
	if labels.Comm != "" {
		sample.Label = map[string][]string{"thread": {labels.Comm}}
	}
	if labels.TID > 0 {
		sample.NumLabel = map[string][]int64{"pid": {int64(labels.PID)}, "tid": {int64(labels.TID)}}
	}
	return sample
}

// putProgramFirst orders the mappings by their samples, since pprof takes the first for the program.
func (e *exporter) putProgramFirst() {
	samples := map[*pprof.Mapping]int64{}
	for _, count := range e.profile.Counts {
		samples[e.locations[count.Location].Mapping] += int64(count.Samples)
	}
	slices.SortStableFunc(e.out.Mapping, func(a, b *pprof.Mapping) int { return cmp.Compare(samples[b], samples[a]) })
	for i, m := range e.out.Mapping {
		m.ID = uint64(i + 1)
	}
}
