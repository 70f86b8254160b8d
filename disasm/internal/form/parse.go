package form

import (
	"fmt"
	"strconv"
	"strings"
)

// Templates are part of the program and not input, so a malformed one panics, as in regexp.MustCompile.
// [Table.Check] lets a test find that first.

// Check parses every template, and reports a form that no word can match.
func (t *Table) Check() error {
	for _, f := range t.Forms {
		t.parse(f.Text)
		if f.Value&^f.Mask != 0 {
			return fmt.Errorf("%q: value %#x has bits outside mask %#x", f.Text, f.Value, f.Mask)
		}
	}
	return nil
}

func (t *Table) parse(text string) template {
	var parsed template
	literal := ""
	for {
		before, rest, found := strings.Cut(text, "<")
		literal += before
		if !found {
			break
		}
		inside, after, closed := cutOutside(rest, '>')
		if !closed {
			panic("form: unclosed bracket in " + text)
		}
		p, expansion := t.parsePiece(inside)
		text = expansion + after
		if p.kind != nothing {
			p.literal, literal = literal+p.literal, ""
			parsed = append(parsed, p)
		}
	}
	if literal != "" {
		parsed = append(parsed, piece{literal: literal})
	}
	return parsed
}

// parsePiece parses what is inside a pair of brackets, or returns the template that it stands for.
func (t *Table) parsePiece(inside string) (p piece, expansion string) {
	name, argument, _ := strings.Cut(inside, " ")
	switch name {
	case "hex":
		return piece{literal: "0x", kind: hexadecimal, number: parseNumber(argument)}, ""
	case "refuse":
		return piece{kind: chosen, choice: new(choice)}, ""
	case "addr":
		return piece{kind: hexadecimal, number: parseNumber(argument)}, ""
	}
	for i := range t.Operands {
		if o := &t.Operands[i]; o.Name == name && o.Append != nil {
			return piece{kind: operand, operand: o.Append, number: parseNumber(argument)}, ""
		} else if o.Name == name {
			return piece{}, strings.ReplaceAll(o.Text, "$", argument)
		}
	}
	if head, alternatives, found := strings.Cut(inside, "?"); found {
		return piece{kind: chosen, number: parseNumber(head), choice: t.parseChoice(alternatives)}, ""
	}
	return piece{kind: decimal, number: parseNumber(inside)}, ""
}

func (t *Table) parseChoice(text string) *choice {
	c := &choice{alternatives: make([]template, 0, strings.Count(text, "|")+1)}
	for next, more := 0, true; more; next++ {
		var alternative string
		alternative, text, more = cutOutside(text, '|')
		label, rest, labelled := cutOutside(alternative, '=')
		if labelled {
			alternative = rest
		}
		c.alternatives = append(c.alternatives, t.parse(alternative))
		if labelled && label == "*" {
			c.other = uint8(len(c.alternatives))
			continue
		}
		if labelled {
			next = int(parseInt(label))
		}
		c.byNumber = append(c.byNumber, make([]uint8, max(0, next+1-len(c.byNumber)))...)
		c.byNumber[next] = uint8(len(c.alternatives))
	}
	return c
}

// cutOutside is strings.Cut for the first separator that is not inside brackets.
func cutOutside(text string, separator byte) (before, after string, found bool) {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == separator && depth == 0:
			return text[:i], text[i+1:], true
		case c == '<':
			depth++
		case c == '>':
			depth--
		}
	}
	return text, "", false
}

func parseNumber(text string) number {
	if strings.HasPrefix(text, "[") && strings.IndexAny(text, ",]") == len(text)-1 {
		f := parseField(text[1 : len(text)-1])
		return number{shift: uint8(f.low), mask: 1<<f.width - 1}
	}
	var terms []term
	for operator := byte('+'); text != ""; {
		end := strings.IndexAny(text, "+-*")
		if end < 0 {
			return number{terms: append(terms, parseTerm(operator, text))}
		}
		terms = append(terms, parseTerm(operator, text[:end]))
		operator, text = text[end], text[end+1:]
	}
	return number{terms: terms}
}

func parseTerm(operator byte, text string) term {
	t := term{operator: operator, pc: text == "pc"}
	text, t.signed = strings.CutPrefix(text, "s")
	if fields, found := strings.CutPrefix(text, "["); found {
		for f := range strings.SplitSeq(strings.TrimSuffix(fields, "]"), ",") {
			t.fields = append(t.fields, parseField(f))
		}
	} else if !t.pc {
		t.constant = parseInt(text)
	}
	return t
}

func parseField(text string) field {
	high, low, ranged := strings.Cut(text, ":")
	if !ranged {
		low = high
	}
	return field{uint(parseInt(low)), uint(parseInt(high) - parseInt(low) + 1)}
}

func parseInt(text string) int64 {
	n, err := strconv.ParseInt(text, 0, 64)
	if err != nil {
		panic("form: " + err.Error())
	}
	return n
}
