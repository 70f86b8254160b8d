package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/view/spell"
	"github.com/hotasm/hotasm/internal/view/table"
)

// graphFlags are report's flags for call graphs.
type graphFlags struct {
	wanted   bool
	style    table.GraphStyle
	order    string // caller, callee, or "" for that which goes with --children
	inverted bool
}

func (g *graphFlags) register(flags *pflag.FlagSet) {
	flags.FuncP("call-graph", "g", "draw call graphs; the optional `style` has any of graph, fractal, flat or folded; a threshold in "+
		"percent and a limit; caller or callee; function, srcline or address; and percent, period or count", g.parse)
	flags.BoolVarP(&g.inverted, "inverted", "G", false, "start call graphs at the callers")
}

// parse reads perf's list, whose words come in any order, but for the limit after the threshold.
func (g *graphFlags) parse(list string) error {
	types := []string{table.Graph: "graph", table.Fractal: "fractal", table.Flat: "flat", table.Folded: "folded"}
	values := []string{spell.Percent: "percent", spell.Period: "period", spell.Samples: "count"}
	details := map[string]calltree.Detail{"function": calltree.BySymbol, "srcline": calltree.ByLine, "address": calltree.ByAddress}
	g.wanted = true
	g.style = table.GraphStyle{Threshold: 0.5, Detail: calltree.BySymbol}
	hasThreshold := false
	for _, word := range input.ParseNames(strings.ToLower(list)) {
		number, notNumber := strconv.ParseFloat(word, 64)
		detail, isDetail := details[word]
		switch {
		case word == "none":
			g.wanted = false
			return nil
		case slices.Contains(types, word):
			g.style.Type = table.GraphType(slices.Index(types, word))
		case slices.Contains(values, word):
			g.style.Value = spell.Value(slices.Index(values, word))
		case word == "caller", word == "callee":
			g.order = word
		case isDetail:
			g.style.Detail = detail
		case word == "branch":
			return errors.New("branch history is not drawn; use annotate, or script -F brstacksym")
		case notNumber != nil || !(number >= 0 && number < math.MaxInt32):
			return fmt.Errorf("%q is no part of a style; write for instance fractal,2,caller", word)
		case hasThreshold:
			g.style.Limit = int(number)
		default:
			g.style.Threshold = number
			hasThreshold = true
		}
	}
	return nil
}

// query returns nil unless graphs are wanted.
func (g *graphFlags) query(children bool) *report.Graphs {
	if !g.wanted {
		return nil
	}
	return &report.Graphs{Upwards: g.upwards(children), Detail: g.style.Detail}
}

// upwards reports whether trees start at the sampled functions. As in perf, they do unless rows have children.
func (g *graphFlags) upwards(children bool) bool {
	return g.order == "callee" || g.order == "" && !children && !g.inverted
}

// withGraphStyle gives report's -g its value where that is left out: at the end, or before a flag or a file.
func withGraphStyle(args []string) []string {
	if len(args) == 0 || args[0] != "report" {
		return args
	}
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if arg != "-g" && arg != "--call-graph" {
			continue
		}
		next := append(args[i+1:len(args):len(args)], "-")[0]
		_, absent := os.Stat(next)
		if strings.HasPrefix(next, "-") || absent == nil && new(graphFlags).parse(next) != nil {
			args[i] = "--call-graph=graph,caller"
		}
	}
	return args
}

// parseQuantum reads a length of time, in which a bare number is nanoseconds.
func parseQuantum(text string) (time.Duration, error) {
	if strings.Trim(text, "0123456789") == "" {
		text += "ns"
	}
	if quantum, err := time.ParseDuration(strings.ReplaceAll(text, " ", "")); err == nil && quantum > 0 {
		return quantum, nil
	}
	return 0, errors.New("use a length of time such as 100ms")
}
