package source

import (
	"cmp"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
)

// goBuild is what a Go binary says of how it was made, and where this machine has those things.
type goBuild struct {
	*debug.BuildInfo
	release string // such as go1.26.1
	// Each is "" if it is not on this machine.
	goroot, cache, mainDir func() string
}

// cgoRoot starts the paths that cgo trims, which must stay absolute for the C compiler.
const cgoRoot = "/_/"

// trimmed returns a path as -trimpath has it for plain Go files, if it has been trimmed at all.
func trimmed(path string) string {
	for _, prefix := range [...]string{cgoRoot + "GOROOT/src/", cgoRoot, "$GOROOT/src/"} {
		path = strings.TrimPrefix(path, prefix)
	}
	return filepath.Clean(path)
}

// isGo reports whether the go command may have compiled a file.
func isGo(path string) bool {
	ext := filepath.Ext(path)
	return ext == ".go" || ext == ".s" || strings.HasPrefix(path, cgoRoot)
}

// goBuildOf returns nil unless the go command compiled the file.
func (s *Finder) goBuildOf(img *image.Image, path string) *goBuild {
	if !isGo(path) {
		return nil
	}
	return s.goBuilds.Get(img, func() *goBuild {
		file, _, err := mapped.OpenRegular(img.File)
		if err != nil {
			return nil
		}
		defer file.Close()
		info, err := buildinfo.Read(file)
		if err != nil {
			return nil
		}
		b := &goBuild{BuildInfo: info, cache: sync.OnceValue(moduleCache)}
		b.release, _, _ = strings.Cut(strings.Replace(info.GoVersion, "-X:", " X:", 1), " X:") // less any experiments
		b.goroot = sync.OnceValue(b.findGoroot)
		b.mainDir = sync.OnceValue(func() string { return cmp.Or(b.moduleAbove(filepath.Dir(img.Name)), b.moduleAbove(".")) })
		return b
	})
}

// home knows a file by its path with -trimpath or without.
func (b *goBuild) home(path string) home {
	if root, file, ok := b.inGoroot(path); ok {
		if goRelease(root) == b.release {
			return home{places: []place{{path, released}}, exclusive: true, public: true}
		}
		// A tree with no VERSION is one for developing Go.
		h := home{exclusive: root == "" || goRelease(root) != "", public: true}
		h.remedy = fmt.Sprintf("the source of %s is not on this machine; run GOTOOLCHAIN=%[1]s go version to get it", b.release)
		if b.goroot() != "" {
			h.places = []place{{filepath.Join(b.goroot(), "src", file), released}}
		}
		return h
	}
	if file, ok := b.inMain(path); ok {
		var h home
		if b.mainDir() != "" {
			h.places = []place{{filepath.Join(b.mainDir(), file), compiled}}
		}
		return h
	}
	if module, file := b.inModule(path); module != nil {
		return b.moduleHome(module, file)
	}
	return home{}
}

// inMain knows the main module's files as -trimpath names them, unless that module came from the cache.
func (b *goBuild) inMain(path string) (file string, ok bool) {
	if module, _ := b.inModule(path); module != nil || b.Main.Path == "" {
		return "", false
	}
	return strings.CutPrefix(path, b.Main.Path+"/")
}

// inModule finds MODULE@VERSION in a path, where the cache has it escaped.
func (b *goBuild) inModule(path string) (module *debug.Module, file string) {
	if !strings.Contains(path, "@") {
		return nil, ""
	}
	for _, m := range append([]*debug.Module{&b.Main}, b.Deps...) {
		if file, ok := strings.CutPrefix(path, m.Path+"@"+m.Version+"/"); ok {
			return m, file
		}
		if _, file, ok := strings.Cut(path, "/"+cacheName(cmp.Or(m.Replace, m))+"/"); ok {
			return m, file
		}
	}
	return nil, ""
}

