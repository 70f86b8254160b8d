package record

import (
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/bpf"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/image/kernel"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/perfdata"
)

// root holds the running kernel's proc and sys.
const root = "/"

// system describes the kernel's code to the recording: where its parts are, and the names of those that are sampled.
type system struct {
	*journal
	id   elf.BuildID
	live *kernel.Live // nil if the kernel hides its addresses

	parts    regions[*part]
	hits     map[disasm.Addr]struct{} // since live was read
	unplaced map[uint64]struct{}      // pages that live was read again for, in vain
	programs []bpf.Stored
	// Nothing tells of a new module, so these are when the list may next be checked and the symbols be read.
	nextCheck, nextRead time.Time
}

// part is a module, or code that the kernel made.
type part struct {
	module  bool
	start   uint64
	sampled bool
}

// newSystem writes the kernel's mappings.
func newSystem(j *journal) *system {
	s := &system{journal: j, hits: map[disasm.Addr]struct{}{}, unplaced: map[uint64]struct{}{}}
	s.id = kernel.LiveBuildID(root, "")
	s.identify(perfdata.FileID{Mode: perfdata.ModeKernel, PID: -1, Path: kernel.Name, ID: recordedID(s.id)})
	live, err := kernel.RecallLive(root, j.opts.Cache.Path(s.id, locate.Kallsyms))
	if err != nil {
		live, err = kernel.ReadLive(root)
	}
	if err != nil {
		j.result.warn("the kernel's functions will have no names: %v", err)
		s.announce(kernel.Name+"_text", image.Symbol{}, 0, 0)
		return s
	}
	s.announce(kernel.Name+live.Text.Name, live.Text, uint64(live.Text.Addr), 0)
	s.adopt(live, 0)
	return s
}

func (s *system) announce(path string, code image.Symbol, offset, at uint64) {
	m := &perfdata.Mmap{Short: true, Mode: perfdata.ModeKernel, PID: -1, Start: uint64(code.Addr), Size: code.Size, Offset: offset, Path: path}
	s.writer.Write(m, perfdata.Origin{PID: -1, Time: at})
}

// adopt takes a new reading of the kernel, and announces the modules that the last one lacked.
func (s *system) adopt(live *kernel.Live, at uint64) {
	var known []kernel.Module
	if s.live != nil {
		known = s.live.Modules
		s.saveNames()
	}
	s.live = live
	var files map[string]string
	for _, m := range known {
		if !slices.Contains(live.Modules, m) {
			s.parts.clear(uint64(m.Start), uint64(m.Start)+m.Size)
		}
	}
	for _, m := range live.Modules {
		if slices.Contains(known, m) {
			continue
		}
		if files == nil {
			files = kernel.ModuleFiles(root, s.header.OSRelease)
		}
		path := m.Path
		if file, installed := files[path]; installed {
			path = file
		}
		s.identify(perfdata.FileID{Mode: perfdata.ModeKernel, PID: -1, Path: path, ID: recordedID(kernel.LiveBuildID(root, m.Path))})
		s.announce(path, image.Symbol{Addr: m.Start, Size: m.Size}, 0, at)
		s.parts.set(uint64(m.Start), uint64(m.Start)+m.Size, &part{module: true})
	}
}

func (s *system) saveNames() {
	if len(s.hits) > 0 {
		s.header.Kallsyms = append(s.header.Kallsyms, s.live.Excerpt(slices.Collect(maps.Keys(s.hits)))...)
		clear(s.hits)
	}
}

// generated follows the kernel's own account of the code that it makes.
func (s *system) generated(k *perfdata.Ksymbol) {
	if k.Unregister {
		s.parts.clear(k.Addr, k.Addr+uint64(k.Size))
	} else {
		s.parts.set(k.Addr, k.Addr+uint64(k.Size), &part{start: k.Addr})
	}
}

// sampled notes an address of a sample that is about to be written, and first announces whatever is there.
func (s *system) sampled(addr uint64, sample *perfdata.Sample) {
	if s.live == nil {
		return
	}
	if addr-uint64(s.live.Text.Addr) >= s.live.Text.Size {
		p := s.partAt(addr, sample.Time)
		if p != nil && !p.module {
			if !p.sampled {
				s.keepProgram(p.start)
			}
			p.sampled = true
			return
		}
	}
	s.hits[disasm.Addr(addr)] = struct{}{}
}

