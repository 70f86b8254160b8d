package kernel

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
)

// Live is the running kernel at one moment, as a recorder needs to know it.
type Live struct {
	// Text is the code of the kernel proper, named for the symbol that starts it.
	Text    image.Symbol
	Modules []Module
	// Partial is set if only the kernel proper has names.
	Partial bool

	root    string
	symbols *kallsyms
	slide   disasm.Addr // from the addresses of symbols to those of this boot
}

// ReadLive reads the proc and sys directories under a root.
func ReadLive(root string) (*Live, error) {
	return readLive(root, filepath.Join(root, "proc/kallsyms"))
}

// RecallLive is like [ReadLive], but takes the names from a kallsyms of any boot of the same build, which is ten
// times as quick. The result is partial.
func RecallLive(root, saved string) (*Live, error) {
	l, err := readLive(root, saved)
	if err != nil {
		return nil, err
	}
	start := lookupEarly(filepath.Join(root, "proc/kallsyms"), l.Text.Name)
	if start == 0 {
		return nil, errHidden
	}
	l.Partial = true
	l.slide = start - l.Text.Addr
	l.Text.Addr = start
	clear(l.symbols.groups)
	return l, nil
}

func readLive(root, path string) (*Live, error) {
	symbols, err := parseFile(path, parseKallsyms)
	if err != nil {
		return nil, err
	}
	l := &Live{root: root, symbols: symbols, Modules: LoadedModules(root)}
	l.Text.Name = "_text"
	if lookup(symbols.text, l.Text.Name) == 0 {
		l.Text.Name = "_stext"
	}
	l.Text.Addr = lookup(symbols.text, l.Text.Name)
	end := cmp.Or(lookup(symbols.text, "_etext"), symbols.core.high+pageSize)
	if end <= l.Text.Addr || l.Text.Addr == 0 {
		return nil, fmt.Errorf("%s does not say where the kernel's code is", path)
	}
	l.Text.Size = uint64(end - l.Text.Addr)
	return l, nil
}

// LiveBuildID returns the build id of the running kernel or, given its name, of a module. It is "" if there is none.
func LiveBuildID(root, module string) elf.BuildID {
	path := "sys/kernel/notes"
	if module != "" {
		path = filepath.Join("sys/module", moduleName(module), "notes/.note.gnu.build-id")
	}
	notes, _ := os.ReadFile(filepath.Join(root, path))
	return elf.BuildIDInNotes(notes)
}

// LoadedModules returns the modules whose addresses are not hidden, in address order, each named in brackets.
func LoadedModules(root string) []Module {
	text, _ := readText(filepath.Join(root, "proc/modules"), maxText)
	starts, _ := parseModules(text)
	var modules []Module
	for line := range strings.Lines(text) {
		var name string
		var size uint64
		if _, err := fmt.Sscan(line, &name, &size); err == nil && starts[name] != 0 {
			modules = append(modules, Module{Path: "[" + name + "]", Start: starts[name], Size: size})
		}
	}
	slices.SortFunc(modules, func(a, b Module) int { return cmp.Compare(a.Start, b.Start) })
	// A size counts the module's data, which since Linux 6.4 is elsewhere.
	for i := 1; i < len(modules); i++ {
		modules[i-1].Size = min(modules[i-1].Size, uint64(modules[i].Start-modules[i-1].Start))
	}
	return modules
}

// ModuleFiles returns the installed file of each module of a release, by the module's name in brackets.
func ModuleFiles(root, release string) map[string]string {
	dir := filepath.Join("/lib/modules", release)
	text, _ := readText(filepath.Join(root, dir, "modules.dep"), maxText)
	files := map[string]string{}
	for line := range strings.Lines(text) {
		if file, _, ok := strings.Cut(line, ":"); ok {
			files[ModuleName(file)] = filepath.Join(dir, file)
		}
	}
	return files
}

// Kallsyms returns all the symbols.
func (l *Live) Kallsyms() string { return l.symbols.text }

// Generated returns the BPF function, trampoline or the like that holds an address. Its size reaches to the next
// one, which may be well past its end.
func (l *Live) Generated(addr disasm.Addr) (image.Symbol, bool) { return l.symbols.generated(addr) }

// endMark is the letter of a line that only ends the symbol before it. nm has no such letter.
const endMark = '-'

// Excerpt returns the part of kallsyms that names some addresses in the kernel proper and its modules, and that
// shows which boot it is from.
func (l *Live) Excerpt(addrs []disasm.Addr) string {
	lines := map[string]struct{}{}
	add := func(g *group, owner string, addr disasm.Addr) {
		sym, _, aliases := g.before(g.after(addr - l.slide))
		sym.Addr += l.slide
		if addr >= sym.End() {
			return
		}
		// The aliases stay together and in order, since the last one gives the name.
		var text strings.Builder
		for _, at := range aliases {
			line, _, _ := strings.Cut(g.text[at:], "\n")
			_, rest, _ := strings.Cut(line, " ")
			fmt.Fprintf(&text, "%016x %s\n", uint64(sym.Addr), rest)
		}
		fmt.Fprintf(&text, "%016x %c end%s\n", uint64(sym.End()), endMark, owner)
		lines[text.String()] = struct{}{}
	}
	add(l.symbols.core, "", l.Text.Addr)
	for _, addr := range addrs {
		at := slices.IndexFunc(l.Modules, func(m Module) bool { return uint64(addr-m.Start) < m.Size })
		if at < 0 {
			add(l.symbols.core, "", addr)
		} else if g := l.symbols.groups[moduleName(l.Modules[at].Path)]; g != nil {
			add(g, "\t"+l.Modules[at].Path, g.low)
			add(g, "\t"+l.Modules[at].Path, addr)
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(lines)), "")
}
