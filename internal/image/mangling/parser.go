// Package mangling reads the symbol names of Rust, D and OCaml. The library that reads C++'s has no D or OCaml, and
// gives up on Rust's nested closures, items inside closures, wide constants and letters beyond ASCII.
package mangling

import "strings"

const (
	// MaxLength is where a result is cut. Back-references let a short name expand exponentially.
	MaxLength = 1 << 13
	maxDepth  = 500
	maxSteps  = 1 << 17
	// bytesPerStep charges for reading a long stretch again, which may take few rules and write nothing.
	bytesPerStep = 64
)

// parser is what the grammars share. After a failure it reads only zeros, so every loop over it ends.
type parser struct {
	name         string
	at           int
	out          []byte
	failed       bool
	depth, steps int
}

func (p *parser) peek() byte {
	if p.failed || p.at >= len(p.name) {
		return 0
	}
	return p.name[p.at]
}

func (p *parser) next() byte {
	c := p.peek()
	p.require(c != 0)
	if !p.failed {
		p.at++
	}
	return c
}

func (p *parser) require(ok bool) { p.failed = p.failed || !ok }

func (p *parser) sees(prefix string) bool {
	return !p.failed && strings.HasPrefix(p.name[p.at:], prefix)
}

// eat skips a prefix, if it is there.
func (p *parser) eat(prefix string) bool {
	ok := p.sees(prefix)
	if ok {
		p.at += len(prefix)
	}
	return ok
}

func (p *parser) take(n int) string {
	p.require(n <= len(p.name)-p.at)
	if p.failed {
		return ""
	}
	p.at += n
	return p.name[p.at-n : p.at]
}

// span takes the longest run of some characters.
func (p *parser) span(chars string) string {
	rest := p.name[p.at:]
	return p.take(len(rest) - len(strings.TrimLeft(rest, chars)))
}

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdef"
)

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool { return c >= 'a' && c <= 'z' }

// count reads a decimal length or number of items. It has no leading zeros, so a digit after a 0 starts the next one.
func (p *parser) count() (n int) {
	if p.eat("0") {
		return 0
	}
	p.require(isDigit(p.peek()))
	for isDigit(p.peek()) {
		n = 10*n + int(p.next()-'0')
		p.require(n <= len(p.name))
	}
	return n
}

func (p *parser) full() bool { return len(p.out) >= MaxLength }

func (p *parser) write(parts ...string) {
	for _, s := range parts {
		p.out = append(p.out, s[:min(len(s), MaxLength-len(p.out))]...)
	}
}

// capture returns what read writes, and takes that back.
func (p *parser) capture(read func()) string {
	from := len(p.out)
	read()
	text := string(p.out[from:])
	p.out = p.out[:from]
	return text
}

// list reads items up to a terminator, and returns how many there were.
func (p *parser) list(end, separator string, item func()) (n int) {
	for ; !p.failed && !p.eat(end); n++ {
		if n > 0 {
			p.write(separator)
		}
		item()
	}
	return n
}

// enter bounds the work on a name. Each rule that can reach itself calls it, and defers leave.
func (p *parser) enter() {
	p.depth++
	p.steps++
	p.require(p.depth <= maxDepth && p.steps <= maxSteps)
}

func (p *parser) leave() { p.depth-- }

// revisit reads again what a back-reference points to.
func (p *parser) revisit(at int, read func()) {
	p.require(at >= 0 && at < p.at)
	if p.failed || p.full() {
		return
	}
	resume := p.at
	p.at = at
	read()
	p.steps += (p.at - at) / bytesPerStep
	p.at = resume
}

func (p *parser) result() (string, bool) { return string(p.out), !p.failed && p.at == len(p.name) }
