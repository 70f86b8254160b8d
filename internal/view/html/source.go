package html

import (
	"fmt"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// contextLines is how much source goes into the page around the lines that have code.
const contextLines = 3

type excerpt struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Inlined bool   `json:"inlined,omitempty"`
	Own     bool   `json:"own,omitempty"`
	Cost    cost   `json:"cost,omitempty"`
	Under   cost   `json:"under,omitempty"`
	Lines   []line `json:"lines"`
}

type line struct {
	Number uint32 `json:"n"`
	Text   string `json:"text,omitempty"`
	Cost   cost   `json:"cost,omitempty"`
	Under  cost   `json:"under,omitempty"`
}

// addSource adds the excerpts and frames, and returns the number of each frame by its index.
func (w *writer) addSource(l *function, f *listing.Function) []int {
	numbers := make([]int, len(f.Frames))
	frames := make([]*listing.SourceFrame, 0, len(f.Frames))
	for _, e := range f.Excerpts(contextLines) {
		out := excerpt{Name: short.Alone(e.Name), Inlined: e.Inlined, Own: e.Own, Cost: w.within(f, e.Costs), Under: w.under(f, e.Under)}
		if e.File != nil {
			out.Path = e.File.Path
		}
		for _, source := range e.Lines {
			for _, frame := range source.Frames {
				numbers[frame.Index] = len(frames)
				frames = append(frames, frame)
				l.Frames = append(l.Frames, [2]int{len(l.lines), -1})
			}
			l.lines = append(l.lines, line{uint32(source.Number), source.Text, w.within(f, source.Costs), w.under(f, source.Under)})
			l.hasSource = l.hasSource || source.Text != ""
		}
		out.Lines = l.lines[len(l.lines)-len(e.Lines):]
		l.Excerpts = append(l.Excerpts, out)
	}
	for number, frame := range frames {
		if frame.Caller != nil {
			l.Frames[number][1] = numbers[frame.Caller.Index]
		}
	}
	return numbers
}

// hottestCopies returns the offset of the instruction that caused most samples in each inlined function.
func (w *writer) hottestCopies(f *listing.Function) map[string]uint64 {
	offsets := map[string]uint64{}
	peaks := map[string]uint64{}
	tried := make([]uint64, len(f.Frames)) // the most samples so far, which spares most look-ups of long names
	for i := range f.Insts {
		samples := f.Blamed(i).Samples()
		for frame := f.Frame(i); frame != nil && frame.Caller != nil && samples > tried[frame.Index]; frame = frame.Caller {
			tried[frame.Index] = samples
			if name := f.FrameName(frame); samples > peaks[name] {
				peaks[name] = samples
				offsets[name] = uint64(f.Insts[i].Addr - f.Addr)
			}
		}
	}
	return offsets
}

// ownPosition returns the innermost of a location's lines that is the user's own, or else the outermost.
func (w *writer) ownPosition(l *resolve.Location) (text string) {
	for _, line := range l.Lines() {
		if line.File == nil {
			continue
		}
		text = position(line.File.Path, line.Line)
		if w.catalog.Source.Own(l.Image, line.File) {
			break
		}
	}
	return text
}

func position(path string, line debuginfo.Line) string {
	return fmt.Sprintf("%s:%d", spell.Path(path, false), line)
}
