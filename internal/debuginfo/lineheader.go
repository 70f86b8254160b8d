package debuginfo

import (
	"debug/dwarf"
	"strings"
	"sync/atomic"
)

// lineHeader is the start of a unit's line table: its files, and how to read its program.
type lineHeader struct {
	unit *unit
	format
	program reader

	minLength  uint8
	lineBase   int8
	lineRange  uint8
	opcodeBase uint8
	operands   []byte // how many each standard opcode has

	compDir string
	dirs    []pathEntry
	files   []pathEntry
	sources []atomic.Pointer[File] // the files that have been asked for
}

// pathEntry is a directory or a file, not yet turned into a path.
type pathEntry struct {
	name value
	dir  uint64
	md5  int // where the checksum is, or zero
}

// The fields of a DWARF 5 directory or file entry.
const (
	contentPath = 1
	contentDir  = 2
	contentMD5  = 5
)

// lineHeader returns nil for a unit with no line table.
func (u *unit) lineHeader() (*lineHeader, error) {
	u = u.linked()
	return readOnce(&u.header, u.readLineHeader)
}

func (u *unit) readLineHeader() (*lineHeader, error) {
	offset := u.root.attr(dwarf.AttrStmtList)
	if !offset.present() {
		return nil, nil
	}
	section := u.object.reader(secLine, offset.n)
	r, offsetSize := section.record()
	version := r.uint(2)
	h := &lineHeader{unit: u, format: format{uint8(version), u.addrSize, offsetSize}}
	if version >= 5 {
		r.skip(2) // the sizes of addresses and segments
	}
	length := r.uint(offsetSize)
	h.program = r
	h.program.skip(length)
	h.minLength = r.u8()
	if version >= 4 {
		r.skip(1) // operations in an instruction, which only VLIW machines use
	}
	r.skip(1) // whether rows start out as statements
	h.lineBase = int8(r.u8())
	h.lineRange = r.u8()
	h.opcodeBase = r.u8()
	h.operands = r.bytes(uint64(h.opcodeBase) - 1)
	if version >= 5 {
		h.dirs, h.files = h.readPaths(&r), h.readPaths(&r)
	} else {
		h.dirs, h.files = h.readOldPaths(&r, false), h.readOldPaths(&r, true)
	}
	if r.failed || h.program.failed || version < 2 || version > 5 || h.lineRange == 0 {
		return nil, u.object.damaged(secLine, offset.n)
	}
	h.sources = make([]atomic.Pointer[File], len(h.files))
	var err error
	h.compDir, err = u.string(u.root.attr(dwarf.AttrCompDir))
	return h, err
}

func (h *lineHeader) readPaths(r *reader) []pathEntry {
	type field struct {
		content uint64
		form    form
	}
	fields := make([]field, r.u8())
	for i := range fields {
		fields[i] = field{r.uleb(), readForm(r)}
	}
	count := r.uleb()
	if count > r.left() {
		r.fail()
		return nil
	}
	paths := make([]pathEntry, count)
	for i := 0; i < len(paths) && !r.failed; i++ {
		for _, f := range fields {
			switch v := r.value(f.form, h.format); {
			case f.content == contentPath:
				paths[i].name = v
			case f.content == contentDir:
				paths[i].dir = v.n
			case f.content == contentMD5 && v.form == formData16:
				paths[i].md5 = v.at
			}
		}
	}
	return paths
}

// readOldPaths reads a list from before version 5, where entries count from one.
func (h *lineHeader) readOldPaths(r *reader, files bool) []pathEntry {
	paths := make([]pathEntry, 1, 16)
	for {
		p := pathEntry{name: r.value(formString, h.format)}
		if p.name.n == 0 {
			return paths
		}
		if files {
			p.dir = r.uleb()
			r.uleb() // time
			r.uleb() // size
		}
		paths = append(paths, p)
	}
}

// sourceKey makes the units that name one file share a File.
type sourceKey struct {
	path string
	md5  [16]byte
}

// source returns the file with an index, or nil if there is none.
func (h *lineHeader) source(index uint64) (*File, error) {
	if h == nil || index >= uint64(len(h.files)) {
		return nil, nil
	}
	if f := h.sources[index].Load(); f != nil {
		return f, nil
	}
	p := h.files[index]
	name, err := h.unit.text(p.name, h.program.data)
	if len(name) == 0 {
		return nil, err
	}
	key := sourceKey{path: string(name)}
	if p.dir < uint64(len(h.dirs)) {
		dir, err := h.unit.text(h.dirs[p.dir].name, h.program.data)
		if err != nil {
			return nil, err
		}
		key.path = under(string(dir), key.path)
	}
	if h.version < 5 || p.dir != 0 { // otherwise that was the compiler's directory already
		key.path = under(h.compDir, key.path)
	}
	if p.md5 != 0 {
		copy(key.md5[:], h.program.data[p.md5:])
	}
	f := h.unit.object.data.sources.Get(key, func() *File {
		return &File{Path: key.path, MD5: key.md5, HasMD5: key.md5 != [16]byte{}}
	})
	h.sources[index].Store(f)
	return f, nil
}

// under resolves a path against a directory. It keeps any "..", whose meaning depends on symbolic links.
func under(dir, path string) string {
	if dir == "" || strings.HasPrefix(path, "/") {
		return path
	}
	return strings.TrimSuffix(dir, "/") + "/" + path
}
