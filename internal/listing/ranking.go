package listing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/source"
)

// fewestRanked is the shortest ranking that is worth its rows.
const fewestRanked = 6

// Part is a source line of a function, or a case of its switch, with what that caused.
type Part struct {
	Case bool
	// Addr is where a case starts, or a line's hottest instruction.
	Addr  disasm.Addr
	File  *source.File // nil if unknown
	Line  debuginfo.Line
	Text  string
	Costs profile.Costs
}

// Ranking returns the hottest parts of a function whose hot regions leave much of it out, and otherwise nothing.
func (f *Function) Ranking() []Part {
	n := f.catalog.hotPlans[f.Entry].ranked
	if n == 0 {
		return nil
	}
	return f.rankSource()[:n]
}

// rankSource returns the parts that make up most of the function, hottest first: the cases of an interpreter, and
// otherwise lines. One sample is no ground for a rank.
func (f *Function) rankSource() []Part {
	c := f.catalog
	whole := c.heat(f.Costs)
	parts := f.cases()
	var inCases float64
	for _, part := range parts {
		inCases += c.heat(part.Costs)
	}
	if len(parts) < fewestRanked || 2*inCases < whole {
		parts = f.lines()
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(c.heat(b.Costs), c.heat(a.Costs)) })
	var covered float64
	for i, part := range parts {
		if 100*covered >= hotCover*whole || part.Costs.Samples() < 2 {
			return parts[:i]
		}
		covered += c.heat(part.Costs)
	}
	return parts
}

// lines returns the lines that caused samples: the user's own if an instruction has one, or else the function's.
func (f *Function) lines() (parts []Part) {
	type position struct {
		file *source.File
		line debuginfo.Line
	}
	indexes := map[position]int{}
	var peaks []profile.Costs
	for i := range f.Insts {
		line := cmp.Or(f.Frame(i).OwnLine(), f.Frame(i).outermost())
		costs := f.Blamed(i)
		if line == nil || costs == nil {
			continue
		}
		at, known := indexes[position{line.File, line.Line}]
		if !known {
			at = len(parts)
			indexes[position{line.File, line.Line}] = at
			parts = append(parts, Part{File: line.File, Line: line.Line, Text: line.Text})
			peaks = append(peaks, nil)
		}
		parts[at].Costs.Add(costs)
		if costs.Hotter(peaks[at]) < 0 {
			parts[at].Addr, peaks[at] = f.Insts[i].Addr, costs
		}
	}
	return parts
}

func (frame *SourceFrame) outermost() *SourceFrame {
	for frame != nil && frame.Caller != nil {
		frame = frame.Caller
	}
	return frame
}

// cases returns the targets of indirect jumps that caused samples, each with the code that only it leads to.
func (f *Function) cases() (parts []Part) {
	g := f.Graph()
	indexes := map[int]int{}
	for b, start := range g.Cases() {
		for i := g.Blocks[b].First; start >= 0 && i < g.Blocks[b].End; i++ {
			if f.Blamed(i) == nil {
				continue
			}
			if _, known := indexes[start]; !known {
				indexes[start] = len(parts)
				parts = append(parts, f.caseAt(g.Blocks[start].First, g.Blocks[start].End))
			}
			parts[indexes[start]].Costs.Add(f.Blamed(i))
		}
	}
	return parts
}

// caseAt describes the case that starts with some instructions, by the label above their first line.
func (f *Function) caseAt(first, end int) Part {
	const farthest = 12 // lines from a label to its first code
	part := Part{Case: true, Addr: f.Insts[first].Addr}
	for i := first; i < end && part.Line == 0; i++ {
		if line := f.Frame(i).outermost(); line != nil {
			part.File, part.Line, part.Text = line.File, line.Line, line.Text
		}
	}
	for n := part.Line; part.File != nil && n > 0 && part.Line-n <= farthest; n-- {
		if text := part.File.Line(n); isLabel(text) {
			part.Line, part.Text = n, text
			break
		}
	}
	return part
}

// isLabel knows the arms of a switch or a match, and the macros in which interpreters wrap them, such as TARGET(NOP).
func isLabel(line string) bool {
	word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	word, _, _ = strings.Cut(strings.ToLower(word), "(")
	return strings.HasSuffix(word, "case") || word == "default:" || word == "target" || strings.Contains(line, " => ")
}
