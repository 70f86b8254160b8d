package mangling

import (
	"encoding/hex"
	"strconv"
	"strings"
)

// dlang reads D's scheme. Its methods are named after the rules in the language's "Application Binary Interface".
type dlang struct{ parser }

// dDetail is how much is written of each function in a qualified name.
type dDetail uint8

const (
	dNames dDetail = iota
	dParameters
	dQualifiers // of this, as well
)

// IsD reports whether a name may be one of D's.
func IsD(name string) bool {
	return len(name) > 2 && name[:2] == "_D" && isDigit(name[2]) || name == "_Dmain"
}

// D returns the qualified name in a name that [IsD], with or without the parameters of its functions.
func D(name string, parameters bool) (string, bool) {
	if name == "_Dmain" {
		return "D main", true
	}
	d := dlang{parser{name: name}}
	detail := dNames
	if parameters {
		detail = dQualifiers
	}
	d.mangledName(detail)
	return d.result()
}

func (d *dlang) mangledName(detail dDetail) {
	d.require(d.eat("_D"))
	d.qualifiedName(detail)
	if !d.eat("Z") {
		d.capture(d.typ)
	}
}

// backref reads a Q and a distance in base 26, and returns the place that it leads to.
func (d *dlang) backref() int {
	from, distance := d.at, 0
	d.next()
	for isUpper(d.peek()) {
		distance = 26 * (distance + int(d.next()-'A'))
		d.require(distance <= from)
	}
	d.require(isLower(d.peek()))
	return from - distance - int(d.next()-'a')
}

// referent returns the next character, or if a back-reference comes next, the first of what that leads to.
func (d *dlang) referent() byte {
	if !d.sees("Q") {
		return d.peek()
	}
	ahead := *d
	at := ahead.backref()
	if ahead.failed || at < 0 {
		return 0
	}
	return d.name[at]
}

func (d *dlang) seesTemplate() bool { return d.sees("__T") || d.sees("__U") }

func isCallConvention(c byte) bool { return strings.IndexByte("FUWRY", c) >= 0 }

func (d *dlang) qualifiedName(detail dDetail) {
	for first := true; first || isDigit(d.referent()) || d.seesTemplate(); first = false {
		d.span("0") // anonymous scopes
		if !first {
			d.write(".")
		}
		d.symbolName()
		if !d.sees("M") && !isCallConvention(d.peek()) {
			continue
		}
		// The letters of a function's type can also start what follows a name, so only trying tells.
		before := d.parser
		var this string
		if d.eat("M") {
			this = d.typeModifiers()
		}
		list := d.capture(d.typeFuncNoReturn)
		if d.peek() == 0 {
			before.steps = d.steps
			d.parser = before
			return
		}
		if detail >= dParameters {
			d.write(list)
		}
		if detail >= dQualifiers {
			d.write(this)
		}
	}
}

func (d *dlang) symbolName() {
	d.enter()
	defer d.leave()
	if d.sees("Q") {
		d.revisit(d.backref(), d.symbolName)
		return
	}
	length := 0
	if !d.seesTemplate() {
		length = d.count()
	}
	if d.seesTemplate() {
		d.take(len("__T"))
		d.symbolName()
		d.write("!(")
		d.list("Z", ", ", d.templateArg)
		d.write(")")
		return
	}
	switch name := d.take(length); name {
	case "__ctor":
		d.write("this")
	case "__dtor":
		d.write("~this")
	default:
		d.write(name)
	}
}

func (d *dlang) templateArg() {
	d.eat("H")
	switch d.next() {
	case 'T':
		d.typ()
	case 'V':
		kind := d.referent()
		d.value(kind, d.capture(d.typ))
	case 'S':
		if d.sees("_D") {
			d.mangledName(dQualifiers)
		} else {
			d.qualifiedName(dParameters)
		}
	case 'X':
		d.write(d.take(d.count()))
	default:
		d.failed = true
	}
}

// dWord is a code and its meaning.
type dWord struct{ code, text string }

// word takes whichever of some codes comes next.
func (d *dlang) word(words []dWord) (text string, ok bool) {
	for _, w := range words {
		if d.eat(w.code) {
			return w.text, true
		}
	}
	return "", false
}

var (
	dModifiers  = []dWord{{"x", "const"}, {"y", "immutable"}, {"O", "shared"}, {"Ng", "inout"}}
	dStorage    = []dWord{{"M", "scope"}, {"Nk", "return"}, {"I", "in"}, {"J", "out"}, {"K", "ref"}, {"L", "lazy"}}
	dAttributes = []dWord{
		{"Na", "pure"}, {"Nb", "nothrow"}, {"Nc", "ref"}, {"Nd", "@property"}, {"Ne", "@trusted"}, {"Nf", "@safe"},
		{"Ni", "@nogc"}, {"Nj", "return"}, {"Nl", "scope"}, {"Nm", "@live"},
	}
	dConventions = []dWord{{"F", ""}, {"U", "extern(C) "}, {"W", "extern(Windows) "}, {"R", "extern(C++) "}, {"Y", "extern(Objective-C) "}}
	dBasicTypes  = []dWord{
		{"a", "char"}, {"b", "bool"}, {"c", "creal"}, {"d", "double"}, {"e", "real"}, {"f", "float"}, {"g", "byte"}, {"h", "ubyte"},
		{"i", "int"}, {"j", "ireal"}, {"k", "uint"}, {"l", "long"}, {"m", "ulong"}, {"n", "typeof(null)"}, {"o", "ifloat"},
		{"p", "idouble"}, {"q", "cfloat"}, {"r", "cdouble"}, {"s", "short"}, {"t", "ushort"}, {"u", "wchar"}, {"v", "void"},
		{"w", "dchar"}, {"zi", "cent"}, {"zk", "ucent"}, {"Nn", "typeof(*null)"},
	}
)

