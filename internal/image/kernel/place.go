package kernel

import (
	stdelf "debug/elf"
	"errors"
	"fmt"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/locate"
)

var errAnotherBuild = errors.New("another build")

// place returns a module's file with each section of code as far from origin as the kernel put it from the
// module's start, and the other sections from rest on.
//
// kallsyms shows where that was, and a file whose functions are spaced otherwise is another build. Without
// kallsyms the sections are taken to be end to end, as the kernel lays them unless it has stubs to add.
func (m *module) place(file *locate.Binary, origin, rest disasm.Addr) (*elf.File, error) {
	if file.Type != stdelf.ET_REL {
		return nil, fmt.Errorf("%s is not a kernel module", file.Path)
	}
	var code []elf.Extent
	for _, e := range file.Extents() {
		if e.Code {
			code = append(code, e)
		}
	}
	if m.names() == nil {
		if len(code) > 0 && code[0].Name == ".plt" {
			return nil, fmt.Errorf("only kallsyms can tell where the code of %s was, after the stubs that the kernel added", file.Path)
		}
		return file.File, nil
	}

	loaded := addressesByName(m.names())
	placement := &elf.Placement{Sections: map[string]disasm.Addr{}, Rest: rest}
	for name, addr := range addressesByName(file.Image("").Symbols) {
		i := sort.Search(len(code), func(i int) bool { return code[i].End > addr })
		at, ok := loaded[name]
		if !ok || i == len(code) {
			continue
		}
		start := origin + (at - m.Start) - (addr - code[i].Start)
		if earlier, ok := placement.Sections[code[i].Name]; ok && earlier != start {
			return nil, fmt.Errorf("%s is %w: its functions are not where kallsyms has them", file.Path, errAnotherBuild)
		}
		placement.Sections[code[i].Name] = start
	}
	if len(placement.Sections) == 0 {
		return nil, fmt.Errorf("%s is %w: it has none of the functions in kallsyms", file.Path, errAnotherBuild)
	}
	return file.Placed(placement)
}

// addressesByName leaves out the names that several static functions share.
func addressesByName(symbols image.Symbols) map[string]disasm.Addr {
	addrs, shared := map[string]disasm.Addr{}, []string{""}
	for _, f := range symbols.Functions() {
		for _, name := range append(symbols.Aliases(f), f.Name) {
			if _, ok := addrs[name]; ok {
				shared = append(shared, name)
			}
			addrs[name] = f.Addr
		}
	}
	for _, name := range shared {
		delete(addrs, name)
	}
	return addrs
}
