package perf

import (
	"debug/elf"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/perfdata"
)

const kernelName = "[kernel.kallsyms]"

// objects gives each thing one [input.Object], which stays the same from pass to pass.
type objects struct {
	arch     disasm.Arch
	byKey    map[objectKey]*input.Object
	byKind   [input.Cut + 1][]*input.Object
	count    uint32
	buildIDs map[string]perfdata.BuildID        // by path; empty for a path that has had several builds
	unnamed  map[string][]*input.Object         // by path, those that a pipe may yet bring a build id for
	files    map[string]int                     // by path, how many were mapped with no build id of their own
	mappers  map[*input.Object][]int            // the first process to map a file, then the latest ones
	mappings map[*input.Object][]locate.Mapping // the first ways in which a file was mapped as code
	owners   map[*input.Object]processID        // of anonymous memory
	lives    map[processID]*life                // of those owners
	copies   map[*input.Object]*input.Object    // of a library, the object that is presumed to be its moved code
	claimed  map[*input.Object]bool             // those with no generation that one has been matched to

	unmapped, guest, hypervisor, cut *input.Object
}

// objectKey holds what tells objects apart. Each kind uses only some of it.
type objectKey struct {
	kind    input.Kind
	path    string
	buildID perfdata.BuildID
	inode   perfdata.Inode
	start   uint64
	owner   processID
}

func (o *objects) init(arch disasm.Arch) {
	o.arch = arch
	o.byKey = make(map[objectKey]*input.Object)
	o.claimed = make(map[*input.Object]bool)
	o.buildIDs = make(map[string]perfdata.BuildID)
	o.unnamed = make(map[string][]*input.Object)
	o.files = make(map[string]int)
	o.mappers = make(map[*input.Object][]int)
	o.mappings = make(map[*input.Object][]locate.Mapping)
	o.owners = make(map[*input.Object]processID)
	o.lives = make(map[processID]*life)
	o.copies = make(map[*input.Object]*input.Object)
	o.unmapped = o.add(input.Object{Kind: input.Unmapped, Path: "[unknown]"})
	o.guest = o.add(input.Object{Kind: input.Guest, Path: "[guest]"})
	o.hypervisor = o.add(input.Object{Kind: input.Guest, Path: "[hypervisor]"})
	o.cut = o.add(input.Object{Kind: input.Cut, Path: input.CutPath})
}

func (o *objects) add(object input.Object) *input.Object {
	o.count++
	object.Index = o.count
	o.byKind[object.Kind] = append(o.byKind[object.Kind], &object)
	return &object
}

func (o *objects) intern(key objectKey, object input.Object) *input.Object {
	key.kind, key.path = object.Kind, object.Path
	if o.byKey[key] == nil {
		o.byKey[key] = o.add(object)
	}
	return o.byKey[key]
}

func (o *objects) addBuildID(f perfdata.FileID) {
	name := f.Path
	switch {
	case f.ID == "" || f.Mode == perfdata.ModeGuestKernel || f.Mode == perfdata.ModeGuestUser:
		return
	case f.Mode == perfdata.ModeKernel && !isModule(name):
		name = kernelName // perf names the kernel by its vmlinux, if it found one
	}
	if old, seen := o.buildIDs[name]; seen && old != f.ID {
		f.ID = "" // nothing says which mapping is of which build
	}
	o.buildIDs[name] = f.ID
	// perf inject puts a build id just before the first sample that needs it, so these are not in use yet.
	for _, object := range o.unnamed[name] {
		object.BuildID = f.ID
	}
	delete(o.unnamed, name)
}

func isModule(name string) bool {
	if strings.HasPrefix(name, "[") {
		return !strings.HasPrefix(name, kernelName)
	}
	base := path.Base(name)
	return strings.HasSuffix(base, ".ko") || strings.HasSuffix(strings.TrimSuffix(base, path.Ext(base)), ".ko")
}

