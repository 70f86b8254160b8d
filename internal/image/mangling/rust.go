package mangling

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// rust reads the v0 scheme. Its methods are named after the rules in the rustc book's "v0 Symbol Format".
type rust struct {
	parser
	lifetimes int // how many are bound
	hidden    int // how many rules above this one are read only to get past them
}

// Rust returns the path in a name of the v0 scheme, which starts with _R.
func Rust(name string) (string, bool) {
	r := rust{parser: parser{name: strings.TrimPrefix(name, "_R")}}
	r.path(true)
	if r.peek() != 0 {
		r.skipPath() // the crate that instantiated it
	}
	return r.result()
}

func (r *rust) skipPath() {
	from := len(r.out)
	r.hidden++
	r.path(false)
	r.hidden--
	r.out = r.out[:from]
}

// base62 reads a number that ends in an underscore. Only hashes are large enough to wrap around.
func (r *rust) base62() (n uint64) {
	if r.eat("_") {
		return 0
	}
	for !r.failed && !r.eat("_") {
		digit := strings.IndexByte(digits+"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", r.next())
		r.require(digit >= 0)
		n = 62*n + uint64(digit)
	}
	return n + 1
}

// tagged reads a number that is zero if its tag is absent, such as a disambiguator.
func (r *rust) tagged(tag string) uint64 {
	if !r.eat(tag) {
		return 0
	}
	return r.base62() + 1
}

func (r *rust) backref(read func()) {
	if at := int(r.base62()); r.hidden == 0 {
		r.revisit(at, read)
	}
}

func (r *rust) identifier() string {
	punycode := r.eat("u")
	n := r.count()
	r.eat("_")
	text := r.take(n)
	if !punycode {
		return text
	}
	text, err := demangle.ToString("_RCu" + strconv.Itoa(n) + "_" + text) // a crate of that name
	r.require(err == nil)
	return text
}

// path writes the generic arguments of a value's path after ::, as an expression has them.
func (r *rust) path(ofValue bool) {
	if r.openPath(ofValue) {
		r.write(">")
	}
}

// openPath reports whether it left a list of generic arguments open.
func (r *rust) openPath(ofValue bool) (open bool) {
	r.enter()
	defer r.leave()
	switch tag := r.next(); tag {
	case 'C':
		r.tagged("s")
		r.write(r.identifier())
	case 'M', 'X', 'Y':
		if tag != 'Y' {
			r.tagged("s")
			r.skipPath()
		}
		r.write("<")
		r.typ()
		if tag != 'M' {
			r.write(" as ")
			r.path(false)
		}
		r.write(">")
	case 'N':
		r.nestedPath(ofValue)
	case 'I':
		r.path(ofValue)
		if ofValue {
			r.write("::")
		}
		r.write("<")
		r.list("E", ", ", r.genericArg)
		return true
	case 'B':
		r.backref(func() { open = r.openPath(ofValue) })
	default:
		r.failed = true
	}
	return open
}

func (r *rust) nestedPath(ofValue bool) {
	namespace := r.next()
	r.require(isUpper(namespace) || isLower(namespace))
	r.path(ofValue)
	disambiguator := r.tagged("s")
	name := r.identifier()
	if isLower(namespace) {
		if name != "" {
			r.write("::", name)
		}
		return
	}
	switch namespace {
	case 'C':
		r.write("::{closure")
	case 'S':
		r.write("::{shim")
	default:
		r.write("::{", string(rune(namespace)))
	}
	if name != "" {
		r.write(":", name)
	}
	r.write("#", strconv.FormatUint(disambiguator, 10), "}")
}

func (r *rust) genericArg() {
	switch {
	case r.eat("L"):
		r.lifetime(r.base62())
	case r.eat("K"):
		r.constant()
	default:
		r.typ()
	}
}

// lifetime writes one by its De Bruijn index.
func (r *rust) lifetime(index uint64) {
	r.require(index <= uint64(r.lifetimes))
	switch depth := r.lifetimes - int(index); {
	case index == 0 || r.failed:
		r.write("'_")
	case depth < 26:
		r.write("'", string(rune('a'+depth)))
	default:
		r.write("'_", strconv.Itoa(depth))
	}
}

// binder reads something within which more lifetimes may be bound.
func (r *rust) binder(read func()) {
	outer := r.lifetimes
	n := r.tagged("G")
	r.require(n <= maxDepth)
	if n > 0 && !r.failed {
		r.write("for<")
		for i := range n {
			if i > 0 {
				r.write(", ")
			}
			r.lifetimes++
			r.lifetime(1)
		}
		r.write("> ")
	}
	read()
	r.lifetimes = outer
}

