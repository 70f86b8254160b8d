package profiletest

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

type binary struct {
	path      string
	functions []string
}

var binaries = [...]binary{
	{"/bin/prog", []string{"main", "run", "step", "parse", "spin<long>"}},
	{"/lib/libc.so", []string{"memcpy", "malloc"}},
	{"[kernel]", []string{"schedule", "read"}},
	{"/lib/gone.so", []string{"gone"}},
}

// Every function is four nops, an indirect call with three prefixes, and a return.
const (
	body     = "\x90\x90\x90\x90\x3e\x3e\x3e\xff\xd0\xc3"
	returnAt = 9
	base     = 0x1000
)

// recording is an [input.Recording] with its own [resolve.Images].
type recording struct {
	input.Description
	samples []Sample
	objects [len(binaries)]input.Object
}

func newRecording(samples []Sample) *recording {
	rec := &recording{samples: samples}
	rec.Path = "made up"
	event := input.Event{Name: "cycles", Trigger: input.Hardware, Fields: perfdata.FieldTime, Chains: true}
	rec.Events = []input.Event{event}
	if slices.ContainsFunc(samples, func(s Sample) bool { return s.Event == 1 }) {
		event.Name = "misses"
		rec.Events = append(rec.Events, event)
	}
	for i, b := range binaries {
		rec.objects[i] = input.Object{Kind: input.File, Path: b.path, BuildID: perfdata.BuildID(b.path), Index: uint32(i)}
	}
	return rec
}

func (rec *recording) Runs() []perfdata.Run               { return nil }
func (rec *recording) Lost() uint64                       { return 0 }
func (rec *recording) Notes() []string                    { return nil }
func (rec *recording) Objects(input.Kind) []*input.Object { return nil }
func (rec *recording) Rereadable() bool                   { return true }
func (rec *recording) Close()                             {}

// Scan deals the samples to two visitors, so that there is something to put together.
func (rec *recording) Scan(pass input.Pass, newVisitor func() func(*input.Sample)) error {
	sieve, err := pass.Filter.Fit(&rec.Description, nil)
	if err != nil {
		return err
	}
	visitors := [...]func(*input.Sample){newVisitor(), newVisitor()}
	for i, made := range rec.samples {
		c := context{comm: made.Comm, chain: rec.chain(made.Stack)}
		s := input.Sample{Site: c.chain[0].Site, Count: max(made.Count, 1), Context: c}
		s.Sample = perfdata.Sample{Event: made.Event, PID: 1, TID: made.TID, Time: made.Time, Period: made.Period}
		if sieve == nil || sieve.Keeps(&s) {
			visitors[i%len(visitors)](&s)
		}
	}
	return nil
}

func (rec *recording) chain(stack string) (chain []input.PC) {
	stack, instruction, _ := strings.Cut(stack, "+")
	within, role := testenv.Must(strconv.Atoi(cmp.Or(instruction, "3"))), input.Interrupted
	for _, name := range slices.Backward(strings.Split(stack, ";")) {
		i := slices.IndexFunc(binaries[:], func(b binary) bool { return slices.Contains(b.functions, name) })
		offset := len(body)*slices.Index(binaries[i].functions, name) + within
		chain = append(chain, input.PC{Site: input.Site{Object: &rec.objects[i], Offset: image.Offset(offset)}, Role: role})
		within, role = returnAt, input.Return
	}
	return chain
}

type context struct {
	comm  string
	chain []input.PC
}

func (c context) Comm() string                            { return c.comm }
func (c context) Resolve(uint64) input.Site               { return c.chain[0].Site }
func (c context) AppendChain(chain []input.PC) []input.PC { return append(chain, c.chain...) }

func (rec *recording) Image(object *input.Object) (*image.Image, error) {
	at := slices.IndexFunc(binaries[:], func(b binary) bool { return b.path == object.Path })
	if at < 0 {
		return nil, errors.New("the machine has no such binary")
	}
	b := binaries[at]
	var symbols []image.Symbol
	for i, name := range b.functions {
		linkage := strings.Replace(name, "spin<long>", "_Z4spinIlEvT_", 1)
		symbols = append(symbols, image.Symbol{Name: linkage, Addr: disasm.Addr(base + i*len(body)), Size: uint64(len(body))})
	}
	img := &image.Image{
		Name: b.path, File: b.path, Arch: disasm.AMD64, Layout: image.Shifted(base), Symbols: image.TableOf(symbols...), Debug: image.NoDebug{},
		Text: image.Memory{Arch: disasm.AMD64, Addr: base, Bytes: []byte(strings.Repeat(body, len(symbols)))},
	}
	switch b.path {
	case "/bin/prog":
		img.Debug = inlinedMix{step: symbols[slices.Index(b.functions, "step")]}
	case "[kernel]":
		img.Text = image.NoText{Reason: errors.New("no code for the kernel")}
	case "/lib/gone.so":
		return nil, errors.New("gone.so was not found")
	}
	return img, nil
}

// inlinedMix is debug information that describes step alone.
type inlinedMix struct {
	image.NoDebug
	step image.Symbol
}

func (d inlinedMix) Spans(start, end disasm.Addr) ([]debuginfo.Span, error) {
	file := &debuginfo.File{Path: "/src/prog.c"}
	step := &debuginfo.Scope{Name: "step"}
	mix := &debuginfo.Scope{Name: "mix", Caller: step, Call: debuginfo.Pos{File: file, Line: 20}}
	return slices.DeleteFunc([]debuginfo.Span{
		{Start: d.step.Addr, End: d.step.Addr + 2, Pos: debuginfo.Pos{File: file, Line: 10}, Scope: mix},
		{Start: d.step.Addr + 2, End: d.step.End(), Pos: debuginfo.Pos{File: file, Line: 21}, Scope: step},
	}, func(s debuginfo.Span) bool { return s.End <= start || s.Start >= end }), nil
}
