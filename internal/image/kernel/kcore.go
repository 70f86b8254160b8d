package kernel

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
)

// maxRead bounds one read of kernel memory, since /proc/kcore claims terabytes. A whole kernel has about 30 MB
// of code.
const maxRead = 256 << 20

var errAbsent = errors.New("no code")

// kcore is kernel memory as an ELF core file: /proc/kcore, or the copy of its code that perf makes. The live
// one cannot be mapped, so both are read piecemeal.
type kcore struct {
	path     string
	arch     disasm.Arch
	segments []*elf.Prog
}

// openKcore leaves the file open for the rest of the run.
func openKcore(path string) (*kcore, error) {
	f, _, err := mapped.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	c, err := parseKcore(path, f)
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func parseKcore(path string, r io.ReaderAt) (*kcore, error) {
	// A kcore has no sections, and debug/elf would inflate their names without limit.
	var header [64]byte
	_, _ = r.ReadAt(header[:], 0) // NewFile meets the same error
	sectionsAt := header[40:48]
	if elf.Class(header[elf.EI_CLASS]) == elf.ELFCLASS32 {
		sectionsAt = header[32:36]
	}
	if slices.Max(sectionsAt) != 0 {
		return nil, errors.New("it is not a copy of /proc/kcore")
	}
	f, err := elf.NewFile(r)
	if err != nil {
		return nil, fmt.Errorf("it is not a core file: %w", err)
	}
	if f.Type != elf.ET_CORE {
		return nil, errors.New("it is not a core file")
	}
	c := &kcore{path: path, arch: disasm.Arch{Machine: f.Machine, Class: f.Class, Data: f.Data}}
	for _, p := range f.Progs {
		if p.Type == elf.PT_LOAD {
			c.segments = append(c.segments, p)
		}
	}
	return c, nil
}

// read returns the memory from start up to end, or to the end of the segment that holds start.
func (c *kcore) read(start, end disasm.Addr) ([]byte, error) {
	for _, p := range c.segments {
		at := uint64(start) - p.Vaddr
		if at >= p.Filesz || end < start {
			continue
		}
		want := int64(min(uint64(end-start), p.Filesz-at, maxRead))
		// ReadAll lets the file, and not its header, decide how much memory is taken.
		data, err := io.ReadAll(io.NewSectionReader(p, int64(at), want))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.path, err)
		}
		if int64(len(data)) < want {
			return nil, fmt.Errorf("%s is cut short; copy the recording again", c.path)
		}
		return data, nil
	}
	return nil, fmt.Errorf("%s has %w at %#x", c.path, errAbsent, uint64(start))
}

// has reports why there is no byte at an address, or nil.
func (c *kcore) has(addr disasm.Addr) error {
	_, err := c.read(addr, addr+1)
	return err
}

// running is the [image.Text] of code as it ran.
type running struct {
	memory *kcore
	slide  disasm.Addr // from the image's addresses to the running kernel's
	built  image.Text  // the same code in the file that it was loaded from, or nil
}

// supply gives an image the code in memory, in place of any that it has.
func (c *kcore) supply(img *image.Image, slide disasm.Addr) {
	img.Text = running{c, slide, img.Text}
	if img.Patched != nil { // what the memory lacks still comes from the file
		img.Patched = func(addr disasm.Addr) bool { return c.has(addr+slide) != nil }
	}
	if img.File == "" {
		img.File, img.Arch = c.path, c.arch
	}
}

func (p running) Code(start, end disasm.Addr) (disasm.Code, error) {
	data, err := p.memory.read(start+p.slide, end+p.slide)
	if p.built == nil {
		return trimPadding(disasm.Code{Arch: p.memory.arch, Addr: start, Bytes: data}), err
	}
	// The file knows which bytes are data or Thumb. It also has the code that the kernel frees after booting.
	code, builtErr := p.built.Code(start, end)
	if err == nil {
		return disasm.Code{Arch: p.memory.arch, Addr: start, Bytes: data, Marks: code.Marks}, nil
	}
	if errors.Is(err, errAbsent) && builtErr == nil {
		return code, nil
	}
	return disasm.Code{}, err
}

// minPadding is longer than any run of one byte in real code.
const minPadding = 64

// trimPadding drops the filling after the last instruction. With no sizes in kallsyms, the last function of a
// module runs to the end of its page, and a trampoline is a whole page.
func trimPadding(code disasm.Code) disasm.Code {
	used := len(code.Bytes)
	for used > 0 && code.Bytes[used-1] == code.Bytes[len(code.Bytes)-1] {
		used--
	}
	if len(code.Bytes)-used < minPadding || used == 0 {
		return code
	}
	// The last instruction may itself end in the filling byte.
	code.Bytes = code.Bytes[:used+minPadding]
	listing := disasm.Decode(code)
	last, _ := listing.Index(code.Addr + disasm.Addr(used-1))
	code.Bytes = code.Bytes[:listing.Insts[last].End()-code.Addr]
	return code
}