// rustBasicTypes is indexed by letter.
var rustBasicTypes = [26]string{
	"i8", "bool", "char", "f64", "str", "f32", "", "u8", "isize", "usize", "", "i32", "u32",
	"i128", "u128", "_", "", "", "i16", "u16", "()", "...", "", "i64", "u64", "!",
}

func (r *rust) typ() {
	r.enter()
	defer r.leave()
	if strings.IndexByte("CMXYNI", r.peek()) >= 0 {
		r.path(false)
		return
	}
	switch tag := r.next(); tag {
	case 'A', 'S':
		r.write("[")
		r.typ()
		if tag == 'A' {
			r.write("; ")
			r.constant()
		}
		r.write("]")
	case 'T':
		r.tuple(r.typ)
	case 'R', 'Q':
		r.write("&")
		if index := r.tagged("L"); index > 1 {
			r.lifetime(index - 1)
			r.write(" ")
		}
		if tag == 'Q' {
			r.write("mut ")
		}
		r.typ()
	case 'P':
		r.write("*const ")
		r.typ()
	case 'O':
		r.write("*mut ")
		r.typ()
	case 'F':
		r.binder(r.fnSig)
	case 'D':
		r.write("dyn ")
		r.binder(func() { r.list("E", " + ", r.dynTrait) })
		if index := r.tagged("L"); index > 1 {
			r.write(" + ")
			r.lifetime(index - 1)
		}
	case 'B':
		r.backref(r.typ)
	default:
		r.require(isLower(tag) && rustBasicTypes[tag-'a'] != "")
		if !r.failed {
			r.write(rustBasicTypes[tag-'a'])
		}
	}
}

func (r *rust) tuple(item func()) {
	r.write("(")
	if r.list("E", ", ", item) == 1 {
		r.write(",")
	}
	r.write(")")
}

func (r *rust) fnSig() {
	if r.eat("U") {
		r.write("unsafe ")
	}
	if r.eat("KC") {
		r.write(`extern "C" `)
	} else if r.eat("K") {
		r.write(`extern "`, strings.ReplaceAll(r.identifier(), "_", "-"), `" `)
	}
	r.write("fn(")
	r.list("E", ", ", r.typ)
	r.write(")")
	if !r.eat("u") {
		r.write(" -> ")
		r.typ()
	}
}

func (r *rust) dynTrait() {
	open := r.openPath(false)
	for r.eat("p") {
		if open {
			r.write(", ")
		} else {
			r.write("<")
		}
		open = true
		r.write(r.identifier(), " = ")
		r.typ()
	}
	if open {
		r.write(">")
	}
}

func (r *rust) constant() {
	r.enter()
	defer r.leave()
	switch tag := r.next(); tag {
	case 'p':
		r.write("_")
	case 'B':
		r.backref(r.constant)
	case 'a', 's', 'l', 'x', 'n', 'i', 'h', 't', 'm', 'y', 'o', 'j', 'b', 'c':
		r.scalar(tag)
	case 'e':
		text, err := hex.DecodeString(r.constData())
		r.require(err == nil)
		r.write(strconv.Quote(string(text)))
	case 'R', 'Q':
		if tag == 'Q' {
			r.write("&mut ")
		} else if !r.sees("e") {
			r.write("&")
		}
		r.constant()
	case 'A':
		r.write("[")
		r.list("E", ", ", r.constant)
		r.write("]")
	case 'T':
		r.tuple(r.constant)
	case 'V':
		r.path(true)
		r.fields()
	default:
		r.failed = true
	}
}

func (r *rust) constData() string {
	data := r.span(hexDigits)
	r.require(r.eat("_"))
	return data
}

func (r *rust) scalar(tag byte) {
	if r.eat("n") {
		r.write("-")
	}
	data := r.constData()
	n, err := strconv.ParseUint(data, 16, 64)
	switch {
	case err != nil:
		r.write("0x", data)
	case tag == 'b':
		r.write(strconv.FormatBool(n != 0))
	case tag == 'c':
		r.write(strconv.QuoteRune(rune(n)))
	default:
		r.write(strconv.FormatUint(n, 10))
	}
}

// fields reads those of a constant struct or variant.
func (r *rust) fields() {
	switch {
	case r.eat("T"):
		r.write("(")
		r.list("E", ", ", r.constant)
		r.write(")")
	case r.eat("S"):
		r.write(" { ")
		r.list("E", ", ", func() {
			r.tagged("s")
			r.write(r.identifier(), ": ")
			r.constant()
		})
		r.write(" }")
	default:
		r.require(r.eat("U"))
	}
}
