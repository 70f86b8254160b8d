package table

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/short"
)

func TestAScreenStartsAtTheTopAndFits(t *testing.T) {
	const rows = 100
	table := &report.Table{Events: []profile.EventSum{{Total: profile.Cost{Samples: rows, Period: rows}}}, Shown: rows}
	for i := range rows {
		name := fmt.Sprintf("space::Container<%s, space::Key%d>::a_method_with_a_long_name", strings.Repeat("space::Argument, ", 20), i/2)
		cost := profile.Costs{{Samples: 1, Period: 1}}
		place := &report.Place{DSO: "lib世界-" + strings.Repeat("0123456789", 4), Mode: '.', Function: name, Address: uint64(i)}
		table.Rows = append(table.Rows, &report.Row{Task: new(report.Task), Place: place, Self: cost, Total: cost})
	}
	for _, screen := range []Screen{{80, 24}, {120, 40}, {200, 60}} {
		var out strings.Builder
		style := Style{Columns: []report.Column{report.Overhead, report.DSO, report.Sym}, Screen: &screen}
		if err := Write(&out, &report.Report{Tables: []*report.Table{table}}, style); err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(out.String(), "\n")
		tooWide := slices.ContainsFunc(lines, func(line string) bool { return short.Width(line) > screen.Width })
		figures := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.Contains(line, " 1.00%") })
		slices.Sort(figures)
		shown := len(slices.Compact(figures))
		if len(lines) > screen.Height || tooWide || shown < screen.Height/2 || !strings.Contains(out.String(), fmt.Sprint(rows-shown, " more rows")) {
			t.Errorf("%v:\n%s", screen, &out)
		}
	}
}

func TestNamesakesInOneBinaryGetTheirAddresses(t *testing.T) {
	var rows []*report.Row
	for address, path := range []string{"/a", "/b", "/a"} {
		rows = append(rows, &report.Row{Place: &report.Place{Path: path, Function: "init", Address: uint64(address)}})
	}
	var names []string
	for _, row := range withShortNames(rows) {
		names = append(names, row.Function)
	}
	if !slices.Equal(names, []string{"init at 0", "init", "init at 2"}) {
		t.Errorf("got %q", names)
	}
}
