package debuginfo

import "github.com/hotasm/hotasm/disasm"

// Line is a line number, counted from one. Zero means that the code belongs to no line.
type Line uint32

// File is a source file, as the compiler saw it.
type File struct {
	Path   string // absolute, unless the compiler recorded no directory
	MD5    [16]byte
	HasMD5 bool
	// Excerpts holds the text of lines where the debug information carries it, as BTF does.
	Excerpts map[Line]string
}

// Pos is a place in the source. File is nil where it is unknown.
type Pos struct {
	File          *File
	Line          Line
	Column        uint32
	Discriminator uint32
}

// Scope is a function, or one inlined copy of a function. Within the result of one look-up, each copy has one
// Scope, so pointers can be compared.
type Scope struct {
	Name    string // as in the source, unqualified
	Linkage string // the mangled name, if there is one
	Decl    Pos    // where the function is defined
	Caller  *Scope // what this copy was inlined into; nil for the function that holds the code
	Call    Pos    // where in Caller
}

// Span is a stretch of code that comes from one place in the source.
type Span struct {
	Start, End disasm.Addr
	Pos
	Scope *Scope // the innermost one; nil if only a line table covers the code
}
