// Package pprof reads the profiles of Go's runtime, of gperftools and of hotasm's own export. They hold sums by call
// chain, and no times.
package pprof

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	pprof "github.com/google/pprof/profile"
	"github.com/klauspost/compress/gzip"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/perfdata"
)

// Recording is a profile that has been read whole. It implements [input.Recording].
type Recording struct {
	input.Description

	profile *pprof.Profile
	values  []valueIndexes // by event
	objects []*input.Object
	sites   map[*pprof.Location]input.Site
	nowhere input.Site // of a sample that has no location
	program string     // the name of a thread that has no label
}

// ErrNotProfile is the error for a file of another format.
var ErrNotProfile = errors.New("not a pprof profile")

// maxSize is the most that a profile may unpack to. Those of whole fleets are a tenth of that.
const maxSize = 512 << 20

// Open reads a profile from a file.
func Open(path string) (*Recording, error) {
	file, info, err := mapped.OpenRegular(path)
	if err != nil {
		return nil, ErrNotProfile
	}
	defer file.Close()
	rec, err := Read(path, file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if rec.Made.IsZero() {
		rec.Made = info.ModTime()
	}
	return rec, nil
}

// Read reads a profile. The path is for messages.
func Read(path string, r io.Reader) (*Recording, error) {
	data, err := unpack(bufio.NewReader(r))
	if err != nil {
		return nil, err
	}
	p, err := pprof.ParseData(data)
	if err != nil || len(p.SampleType) == 0 {
		return nil, ErrNotProfile
	}
	if err := checkValues(p); err != nil {
		return nil, err
	}
	rec := &Recording{profile: p}
	rec.Path = path
	rec.Duration = time.Duration(p.DurationNanos)
	if p.TimeNanos != 0 {
		rec.Made = time.Unix(0, p.TimeNanos).Add(rec.Duration)
	}
	if len(p.Mapping) > 0 {
		rec.program = filepath.Base(p.Mapping[0].File)
	}
	rec.Events, rec.values = eventsOf(p)
	rec.placeLocations()
	return rec, nil
}

// checkValues makes sure that sums are neither negative nor too large to hold.
func checkValues(p *pprof.Profile) error {
	sums := make([]int64, len(p.SampleType))
	for _, s := range p.Sample {
		for i, value := range s.Value {
			if value < 0 {
				return errors.New("it is the difference of two profiles; give those to hotasm diff")
			}
			sums[i] += value
			if sums[i] < 0 {
				return errors.New("its values add up to more than 63 bits hold, so it is damaged; make it again")
			}
		}
	}
	return nil
}

// IsExport reports whether hotasm wrote a profile, which can then be written again. Its default type is the one after
// the count of samples, and unlike a profiler's it has no time.
func IsExport(r io.Reader) bool {
	data, err := unpack(bufio.NewReader(r))
	if err != nil {
		return false
	}
	p, err := pprof.ParseUncompressed(withoutTables(data))
	return err == nil && p.TimeNanos == 0 && len(p.SampleType) > 1 &&
		p.SampleType[0].Type == "samples" && p.SampleType[1].Type == p.DefaultSampleType
}

// withoutTables drops the samples, mappings, locations and functions, which take nearly all the time to parse. It
// overwrites the message, and returns nil if that is malformed.
func withoutTables(message []byte) []byte {
	const varint, delimited = 0, 2 // the wire types that profile.proto uses
	const sample, function = 2, 5  // the first and the last of those fields
	kept := message[:0]
	for rest := message; len(rest) > 0; {
		tag, tagSize := binary.Uvarint(rest)
		if tagSize <= 0 {
			return nil
		}
		value, valueSize := binary.Uvarint(rest[tagSize:])
		size := tagSize + valueSize
		field, wireType := tag>>3, tag&7
		switch {
		case valueSize <= 0:
			return nil
		case wireType == delimited && value <= uint64(len(rest)-size):
			size += int(value)
		case wireType != varint:
			return nil
		}
		if field < sample || field > function {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	return kept
}

// unpack bounds the size of the message, which the library would not.
func unpack(file *bufio.Reader) ([]byte, error) {
	const gzipMagic = "\x1f\x8b"
	var message io.Reader = file
	if start, _ := file.Peek(len(gzipMagic)); string(start) == gzipMagic {
		var err error
		if message, err = gzip.NewReader(file); err != nil {
			return nil, ErrNotProfile
		}
	}
	data, err := io.ReadAll(io.LimitReader(message, maxSize+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is damaged or cut short (%w); copy it again", err)
	case len(data) > maxSize:
		return nil, fmt.Errorf("it is no perf.data, and over the limit of %d MiB for a pprof profile", maxSize>>20)
	case bytes.HasPrefix(data, []byte(gzipMagic)):
		return nil, ErrNotProfile
	}
	return data, nil
}

// Scan implements [input.Recording], with one visitor.
func (rec *Recording) Scan(pass input.Pass, newVisitor func() func(*input.Sample)) error {
	sieve, err := pass.Filter.Fit(&rec.Description, nil)
	if err != nil {
		return fmt.Errorf("%s: %w", rec.Path, err)
	}
	visit := newVisitor()
	c := &context{rec: rec}
	s := input.Sample{Context: c}
	for _, c.sample = range rec.profile.Sample {
		s.Sample = perfdata.Sample{PID: c.number("pid"), TID: c.number("tid"), CPU: -1}
		s.Site = rec.nowhere
		if locations := c.sample.Location; len(locations) > 0 {
			s.IP, s.Site = locations[0].Address, rec.sites[locations[0]]
		}
		for event, at := range rec.values {
			s.Event = event
			s.Count, s.Period = at.of(c.sample)
			if s.Count > 0 && (sieve == nil || sieve.Keeps(&s)) {
				visit(&s)
			}
		}
	}
	return nil
}

// Objects implements [input.Recording].
func (rec *Recording) Objects(kind input.Kind) []*input.Object {
	return slices.DeleteFunc(slices.Clone(rec.objects), func(o *input.Object) bool { return o.Kind != kind })
}

// Runs implements [input.Recording].
func (*Recording) Runs() []perfdata.Run { return nil }

// Lost implements [input.Recording]. Go's runtime charges what it loses to a function of that name.
func (*Recording) Lost() uint64 { return 0 }

// Notes implements [input.Recording].
func (*Recording) Notes() []string { return nil }

// Close implements [input.Recording].
func (*Recording) Close() {}

// Rereadable is true, since the profile is held whole.
func (*Recording) Rereadable() bool { return true }

// context is the [input.Context] of one sample.
type context struct {
	rec    *Recording
	sample *pprof.Sample
}

func (c *context) Comm() string {
	if names := c.sample.Label["thread"]; len(names) > 0 {
		return names[0]
	}
	return c.rec.program
}

func (c *context) number(label string) int32 {
	if numbers := c.sample.NumLabel[label]; len(numbers) > 0 {
		return int32(numbers[0])
	}
	return -1
}

// Resolve is never needed, since a sample has no addresses but those of its chain.
func (c *context) Resolve(uint64) input.Site { return c.rec.nowhere }

// AppendChain relies on the format's rule that a caller's address lies within its call.
func (c *context) AppendChain(chain []input.PC) []input.PC {
	role := input.Interrupted
	for _, l := range c.sample.Location {
		chain = append(chain, input.PC{Site: c.rec.sites[l], Addr: l.Address, Role: role})
		role = input.Call
	}
	return chain
}
