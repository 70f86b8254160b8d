// Package json writes the model as the JSON that docs/json.md describes.
package json

import (
	"io"
	"slices"
	"strconv"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// Options choose the optional parts of the document.
type Options struct {
	Frames   bool // each instruction's source
	LineSums bool // each function's lines by cost
	// Types takes the place of the functions, unless those are labelled with types too.
	Types *listing.TypeProfile
}

type document struct {
	Options
	catalog *listing.Catalog
	remarks []listing.RemarkKind
}

// Write writes the profile as one document, and returns how many functions are in it.
func Write(w io.Writer, p *listing.Catalog, opts Options) (int, error) {
	d := &document{opts, p, []listing.RemarkKind{listing.BranchRemark}}
	if p.Types {
		d.remarks = slices.Insert(d.remarks, 0, listing.DataRemark)
	}
	head := AppendList([]byte(`{"schema":1,"events":`), p.Events, AppendEvent)
	if p.Hot {
		head = d.appendOverview(head)
	}
	if _, err := w.Write(append(head, `,"functions":[`...)); err != nil {
		return 0, err
	}
	entries := p.Entries
	if d.Types != nil && !p.Types {
		entries = nil
	}
	written, err := p.Render(&withoutFirstComma{w: w}, entries, func(dst []byte, f *listing.Function) []byte {
		return d.appendFunction(append(dst, ",\n"...), f)
	})
	if err != nil {
		return written, err
	}
	tail := AppendList([]byte("\n],\"unannotated\":"), p.Misses(), d.appendMiss)
	if d.Types != nil {
		tail = d.appendTypes(tail)
	}
	if notes := p.Notes(); len(notes) > 0 {
		tail = AppendList(append(tail, `,"notes":`...), notes, AppendString)
	}
	_, err = w.Write(append(tail, "}\n"...))
	return written, err
}

// withoutFirstComma lets workers put a comma before every element without knowing which one comes first.
type withoutFirstComma struct {
	w       io.Writer
	started bool
}

func (c *withoutFirstComma) Write(text []byte) (int, error) {
	if c.started || len(text) == 0 {
		return c.w.Write(text)
	}
	c.started = true
	n, err := c.w.Write(text[1:])
	return n + 1, err
}

// AppendEvent appends an event with its totals.
func AppendEvent(dst []byte, e profile.EventSum) []byte {
	dst = AppendString(append(dst, `{"name":`...), e.Name)
	dst = spell.AppendDecimal(dst, `,"samples":`, e.Total.Samples)
	return append(spell.AppendDecimal(dst, `,"period":`, e.Total.Period), '}')
}

func (d *document) appendMiss(dst []byte, m profile.Miss) []byte {
	dst = AppendString(append(dst, "\n{\"image\":"...), m.Image)
	dst = d.appendSamples(dst, `,"samples":`, m.Costs)
	dst = AppendString(append(dst, `,"reason":`...), m.Reason)
	if len(m.Functions) > 0 {
		dst = AppendList(append(dst, `,"functions":`...), m.Functions, func(dst []byte, f profile.MissedFunction) []byte {
			dst = AppendString(append(dst, `{"name":`...), f.Name)
			return append(d.appendSamples(dst, `,"samples":`, f.Costs), '}')
		})
	}
	return append(dst, '}')
}

// appendSamples appends key and one count for each event. With no events, it appends nothing.
func (d *document) appendSamples(dst []byte, key string, costs profile.Costs) []byte {
	return d.appendByEvent(dst, key, costs, func(c profile.Cost) uint64 { return c.Samples })
}

func (d *document) appendPeriods(dst []byte, costs profile.Costs) []byte {
	return d.appendByEvent(dst, `,"period":`, costs, func(c profile.Cost) uint64 { return c.Period })
}

func (d *document) appendByEvent(dst []byte, key string, costs profile.Costs, figure func(profile.Cost) uint64) []byte {
	if len(d.catalog.Events) == 0 {
		return dst
	}
	dst = append(append(dst, key...), '[')
	for event := range d.catalog.Events {
		dst = append(strconv.AppendUint(dst, figure(costs.At(event)), 10), ',')
	}
	dst[len(dst)-1] = ']'
	return dst
}
