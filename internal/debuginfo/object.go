package debuginfo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"sort"
	"sync/atomic"

	"github.com/hotasm/hotasm/internal/parallel"
)

type section uint8

const (
	secInfo section = iota
	secTypes
	secAbbrev
	secLine
	secStr
	secLineStr
	secStrOffsets
	secAddr
	secAranges
	secRanges
	secRnglists
	secLoc
	secLoclists
	secCUIndex
	secTUIndex
	secAltLink
	secSup
	sectionCount
)

var sectionNames = [sectionCount]string{
	".debug_info", ".debug_types", ".debug_abbrev", ".debug_line", ".debug_str", ".debug_line_str",
	".debug_str_offsets", ".debug_addr", ".debug_aranges", ".debug_ranges", ".debug_rnglists", ".debug_loc",
	".debug_loclists", ".debug_cu_index", ".debug_tu_index", ".gnu_debugaltlink", ".debug_sup",
}

// object is one file's worth of DWARF: the binary's own, its supplement, a .dwo file, or one unit's share of a
// .dwp file.
type object struct {
	data   *Data
	source Sections
	name   string // for messages; empty for the binary itself
	split  bool

	sections    [sectionCount]parallel.Once[result[[]byte]]
	rangesKept  atomic.Int64
	abbrevsRead atomic.Int64 // bytes
	abbrevs     parallel.Memo[abbrevKey, result[*abbrevTable]]
	units       parallel.Memo[unitKey, result[*unit]]
	signed      parallel.Memo[uint64, result[*unit]] // the type units of a package
	typeUnits   parallel.Once[result[map[uint64]*unit]]
	starts      [secTypes + 1]parallel.Once[result[[]uint64]]
}

func (o *object) sectionName(id section) string {
	if o.split && id < secCUIndex {
		return sectionNames[id] + ".dwo"
	}
	return sectionNames[id]
}

func (o *object) section(id section) ([]byte, error) {
	return readOnce(&o.sections[id], func() ([]byte, error) { return o.source.Section(o.sectionName(id)) })
}

// prefetch gets sections side by side, since inflating them takes longer than reading them.
func (o *object) prefetch(ids ...section) {
	parallel.Each(len(ids), func(i int) { o.section(ids[i]) }) //nolint:errcheck // kept for the section's reader
}

// reader starts at an offset in a section. If the section cannot be had it is empty, and damaged says why.
func (o *object) reader(id section, offset uint64) reader {
	data, _ := o.section(id)
	return o.data.reader(data, offset)
}

// unitReader starts at a unit, and may stop soon after its end.
func (o *object) unitReader(key unitKey) reader {
	if heads, ok := o.source.(Heads); ok {
		name := o.sectionName(key.section)
		r := o.data.reader(heads.Head(name, key.start+4), key.start)
		if head := heads.Head(name, key.start+4+r.uint(4)); head != nil && !r.failed {
			return o.data.reader(head, key.start)
		}
	}
	return o.reader(key.section, key.start)
}

// damaged describes a failure to read what is at an offset.
func (o *object) damaged(id section, offset uint64) error {
	data, err := o.section(id)
	switch {
	case err != nil:
	case data == nil:
		err = fmt.Errorf("%s is missing", o.sectionName(id))
	default:
		err = fmt.Errorf("%s is damaged at offset %#x", o.sectionName(id), offset)
	}
	if o.name != "" {
		return fmt.Errorf("%s: %w", o.name, err)
	}
	return err
}

// unitStarts returns the offset of each unit in .debug_info or .debug_types.
func (o *object) unitStarts(id section) ([]uint64, error) {
	return readOnce(&o.starts[id], func() (starts []uint64, err error) {
		data, err := o.section(id)
		for r := o.data.reader(data, 0); r.more(); {
			start := uint64(r.pos)
			if body, _ := r.record(); r.failed {
				return starts, o.damaged(id, start)
			} else if body.more() {
				starts = append(starts, start)
			}
		}
		return starts, err
	})
}

// entryAt returns the entry at an offset in .debug_info, in whichever unit that is.
func (o *object) entryAt(offset uint64) (entry, error) {
	starts, err := o.unitStarts(secInfo)
	i := sort.Search(len(starts), func(i int) bool { return starts[i] > offset }) - 1
	if i < 0 {
		return entry{}, cmp.Or(err, o.damaged(secInfo, offset))
	}
	u, err := o.unit(secInfo, starts[i])
	if err != nil {
		return entry{}, err
	}
	return u.entryAt(offset)
}

var errNoOpener = errors.New("the debug information continues in another file, which cannot be looked for")

// openSupplement returns the file that dwz moved shared entries and strings to.
func (d *Data) openSupplement() (*object, error) {
	return readOnce(&d.supplement, func() (*object, error) {
		r := d.main.reader(secAltLink, 0)
		link := r.cstring()
		id := r.bytes(r.left())
		if r.failed {
			r = d.main.reader(secSup, 3) // after the version and the flag that marks the supplement itself
			link = r.cstring()
			id = r.bytes(r.uleb())
		}
		if r.failed {
			return nil, d.main.damaged(secAltLink, 0)
		}
		if d.opener == nil {
			return nil, fmt.Errorf("%s: %w", link, errNoOpener)
		}
		source, err := d.opener.Supplement(string(link), bytes.Clone(id))
		if source == nil || err != nil {
			return nil, cmp.Or(err, fmt.Errorf("%s: not found", link))
		}
		o := &object{data: d, source: source, name: string(link)}
		o.prefetch(secStr, secInfo, secAbbrev)
		return o, nil
	})
}
