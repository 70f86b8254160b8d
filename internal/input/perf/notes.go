package perf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/perfdata"
)

// facts is what the records say about the recording as a whole. Each record adds to it once, however many passes
// there are.
type facts struct {
	seen     map[int]position // for each stream, the end of the records that have been taken in
	pokes    []TextPoke
	programs [][]byte
	btf      []perfdata.BTF
	runs     []perfdata.Run
	kallsyms []byte
	buildIDs int // how many of the header's have been taken in
	timeConv *perfdata.TimeConv
	auxtrace *perfdata.AuxtraceInfo
	deferred bool

	lostRecords, lostSummed, lostInHardware uint64
	badRecords, badSamples                  uint64
	disordered                              bool
}

// learn takes in a record, whose body is nil if it is of no known type or could not be decoded.
func (rec *Recording) learn(at position, t perfdata.RecordType, body perfdata.Body, origin perfdata.Origin, err error) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	f := &rec.facts
	if at < f.seen[at.stream()] {
		return
	}
	if f.seen == nil {
		f.seen = make(map[int]position)
	}
	f.seen[at.stream()] = at + 1
	if err != nil {
		f.badRecords++
	}
	f.deferred = f.deferred || t == perfdata.TypeCallchainDeferred
	switch body := body.(type) {
	case *perfdata.TextPoke:
		f.pokes = append(f.pokes, TextPoke{*body, origin.Time})
	case *perfdata.TimeConv:
		f.timeConv = body
	case *perfdata.AuxtraceInfo:
		f.auxtrace = body
	case *perfdata.Lost:
		f.lostRecords += body.Count
	case *perfdata.LostSamples:
		switch {
		case body.Filtered:
		case origin.Time == 0:
			f.lostSummed += body.Count
		default:
			f.lostInHardware += body.Count
		}
	}
}

// catchUp takes in what has been added to the header.
func (rec *Recording) catchUp() {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	f, h := &rec.facts, rec.Header
	f.programs, f.btf = slices.Clip(h.BPFPrograms), slices.Clip(h.BTF)
	f.runs = slices.Clip(h.Runs)
	f.kallsyms = slices.Clip(h.Kallsyms)
	for _, id := range h.BuildIDs[f.buildIDs:] {
		rec.objects.addBuildID(id)
	}
	f.buildIDs = len(h.BuildIDs)
}

// Runs returns [perfdata.Header.Runs], which a pipe has only once it has been read.
func (rec *Recording) Runs() []perfdata.Run {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return rec.facts.runs
}

// Kallsyms returns [perfdata.Header.Kallsyms], which a pipe has only once it has been read.
func (rec *Recording) Kallsyms() string {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return string(rec.facts.kallsyms)
}

// Lost returns how many samples and other records were dropped while recording.
func (rec *Recording) Lost() uint64 {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return rec.facts.lost()
}

// lost counts once those that both the kernel and perf's summary report.
func (f *facts) lost() uint64 { return f.lostInHardware + max(f.lostRecords, f.lostSummed) }

// Notes says, a line each, what is missing from the samples that the passes so far have given. The lines do not
// name the recording.
func (rec *Recording) Notes() []string {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	f := &rec.facts
	notes := append(rec.reader.Damage(), Unsampled(f.runs, SamplesKernel(rec.Header))...)
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(f.badSamples > 0, "damaged: %d samples were skipped, being too short or of no known event", f.badSamples)
	note(f.badRecords > 0, "damaged: %d records other than samples were skipped, being too short", f.badRecords)
	note(f.lost() > 0, "%d samples were lost while recording; a lower rate (-F) or larger buffers (-m) would keep them", f.lost())
	note(f.disordered, "the pipe was too far out of time order to sort, so some samples may be misplaced; save it to a file and read that")
	note(f.deferred && !rec.reader.Rereadable(), "in a pipe, deferred call chains lack their user part; save it to a file, or record with plain -g")
	if f.auxtrace != nil {
		kind := f.auxtrace.Kind
		note(true, "not decoded: %s data; to convert, run perf inject %s -i %s -o converted.data", kind, itraceFlag(kind), shellWord(cmp.Or(rec.Unpacked, rec.Path)))
	}
	return notes
}

func itraceFlag(kind perfdata.AuxtraceKind) string {
	if kind == perfdata.AuxtraceIntelPT || kind == perfdata.AuxtraceCoreSight {
		return "--itrace=i100usle --strip"
	}
	return "--itrace"
}

// shellWord quotes a word of a command that the user may paste.
func shellWord(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@"
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
