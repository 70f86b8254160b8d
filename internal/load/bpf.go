package load

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/bpf"
	"github.com/hotasm/hotasm/internal/image/kernel"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/perfdata"
)

// LoadedBPF returns the image of a BPF program in the running kernel.
func LoadedBPF(id bpf.ID, opts Options) (*image.Image, error) {
	program, err := bpf.Loaded(id)
	if err != nil {
		return nil, err
	}
	var system unix.Utsname
	if err := unix.Uname(&system); err != nil {
		return nil, err
	}
	host := perfdata.Header{Arch: unix.ByteSliceToString(system.Machine[:]), BigEndian: binary.NativeEndian.Uint16([]byte{0, 1}) == 1}
	return program.Image(perf.ArchOf(&host), kernel.Running(opts.Kernel)), nil
}

// generated opens code that the kernel made: a function of a BPF program, or a trampoline or the like.
func (l *Loader) generated(object *input.Object) *image.Image {
	sym := symbolOf(object)
	outside := func(addr disasm.Addr) (image.Symbol, bool) {
		if callee := l.generatedAt(uint64(addr), object.Born); callee != nil {
			return symbolOf(callee), true
		}
		return l.kernel().Symbol(addr)
	}
	reason := fmt.Errorf("the recording does not hold the code of %s, which the kernel generated; "+
		"record with perf record --kcore, once it is attached", sym.Name)
	if strings.HasPrefix(sym.Name, bpf.Prefix) {
		program, damage := l.program(object)
		if program != nil {
			img := program.FunctionImage(sym, l.rec.Arch, outside)
			img.Foreign = l.opts.Foreign
			return img
		}
		reason = cmp.Or(damage, fmt.Errorf("the recording does not hold the code of %s; "+
			"record with perf record as root, to a file and not a pipe, and keep the program loaded until that ends", sym.Name))
	}
	return l.kernel().Generated(sym, l.pokes(object), outside, reason)
}

func symbolOf(object *input.Object) image.Symbol {
	return image.Symbol{Name: object.Path, Addr: disasm.Addr(object.Start), Size: object.Size}
}

// generatedAt returns what code that was made at a time would call at an address: the last thing that was made
// there by then, or else the first since.
func (l *Loader) generatedAt(addr, time uint64) (found *input.Object) {
	for _, o := range l.rec.Objects(input.Generated) {
		if addr-o.Start < o.Size && (found == nil || o.Born <= time) {
			found = o
		}
	}
	return found
}

// pokes returns the writes to the kernel's code that were not meant for an earlier or later tenant of an
// object's memory.
func (l *Loader) pokes(object *input.Object) (pokes []kernel.Poke) {
	all := l.rec.TextPokes()
	if len(all) == 0 {
		return nil
	}
	from, until, passed := uint64(0), uint64(math.MaxUint64), false
	for _, o := range l.rec.Objects(input.Generated) {
		switch {
		case o == object:
			passed = true
		case o.Start-object.Start >= object.Size && object.Start-o.Start >= o.Size:
		case passed:
			until = min(until, o.Born)
		default:
			from = object.Born
		}
	}
	for _, p := range all {
		if from <= p.Time && p.Time < until {
			pokes = append(pokes, kernel.Poke{Addr: disasm.Addr(p.Addr), Bytes: p.New})
		}
	}
	return pokes
}

// programs indexes the recording's BPF programs, which a pipe can add to.
type programs struct {
	mu     sync.Mutex
	read   int
	at     map[disasm.Addr][]*bpf.Program // by the address of each function
	damage error
}

// program returns the program that an object is a function of. Without one, the error is that of a description
// that could not be read, if there was any.
func (l *Loader) program(object *input.Object) (*bpf.Program, error) {
	sym := symbolOf(object)
	candidates, damage := l.programsAt(sym.Addr)
	candidates = slices.DeleteFunc(candidates, func(p *bpf.Program) bool { return !p.Holds(sym) })
	if len(candidates) == 0 {
		return nil, damage
	}
	// A program that is loaded again often lands where it was, with other maps. Ids rise with time.
	slices.SortFunc(candidates, func(a, b *bpf.Program) int { return cmp.Compare(a.ID, b.ID) })
	for _, o := range l.rec.Objects(input.Generated) {
		if o == object || len(candidates) == 1 {
			break
		}
		if candidates[0].Holds(symbolOf(o)) && o.Start == object.Start {
			candidates = candidates[1:]
		}
	}
	return candidates[0], nil
}

func (l *Loader) programsAt(addr disasm.Addr) ([]*bpf.Program, error) {
	index := &l.programs
	index.mu.Lock()
	defer index.mu.Unlock()
	if index.at == nil {
		index.at = map[disasm.Addr][]*bpf.Program{}
	}
	entries, _ := l.rec.BPF()
	for ; index.read < len(entries); index.read++ {
		p, err := bpf.Parse(entries[index.read], l.rec.Header.ByteOrder(), l.btf)
		if err != nil {
			index.damage = cmp.Or(index.damage, fmt.Errorf("%s: %w; record again", l.rec.Path, err))
			continue
		}
		for _, f := range p.Functions {
			index.at[f.Addr] = append(index.at[f.Addr], p)
		}
	}
	return slices.Clone(index.at[addr]), index.damage
}

func (l *Loader) btf(id uint32) []byte {
	_, all := l.rec.BPF()
	if i := slices.IndexFunc(all, func(b perfdata.BTF) bool { return b.ID == id }); i >= 0 {
		return all[i].Data
	}
	return nil
}
