package jit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/mapped"
)

const (
	entrySize = 16 // up to the file's name
	// elfHeaderSize is what V8 and LLVM add to each address, expecting perf inject to put such a header before the code.
	elfHeaderSize = 64
	// sameFile in place of a name repeats the one before.
	sameFile = "\xff"
)

// lines reads the line table of one code.
type lines struct {
	code   *Code
	script string // for V8, the function's own
}

// spans returns the whole table, each of whose entries holds up to the next.
func (l lines) spans() (all []debuginfo.Span, err error) {
	err = mapped.Guard(func() (err error) {
		all, err = l.entries()
		return err
	})
	if err != nil {
		err = fmt.Errorf("%s: %w", l.code.dump.File.Path, err)
	}
	slices.SortStableFunc(all, func(a, b debuginfo.Span) int { return cmp.Compare(a.Start, b.Start) })
	end := disasm.Addr(l.code.Addr + l.code.Size)
	for i := range slices.Backward(all) {
		all[i].End = end
		end = all[i].Start
	}
	return slices.DeleteFunc(all, func(s debuginfo.Span) bool { return s.Start == s.End || s.File == nil }), err
}

// entries reads the table, leaving the ends of the spans open.
func (l lines) entries() (all []debuginfo.Span, err error) {
	d, table := l.code.dump, l.code.lines
	if table == nil {
		return nil, nil
	}
	files := make(map[string]*debuginfo.File)
	var file *debuginfo.File
	left, table := d.order.Uint64(table), table[8:]
	for ; left > 0; left-- {
		if len(table) <= entrySize {
			return all, errors.New("a line table is cut short")
		}
		addr, inside := l.address(table)
		pos := debuginfo.Pos{Line: debuginfo.Line(d.order.Uint32(table[8:])), Column: d.order.Uint32(table[12:])}
		var name string
		name, table = l.fileName(table[entrySize:], left == 1)
		switch name {
		case sameFile:
		case "":
			file = nil
		default:
			file = files[name]
			if file == nil {
				file = &debuginfo.File{Path: strings.TrimPrefix(name, "file://")}
				files[name] = file
			}
		}
		pos.File = file
		if inside {
			all = append(all, debuginfo.Span{Start: addr, Pos: pos})
		}
	}
	return all, nil
}

// address returns that of an entry, and whether it is within the code or at its end.
func (l lines) address(entry []byte) (disasm.Addr, bool) {
	addr := l.code.dump.order.Uint64(entry)
	if l.code.dump.shifted {
		addr -= elfHeaderSize
	}
	return disasm.Addr(addr), addr-l.code.Addr <= l.code.Size
}

// fileName splits the name that ends an entry from the entries after it.
//
// The V8 of Node.js 20 writes stray memory, zeros included, in place of the name, though the right amount of it.
// The next entry is then known by its address, and the function's own script by the length of its name.
func (l lines) fileName(b []byte, last bool) (name string, rest []byte) {
	endsAt := func(n int) bool {
		if n >= len(b) || b[n] != 0 {
			return false
		}
		if last {
			return len(b)-n <= 8 // only padding is left
		}
		if len(b)-n <= entrySize {
			return false
		}
		_, inside := l.address(b[n+1:])
		return inside
	}
	text, rest, _ := bytes.Cut(b, []byte{0})
	if !l.code.dump.v8 || len(text) > 0 && utf8.Valid(text) && !bytes.ContainsFunc(text, unicode.IsControl) && endsAt(len(text)) {
		return string(text), rest
	}
	if endsAt(len(l.script)) {
		return l.script, b[len(l.script)+1:]
	}
	for n := range b {
		if endsAt(n) {
			return "", b[n+1:]
		}
	}
	return "", nil
}

// scriptOf returns the file in one of V8's names, such as "JS:*spin /src/hot.js:1:14".
func scriptOf(function string) string {
	_, script, _ := strings.Cut(function, " ")
	for range 2 {
		script = script[:max(0, strings.LastIndexByte(script, ':'))]
	}
	return script
}
