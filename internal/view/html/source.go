package html

import "github.com/hotasm/hotasm/internal/listing"

// contextLines is how much source goes into the page around the lines that have code.
const contextLines = 3

type excerpt struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Inlined bool   `json:"inlined,omitempty"`
	Cost    cost   `json:"cost,omitempty"`
	Lines   []line `json:"lines"`
}

type line struct {
	Number uint32 `json:"n"`
	Text   string `json:"text,omitempty"`
	Cost   cost   `json:"cost,omitempty"`
}

// addSource adds the excerpts and frames, and returns the number of each frame.
func (w *writer) addSource(l *function, f *listing.Function) map[*listing.Frame]int {
	numbers := make(map[*listing.Frame]int, len(f.Frames))
	var frames []*listing.Frame
	lines := 0
	for _, e := range f.Excerpts(contextLines) {
		out := excerpt{Name: e.Name, Inlined: e.Inlined, Cost: w.within(f, e.Costs)}
		if e.File != nil {
			out.Path = e.File.Path
		}
		for _, source := range e.Lines {
			for _, frame := range source.Frames {
				numbers[frame], frames = len(frames), append(frames, frame)
				l.Frames = append(l.Frames, [2]int{lines, -1})
			}
			out.Lines = append(out.Lines, line{uint32(source.Number), source.Text, w.within(f, source.Costs)})
			l.hasSource = l.hasSource || source.Text != ""
			lines++
		}
		l.Excerpts = append(l.Excerpts, out)
	}
	for number, frame := range frames {
		if frame.Caller != nil {
			l.Frames[number][1] = numbers[frame.Caller]
		}
	}
	return numbers
}