// partAt returns nil for an address that nothing is known of.
func (s *system) partAt(addr, at uint64) *part {
	const checkEvery, pageBits = 100 * time.Millisecond, 12
	p, _ := s.parts.find(addr)
	if p != nil && !p.module {
		return p
	}
	now := time.Now()
	if now.After(s.nextCheck) {
		s.nextCheck = now.Add(checkEvery)
		if s.live.Partial || !slices.Equal(kernel.LoadedModules(root), s.live.Modules) {
			s.reread(at)
		}
	}
	p = s.discover(addr, at)
	_, inVain := s.unplaced[addr>>pageBits]
	if p != nil || inVain || !now.After(s.nextRead) {
		return p
	}
	s.reread(at)
	p = s.discover(addr, at)
	if p == nil {
		s.unplaced[addr>>pageBits] = struct{}{}
	}
	return p
}

// reread takes the kernel some tens of milliseconds, so it then rests for a few times as long.
func (s *system) reread(at uint64) {
	start := time.Now()
	if live, err := kernel.ReadLive(root); err == nil {
		s.adopt(live, at)
	}
	s.nextRead = time.Now().Add(4 * time.Since(start))
}

// discover returns the part at an address. It announces generated code that the kernel has not told us of.
func (s *system) discover(addr, at uint64) *part {
	const page = 4096
	if p, found := s.parts.find(addr); found {
		return p
	}
	start, size := addr, uint64(0)
	if _, f := s.programAt(addr); f != nil {
		start, size = uint64(f.Addr), uint64(len(f.Code))
	}
	sym, found := s.live.Generated(disasm.Addr(start))
	if size == 0 {
		start, size = uint64(sym.Addr), min(sym.Size, page)
	}
	if !found || uint64(sym.Addr) != start || addr-start >= size {
		return nil
	}
	k := &perfdata.Ksymbol{Addr: start, Size: uint32(size), Kind: perfdata.KsymbolOutOfLine, Name: sym.Name}
	if strings.HasPrefix(sym.Name, "bpf_") {
		k.Kind = perfdata.KsymbolBPF
	}
	s.writer.Write(k, perfdata.Origin{PID: -1, Time: at})
	s.generated(k)
	p, _ := s.parts.find(addr)
	return p
}

// programAt returns the latest BPF program that has a function at an address, and that function.
func (s *system) programAt(addr uint64) (*bpf.Stored, *bpf.Function) {
	var last bpf.ID
	if n := len(s.programs); n > 0 {
		last = s.programs[n-1].ID
	}
	s.programs = append(s.programs, bpf.StoreLoaded(last)...)
	for i := range slices.Backward(s.programs) {
		p := &s.programs[i]
		for n, f := range p.Functions {
			if addr-uint64(f.Addr) < uint64(len(f.Code)) {
				return p, &p.Functions[n]
			}
		}
	}
	return nil, nil
}

// keepProgram puts the code and the lines of the BPF function that starts at an address into the header.
func (s *system) keepProgram(start uint64) {
	p, f := s.programAt(start)
	if p == nil || p.Entry == nil || uint64(f.Addr) != start {
		return
	}
	h := s.header
	h.BPFPrograms = append(h.BPFPrograms, p.Entry)
	p.Entry = nil
	if p.BTF != nil && !slices.ContainsFunc(h.BTF, func(b perfdata.BTF) bool { return b.ID == p.BTFID }) {
		h.BTF = append(h.BTF, perfdata.BTF{ID: p.BTFID, Data: p.BTF})
	}
}

// finish settles the header, and puts all the names in the cache, where perf looks for them.
func (s *system) finish() {
	if s.live == nil {
		return
	}
	s.saveNames()
	if s.opts.Cache == "" || s.id == "" || s.live.Partial || len(s.header.Kallsyms) == 0 {
		return
	}
	names := locate.Use{Path: kernel.Name, ID: s.id, Leaf: locate.Kallsyms, Content: strings.NewReader(s.live.Kallsyms())}
	if err := s.opts.Cache.Add(names); err != nil {
		s.result.warn("the kernel's names are not in the build-id cache: %v", err)
	}
}

// copyKernel adds the running kernel's code to a recording that is a directory.
func copyKernel(recording *os.Root) error {
	const name = "kcore_dir"
	live, err := kernel.ReadLive(root)
	if err != nil {
		return err
	}
	if err := recording.Mkdir(name, 0o700); err != nil {
		return err
	}
	dir, err := recording.OpenRoot(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return live.CopyTo(dir)
}
