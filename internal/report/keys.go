package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/input"
)

// Column is a figure, or a key that samples are summed by.
type Column uint8

// The columns, in the order of ColumnNames.
const (
	Children Column = iota
	Overhead
	Samples
	Period

	Comm
	PID // a thread, as in perf
	TID
	TGID // a process
	CPU
	DSO
	Sym
	SymOff
	SrcLine
	SrcFile
	Inline
	Own
	Type
	TypeOff
	TypeLine
	Time
)

// ColumnNames lists the columns as perf spells them.
const ColumnNames = "overhead_children overhead sample period " + KeyNames

// KeyNames lists the columns that are keys.
const KeyNames = "comm pid tid tgid cpu dso symbol symoff srcline srcfile inline own type typeoff typecln time"

// IsKey reports whether a column tells rows apart.
func (c Column) IsKey() bool { return c >= Comm }

// IsTask reports whether a key's value is in a row's [Task], and not in its [Place].
func (c Column) IsTask() bool { return setOf([]Column{Comm, PID, TID, TGID, CPU, Time}).has(1 << c) }

// DefaultKeys returns the keys that apply when the user names none.
func DefaultKeys() []Column { return []Column{Comm, DSO, Sym} }

// ParseColumns reads a list of columns. As in perf, a name can be cut short, and then means the first that it
// begins. A plus before the list puts the default keys first.
func ParseColumns(list string) ([]Column, error) {
	var columns []Column
	list, more := strings.CutPrefix(list, "+")
	if more {
		columns = DefaultKeys()
	}
	names := strings.Fields(ColumnNames)
	for _, name := range input.ParseNames(strings.ReplaceAll(strings.ToLower(list), " ", ",")) {
		at := slices.Index(names, name)
		if at < 0 {
			at = slices.IndexFunc(names, func(whole string) bool { return strings.HasPrefix(whole, name) })
		}
		if at < 0 {
			return nil, fmt.Errorf("not supported: the key %q; use %s", name, KeyNames)
		}
		if !slices.Contains(columns, Column(at)) {
			columns = append(columns, Column(at))
		}
	}
	if len(columns) == 0 {
		return nil, fmt.Errorf("name at least one of %s", KeyNames)
	}
	return columns, nil
}

// columnSet has a bit for each column.
type columnSet uint32

const (
	threadKeys = 1<<PID | 1<<TID | 1<<TGID
	lineKeys   = 1<<SrcLine | 1<<SrcFile | 1<<Inline
	dataKeys   = 1<<Type | 1<<TypeOff | 1<<TypeLine
	countKeys  = 1<<Own | dataKeys // these can differ among the counts of one location
	codeKeys   = 1<<Sym | 1<<SymOff | lineKeys | countKeys
)

func setOf(columns []Column) (set columnSet) {
	for _, c := range columns {
		set |= 1 << c
	}
	return set
}

func (s columnSet) has(some columnSet) bool { return s&some != 0 }
