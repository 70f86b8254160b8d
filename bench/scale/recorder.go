package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/hotasm/hotasm/perfdata"
)

// recorder makes up a recording, the same one each time.
type recorder struct {
	*rand.Rand
	dir     string
	out     *perfdata.Writer
	events  int
	records uint64
}

const (
	period          = 250_000 // nanoseconds
	recordsPerRound = 5000
)

func record(dir, name string, events int, fill func(*recorder)) {
	f := must(os.Create(filepath.Join(dir, name+".new")))
	var header perfdata.Header
	for i := range uint64(events) {
		header.Events = append(header.Events, &perfdata.Event{Name: fmt.Sprint("cpu-clock:u", i), IDs: []uint64{1 + i}, Attr: perfdata.Attr{
			Type: perfdata.PMUSoftware, SamplePeriod: period,
			Flags:      perfdata.AttrSampleIDAll | perfdata.AttrExcludeCallchainUser, // the chains count as unwound, and are kept whole
			SampleType: perfdata.FieldIdentifier | perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldTime | perfdata.FieldCallchain,
		}})
	}
	r := &recorder{Rand: rand.New(rand.NewPCG(1, 2)), dir: dir, out: perfdata.NewWriter(f, &header), events: events}
	fill(r)
	check(r.out.Close())
	check(f.Close())
	check(os.Rename(f.Name(), filepath.Join(dir, name)))
}

// tick returns the time of the next record.
func (r *recorder) tick() uint64 {
	if r.records++; r.records%recordsPerRound == 0 {
		check(r.out.Write(new(perfdata.FinishedRound), perfdata.Origin{}))
	}
	return r.records * period
}

func (r *recorder) write(body perfdata.Body) {
	check(r.out.Write(body, perfdata.Origin{Time: r.tick()}))
}

func (r *recorder) mmap(pid int32, start uint64, p program) {
	r.write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: pid, TID: pid, Start: start, Size: p.size, Path: p.path, BuildID: p.id})
}

func (r *recorder) sample(pid int32, ip uint64, callers ...uint64) {
	chain := append([]uint64{perfdata.ContextUser, ip}, callers...)
	check(r.out.WriteSample(&perfdata.Sample{Event: r.IntN(r.events), Mode: perfdata.ModeUser, PID: pid, TID: pid, Time: r.tick(), IP: ip, Callchain: chain}))
}

// within returns the address of a random instruction.
func (r *recorder) within(p program) uint64 {
	return uint64(p.instructions[r.IntN(len(p.instructions))].Addr)
}

// scatter maps a program and spreads samples over it.
func (r *recorder) scatter(p program, samples int) {
	r.mmap(1, base, p)
	for range samples {
		r.sample(1, base+r.within(p))
	}
}

// sampleAlias samples the starts of a program's first functions under its nth other name. With no build id, that
// counts as a binary of its own.
func (r *recorder) sampleAlias(p program, n uint64, functions int) {
	alias := program{path: fmt.Sprint(p.path, n), size: p.size}
	check(os.Link(p.path, alias.path))
	r.mmap(1, base+n<<24, alias)
	for _, f := range p.functions[:functions] {
		r.sample(1, base+n<<24+f.Value)
	}
}
