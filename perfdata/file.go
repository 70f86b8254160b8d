package perfdata

import (
	"errors"
	"fmt"
	"io"
)

const (
	magic          = 0x32454c4946524550 // PERFILE2, as a little-endian machine stores it
	pipeHeaderSize = 16
	fileHeaderSize = 104
	sectionSize    = 16
)

// ErrNotRecording is the cause when the input is something other than a recording.
var ErrNotRecording = errors.New("not a perf.data recording; make one with perf record")

// section places a part of a file.
type section struct{ offset, size uint64 }

func (s *section) code(c *codec) {
	u64(c, &s.offset)
	u64(c, &s.size)
}

// fileHeader starts a file. A pipe has only the magic number and the size.
type fileHeader struct {
	size, attrSize uint64
	attrs, data    section
	features       [featureLimit / 64]uint64
}

func (f *fileHeader) code(c *codec) {
	number := uint64(magic)
	u64(c, &number)
	u64(c, &f.size)
	if f.size == pipeHeaderSize {
		return
	}
	u64(c, &f.attrSize)
	f.attrs.code(c)
	f.data.code(c)
	c.span(sectionSize) // names of tracepoints, long unused
	for i := range f.features {
		optional(c, f.size >= fileHeaderSize, &f.features[i])
	}
	// The set is an array of C longs, and nothing says how wide those were. Every version of perf that writes
	// features writes the host name, which shows whether a 32-bit big-endian machine has swapped the halves.
	if first := f.features[0]; c.big && !c.writing && !f.has(featureHostname) && first>>32>>featureHostname&1 != 0 {
		for i, w := range f.features {
			f.features[i] = w<<32 | w>>32
		}
	}
}

func (f *fileHeader) has(n feature) bool { return f.features[n/64]>>(n%64)&1 != 0 }

// readMagic learns the byte order from the start of a recording, and reports whether that has the form of a pipe.
func (h *Header) readMagic(start []byte) (pipe bool, err error) {
	if len(start) == 0 {
		return false, errors.New("the recording is empty; check that perf record succeeded")
	}
	if len(start) < pipeHeaderSize {
		return false, ErrNotRecording
	}
	h.BigEndian = (order{}).u64(start) != magic
	if h.order().u64(start) != magic {
		return false, ErrNotRecording
	}
	return h.order().u64(start[8:]) == pipeHeaderSize, nil
}

// sections reads the parts of a file. In all it reads no more than the file holds, however the parts overlap.
type sections struct {
	file   *io.SectionReader
	budget uint64
}

func (s *sections) read(at section) ([]byte, error) {
	if size := uint64(s.file.Size()); at.offset > size || at.size > size-at.offset || at.size > s.budget {
		return nil, io.ErrUnexpectedEOF
	}
	if at.size == 0 {
		return nil, nil
	}
	s.budget -= at.size
	b := make([]byte, at.size)
	_, err := s.file.ReadAt(b, int64(at.offset))
	return b, err
}

// readFile reads the header of a recording that allows seeking.
func (r *Reader) readFile(file *io.SectionReader) error {
	start := make([]byte, fileHeaderSize)
	n, err := file.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	size := uint64(file.Size())
	switch pipe, err := r.readMagic(start[:n]); {
	case err != nil:
		return err
	case pipe:
		r.parts = []part{{data: file, start: pipeHeaderSize, end: file.Size()}}
		return r.readPrelude(io.NewSectionReader(file, pipeHeaderSize, file.Size()))
	}
	var f fileHeader
	c := r.reading(start[:n])
	f.code(c)
	in := &sections{file, size}
	if err := r.readEvents(in, &f); c.short || err != nil || f.data.offset > size {
		return errors.New("the recording's header is cut short or damaged; copy it again, or record again")
	}
	end := size
	switch {
	case f.data.size == 0 && !r.hasFeatureTable(in, &f):
		r.damaged("the recorder did not finish, so build ids and the machine's description are missing")
	case f.data.size > size-f.data.offset:
		r.damaged(fmt.Sprintf("cut short: %d of %d bytes of records are there, and build ids and the machine's description are missing",
			size-f.data.offset, f.data.size))
		r.cut = true
	default:
		end = f.data.offset + f.data.size
		r.readFeatures(in, &f, end)
	}
	r.parts = []part{{data: file, start: int64(f.data.offset), end: int64(end)}}
	return r.Prepare()
}

// hasFeatureTable tells a finished recording with no records from one whose recorder was killed. Taken as an
// offset, the header of a record is far beyond the end of any file.
func (r *Reader) hasFeatureTable(in *sections, f *fileHeader) bool {
	first, err := in.read(section{f.data.offset, 8})
	if err != nil {
		return false
	}
	offset := r.order().u64(first)
	return offset > f.data.offset && offset <= uint64(in.file.Size()) && !r.plausible(first)
}

func (r *Reader) readEvents(in *sections, f *fileHeader) error {
	table, err := in.read(f.attrs)
	if err != nil {
		return err
	}
	if f.attrSize < attrSizeFirst+sectionSize || f.attrSize > uint64(len(table)) {
		return io.ErrUnexpectedEOF
	}
	for c := r.reading(table); uint64(len(c.buf)) >= f.attrSize; {
		e := new(Event)
		e.Attr.code(c, int(f.attrSize)-sectionSize)
		var at section
		at.code(c)
		ids, err := in.read(at)
		if err != nil {
			return err
		}
		r.reading(ids).words(&e.IDs, len(ids)/8)
		r.Events = append(r.Events, e)
	}
	return nil
}

// readFeatures reads the sections that a table after the records lists.
func (r *Reader) readFeatures(in *sections, f *fileHeader, tableAt uint64) {
	var present []feature
	for n := range featureLimit {
		if f.has(n) {
			present = append(present, n)
		}
	}
	table, _ := in.read(section{tableAt, sectionSize * uint64(len(present))}) // a missing table shows as short
	entries := r.reading(table)
	var missing []feature
	for _, n := range present {
		var at section
		at.code(entries)
		layout, _ := r.section(n)
		if layout == nil {
			continue
		}
		data, err := in.read(at)
		c := r.reading(data)
		// perf leaves a section empty when it has nothing to say.
		if len(data) > 0 {
			layout(c)
		}
		if entries.short || err != nil || c.short {
			missing = append(missing, n)
		}
	}
	if len(missing) > 0 {
		what := "the machine's description is"
		if missing[0] == featureBuildID {
			what = "the table of build ids is"
		}
		r.damaged(fmt.Sprintf("%s cut short or damaged (header sections %v)", what, missing))
	}
}