// moduleHome allows for -trimpath naming a module as it was required, whatever was compiled in its place.
func (b *goBuild) moduleHome(required *debug.Module, file string) home {
	used := cmp.Or(required.Replace, required)
	switch vendored := filepath.Join(b.mainDir(), "vendor", required.Path); {
	case used.Sum != "":
		return home{
			places: []place{{filepath.Join(b.cache(), cacheName(used), file), released}},
			remedy: fmt.Sprintf("the source of a module is not on this machine; run go mod download %s@%s", used.Path, used.Version),
		}
	case b.mainDir() != "" && exists(vendored):
		return home{places: []place{{filepath.Join(vendored, file), compiled}}}
	case filepath.IsAbs(used.Path):
		return home{places: []place{{filepath.Join(used.Path, file), compiled}}}
	case b.mainDir() != "" && strings.HasPrefix(used.Path, "."):
		return home{places: []place{{filepath.Join(b.mainDir(), used.Path, file), compiled}}}
	}
	return home{}
}

// cacheName escapes capitals, for file systems that ignore case.
func cacheName(m *debug.Module) string {
	var name strings.Builder
	for _, r := range m.Path + "@" + m.Version {
		if unicode.IsUpper(r) {
			name.WriteByte('!')
		}
		name.WriteRune(unicode.ToLower(r))
	}
	return name.String()
}

// inGoroot parts a path in Go's own tree into the root, which -trimpath leaves out, and the rest after src.
func (b *goBuild) inGoroot(path string) (root, file string, ok bool) {
	if !filepath.IsAbs(path) {
		_, main := b.inMain(path)
		return "", path, isStandard(path) && (!main || b.Main.Path == "cmd")
	}
	for at := 0; ; {
		next := strings.Index(path[at:], "/src/")
		if next < 0 {
			return "", "", false
		}
		root, file = path[:at+next], path[at+next+len("/src/"):]
		if isStandard(file) && (namedLikeGoroot(root) || goRelease(root) != "") {
			return root, file, true
		}
		at += next + 1
	}
}

// isStandard reports whether a path starts with one of the directories of Go's own source.
func isStandard(file string) bool {
	const tops = " archive arena bufio bytes cmd cmp compress container context crypto database debug embed encoding errors " +
		"expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp " +
		"runtime simd slices sort strconv strings structs sync syscall testing text time unicode unique unsafe uuid vendor weak "
	top, _, nested := strings.Cut(file, "/")
	return nested && strings.Contains(tops, " "+top+" ")
}

// namedLikeGoroot takes such names as /usr/local/go, /usr/lib/go-1.24, ~/sdk/go1.24.2 and /opt/cache/go/1.24.2/x64.
func namedLikeGoroot(root string) bool {
	name := strings.TrimRight(filepath.Base(root), "0123456789.-")
	return slices.Contains([]string{"go", "golang", "goroot"}, name) || strings.Contains(root, "/go/1.") || strings.Contains(root, "/toolchain@")
}

// goRelease returns the release that is installed at a root, or "".
func goRelease(root string) string {
	if root == "" {
		return ""
	}
	text, _, _ := readAll(filepath.Join(root, "VERSION"))
	release, _, _ := strings.Cut(string(text), "\n")
	if !strings.HasPrefix(release, "go") {
		return ""
	}
	return strings.TrimSpace(release)
}

func (b *goBuild) findGoroot() string {
	roots := slices.Concat(
		[]string{os.Getenv("GOROOT"), installedUnder("go"), "/usr/local/go"},
		glob(b.cache(), "golang.org/toolchain@*"), glob(inHome("sdk"), "go*"), glob("/usr/lib", "go*"))
	for _, root := range roots {
		if goRelease(root) == b.release && exists(filepath.Join(root, "src")) {
			return root
		}
	}
	return ""
}

// moduleAbove returns the main module's directory if that is dir or holds it, or "".
func (b *goBuild) moduleAbove(dir string) string {
	dir, _ = filepath.Abs(dir)
	for ; ; dir = filepath.Dir(dir) {
		text, _, _ := readAll(filepath.Join(dir, "go.mod"))
		for line := range strings.Lines(string(text)) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "module" && strings.Trim(words[1], `"`) == b.Main.Path {
				return dir
			}
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func moduleCache() string {
	gopath, _, _ := strings.Cut(cmp.Or(goSetting("GOPATH"), inHome("go")), ":")
	return cmp.Or(goSetting("GOMODCACHE"), filepath.Join(gopath, "pkg/mod"))
}

// goSetting reads the environment, and then what go env -w has stored.
func goSetting(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	config, _ := os.UserConfigDir()
	text, _, _ := readAll(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go/env")))
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(line, name+"="); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
