package kernel

import (
	"bufio"
	"cmp"
	stdelf "debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// CheckKcore reports why the running kernel's memory cannot be read, or nil.
func CheckKcore(root string) error {
	file, err := os.Open(filepath.Join(root, "proc/kcore"))
	if err != nil {
		return err
	}
	return file.Close()
}

// CopyTo fills a directory as perf record --kcore does: with kallsyms, the list of modules, and a kcore that holds
// the kernel's code and none of its data.
func (l *Live) CopyTo(dir *os.Root) error {
	memory, err := openKcore(filepath.Join(l.root, "proc/kcore"))
	if err != nil {
		return err
	}
	modules, _ := readText(filepath.Join(l.root, "proc/modules"), maxText) // a kernel may have no modules
	err = errors.Join(dir.WriteFile("kallsyms", []byte(l.symbols.text), 0o600), dir.WriteFile("modules", []byte(modules), 0o600))
	if err != nil {
		return err
	}
	file, err := dir.OpenFile("kcore", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(memory.copyParts(file, l.code()), file.Close())
}

// extent is the addresses [start, end).
type extent struct{ start, end disasm.Addr }

// code returns the pages that hold functions, in order.
func (l *Live) code() []extent {
	all := []extent{{l.Text.Addr, l.Text.End()}}
	for _, g := range l.symbols.groups {
		for _, f := range g.Functions() {
			all = append(all, extent{f.Addr, f.Addr + disasm.Addr(min(f.Size, maxGenerated))})
		}
	}
	slices.SortFunc(all, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	var merged []extent
	for _, e := range all {
		e = extent{e.start &^ (pageSize - 1), (e.end + pageSize - 1) &^ (pageSize - 1)}
		if last := len(merged) - 1; last >= 0 && e.start <= merged[last].end {
			merged[last].end = max(merged[last].end, e.end)
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// copyParts writes a core file of what the memory has of some extents.
func (c *kcore) copyParts(w io.Writer, extents []extent) error {
	var parts []disasm.Code
	for _, e := range extents {
		for at := e.start; at < e.end; {
			data, err := c.read(at, e.end)
			switch {
			case errors.Is(err, errAbsent):
				at = at&^(pageSize-1) + pageSize // arm64 leaves out the kernel's head
			case err != nil:
				return err
			default:
				parts = append(parts, disasm.Code{Addr: at, Bytes: data})
				at += disasm.Addr(len(data))
			}
		}
	}
	out := bufio.NewWriter(w)
	for _, header := range coreHeaders(c.arch, parts) {
		if err := binary.Write(out, binary.NativeEndian, header); err != nil {
			return err
		}
	}
	for _, part := range parts {
		_, _ = out.Write(part.Bytes) // Flush has the error
	}
	return out.Flush()
}

// coreHeaders returns the ELF header and the program headers of a core file in which the parts follow them.
func coreHeaders(arch disasm.Arch, parts []disasm.Code) (headers []any) {
	ident := [stdelf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(arch.Class), byte(arch.Data), byte(stdelf.EV_CURRENT)}
	const core, load, flags = uint16(stdelf.ET_CORE), uint32(stdelf.PT_LOAD), uint32(stdelf.PF_R | stdelf.PF_X)
	machine, count := uint16(arch.Machine), uint16(len(parts))
	var offset uint64
	if arch.Class == stdelf.ELFCLASS64 {
		const size, entry = 64, 56
		headers = append(headers, stdelf.Header64{Ident: ident, Type: core, Machine: machine, Version: 1, Phoff: size, Ehsize: size, Phentsize: entry, Phnum: count})
		offset = size + entry*uint64(count)
	} else {
		const size, entry = 52, 32
		headers = append(headers, stdelf.Header32{Ident: ident, Type: core, Machine: machine, Version: 1, Phoff: size, Ehsize: size, Phentsize: entry, Phnum: count})
		offset = size + entry*uint64(count)
	}
	for _, part := range parts {
		addr, size := uint64(part.Addr), uint64(len(part.Bytes))
		if arch.Class == stdelf.ELFCLASS64 {
			headers = append(headers, stdelf.Prog64{Type: load, Flags: flags, Off: offset, Vaddr: addr, Filesz: size, Memsz: size})
		} else {
			headers = append(headers, stdelf.Prog32{Type: load, Flags: flags, Off: uint32(offset), Vaddr: uint32(addr), Filesz: uint32(size), Memsz: uint32(size)})
		}
		offset += size
	}
	return headers
}