// words takes any number of codes, and returns their meanings, each after a space.
func (d *dlang) words(words []dWord) string {
	var all strings.Builder
	for text, ok := d.word(words); ok; text, ok = d.word(words) {
		all.WriteString(" " + text)
	}
	return all.String()
}

func (d *dlang) typeModifiers() string { return d.words(dModifiers) }

// typeFuncNoReturn writes only the parameters.
func (d *dlang) typeFuncNoReturn() {
	_, ok := d.word(dConventions)
	d.require(ok)
	d.words(dAttributes)
	d.parameters()
}

func (d *dlang) parameters() {
	d.write("(")
	for separator := ""; !d.failed && !d.eat("Z"); separator = ", " {
		if d.eat("X") {
			d.write("...")
			break
		}
		d.write(separator)
		if d.eat("Y") {
			d.write("...")
			break
		}
		if storage := d.words(dStorage); storage != "" {
			d.write(storage[1:], " ")
		}
		d.typ()
	}
	d.write(")")
}

func (d *dlang) typeFunction() {
	d.enter()
	defer d.leave()
	if d.sees("Q") {
		d.revisit(d.backref(), d.typeFunction)
		return
	}
	convention, ok := d.word(dConventions)
	d.require(ok)
	attributes := d.words(dAttributes)
	parameters := d.capture(d.parameters)
	d.write(convention)
	d.typ()
	d.write(parameters, attributes)
}

func (d *dlang) typ() {
	d.enter()
	defer d.leave()
	if text, ok := d.word(dBasicTypes); ok {
		d.write(text)
		return
	}
	wrapper, wrapped := d.word(dModifiers)
	if !wrapped && d.eat("Nh") {
		wrapper, wrapped = "__vector", true
	}
	switch {
	case wrapped:
		d.write(wrapper, "(")
		d.typ()
		d.write(")")
	case d.sees("Q"):
		d.revisit(d.backref(), d.typ)
	case isCallConvention(d.peek()):
		d.typeFunction()
		d.write(" function")
	default:
		d.derivedType()
	}
}

func (d *dlang) derivedType() {
	switch d.next() {
	case 'A':
		d.typ()
		d.write("[]")
	case 'G':
		length := d.span(digits)
		d.typ()
		d.write("[", length, "]")
	case 'H':
		key := d.capture(d.typ)
		d.typ()
		d.write("[", key, "]")
	case 'P':
		isFunction := isCallConvention(d.referent())
		d.typ()
		if !isFunction {
			d.write("*")
		}
	case 'D':
		modifiers := d.typeModifiers()
		d.typeFunction()
		d.write(" delegate", modifiers)
	case 'C', 'S', 'E', 'T':
		d.qualifiedName(dParameters)
	case 'B':
		d.repeat("Tuple!(", ")", d.typ)
	default:
		d.failed = true
	}
}

// repeat reads a number, and then so many items.
func (d *dlang) repeat(before, after string, item func()) {
	d.write(before)
	for i, n := 0, d.count(); i < n && !d.failed; i++ {
		if i > 0 {
			d.write(", ")
		}
		item()
	}
	d.write(after)
}

// value reads a constant. Its type starts with the letter kind, and is called typeName.
func (d *dlang) value(kind byte, typeName string) {
	d.enter()
	defer d.leave()
	element := func() { d.value(0, "") }
	switch tag := d.next(); tag {
	case 'n':
		d.write("null")
	case 'N':
		d.write("-")
		d.integer(kind)
	case 'i':
		d.integer(kind)
	case 'e':
		d.hexFloat()
	case 'c':
		d.hexFloat()
		d.require(d.eat("c"))
		d.write("+")
		d.hexFloat()
		d.write("i")
	case 'a', 'w', 'd':
		length := d.count()
		d.require(d.eat("_"))
		text, err := hex.DecodeString(d.take(2 * length))
		d.require(err == nil)
		d.write(strconv.Quote(string(text)), strings.TrimPrefix(string(rune(tag)), "a"))
	case 'A':
		d.repeat("[", "]", func() {
			element()
			if kind == 'H' {
				d.write(":")
				element()
			}
		})
	case 'S':
		d.repeat(typeName+"(", ")", element)
	case 'f':
		d.mangledName(dQualifiers)
	default:
		d.failed = true
	}
}

func (d *dlang) integer(kind byte) {
	text := d.span(digits)
	n, err := strconv.ParseUint(text, 10, 64)
	d.require(err == nil)
	switch kind {
	case 'a', 'u', 'w':
		d.write(strconv.QuoteRune(rune(n)))
	case 'b':
		d.write(strconv.FormatBool(n != 0))
	case 'h', 't', 'k':
		d.write(text, "u")
	case 'l':
		d.write(text, "L")
	case 'm':
		d.write(text, "uL")
	default:
		d.write(text)
	}
}

var dSpecialFloats = []dWord{{"NAN", "NaN"}, {"INF", "Inf"}, {"NINF", "-Inf"}}

func (d *dlang) hexFloat() {
	if text, ok := d.word(dSpecialFloats); ok {
		d.write(text)
		return
	}
	if d.eat("N") {
		d.write("-")
	}
	d.write("0x", d.take(1), ".", d.span(digits+"ABCDEF"), "p")
	d.require(d.eat("P"))
	if d.eat("N") {
		d.write("-")
	}
	d.write(d.span(digits))
}