// built returns the object for code that has a build id, or would have had.
func (o *objects) built(object input.Object) *input.Object {
	key := objectKey{kind: object.Kind, path: object.Path, buildID: object.BuildID, start: object.Start}
	if object.BuildID != "" {
		return o.intern(key, object)
	}
	// perf reads the table's ids from the paths after the run, so they do not tell two files at one path apart.
	object.BuildID = o.buildIDs[object.Path]
	// File systems reuse inode numbers at once, so the generation counts. A mapping that lacks one goes with the
	// first that has one.
	key.inode = object.Inode
	if found := o.byKey[key]; found != nil {
		return found
	}
	loose := key
	loose.inode.Generation = 0
	first := o.byKey[loose]
	if first != nil && first.Inode.Generation == 0 && !o.claimed[first] {
		o.byKey[key], o.claimed[first] = first, true
		return first
	}
	made := o.intern(key, object)
	if first == nil {
		o.byKey[loose] = made
	}
	o.files[made.Path]++
	if made.BuildID == "" {
		o.unnamed[made.Path] = append(o.unnamed[made.Path], made)
	}
	return made
}

// Contested reports whether a file's build id is only that of its path, which other files had too.
func (rec *Recording) Contested(object *input.Object) bool {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return object.BuildID != "" && object.Inode.Number != 0 && rec.objects.files[object.Path] > 1
}

// userMapping returns the object that a process maps, and the offset in it where the mapping starts.
func (o *objects) userMapping(m *perfdata.Mmap, owner processID) (*input.Object, uint64) {
	object := input.Object{Kind: input.File, Path: m.Path, BuildID: m.BuildID, PID: m.PID}
	switch {
	case m.Path == "[vdso]":
		// A 32-bit process gets another vdso than the one whose build id is recorded under this name.
		if o.arch.Class == elf.ELFCLASS64 && m.Start < 1<<32 {
			object.Path = "[vdso32]"
		}
		object.Kind, object.Size = input.Vdso, m.Size
		return o.built(object), 0
	case m.BuildID != "" || o.buildIDs[m.Path] != "" || strings.HasPrefix(m.Path, "/") && !isAnonymous(m.Path) || isNamelessLibrary(m):
		object.Inode = m.Inode
		file := o.built(object)
		o.addMapper(file, int(m.PID))
		if !m.Data {
			o.addMapping(file, locate.Mapping{Start: m.Start, Size: m.Size, Offset: m.Offset})
		}
		return file, m.Offset
	case !m.Data && isAnonymous(m.Path):
		// As in perf, the map's name stands in for one that says nothing.
		object.PerfMap = "/tmp/perf-" + strconv.Itoa(int(m.PID)) + ".map"
		if !strings.HasPrefix(m.Path, "/memfd:") {
			object.Path = object.PerfMap
		}
	}
	object.Kind = input.Anonymous
	memory := o.intern(objectKey{owner: owner}, object)
	o.owners[memory] = owner
	return memory, m.Start
}

// maxMappers bounds the processes that are kept for a file. A library is mapped by thousands.
const maxMappers = 64

func (o *objects) addMapper(file *input.Object, pid int) {
	pids := o.mappers[file]
	if len(pids) > 0 && pids[len(pids)-1] == pid {
		return
	}
	if len(pids) == maxMappers {
		pids = slices.Delete(pids, 1, maxMappers/2)
	}
	o.mappers[file] = append(pids, pid)
}

// Mappers returns some of the processes that mapped a file: those most likely to be running still.
func (rec *Recording) Mappers(file *input.Object) []int {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return slices.Clone(rec.objects.mappers[file])
}

// maxMappings bounds the mappings that are kept for a file. A loader makes one or two, and they come first.
const maxMappings = 16

func (o *objects) addMapping(file *input.Object, m locate.Mapping) {
	known := o.mappings[file]
	same := func(k locate.Mapping) bool { return k.Offset == m.Offset && k.Size == m.Size }
	if len(known) < maxMappings && !slices.ContainsFunc(known, same) {
		o.mappings[file] = append(known, m)
	}
}

// Mappings returns some of the ways in which a file was mapped as code.
func (rec *Recording) Mappings(file *input.Object) []locate.Mapping {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return slices.Clip(rec.objects.mappings[file])
}

// isNamelessLibrary tells a memfd that a loader has mapped from one that a JIT compiler shares with its writable view.
func isNamelessLibrary(m *perfdata.Mmap) bool {
	const mapPrivate, protWrite = 2, 2
	return strings.HasPrefix(m.Path, "/memfd:") && m.Flags&mapPrivate != 0 && m.Prot&protWrite == 0
}

// isAnonymous reports whether a mapping's name is one of those for memory that a JIT could fill.
func isAnonymous(name string) bool {
	for _, prefix := range [...]string{"//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:", "[anon", "[heap]", "[stack"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return name == ""
}
