// Package short shortens the names of functions and types for people to read. It keeps the end that matters, and of
// the rest what tells a name from the others that are shown with it. Its texts are safe to show on a terminal.
package short

import (
	"maps"
	"slices"
	"strconv"
	"sync"
)

// Names maps whole names to short texts, no two of which are the same. The nil value shortens each name on its own.
type Names map[string]string

// maxRounds bounds the details that are added to tell names apart. Past it, a number is easier to read.
const maxRounds = 8

// New shortens the names that are shown together. Their order and any repeats make no difference.
func New(wholes []string) Names {
	names := Names{}
	changed := false
	for _, whole := range wholes {
		if _, known := names[whole]; !known {
			text := Alone(whole)
			names[whole] = text
			changed = changed || text != whole
		}
	}
	if !changed {
		return names
	}
	sharers := names.sharers()
	if len(sharers) == len(names) {
		return names
	}
	for _, group := range sharers {
		if len(group) > 1 {
			parsed := make([]*name, len(group))
			for i, whole := range group {
				parsed[i] = new(name).parse(whole)
			}
			names.tellApart(parsed, maxRounds)
		}
	}
	names.number(0)
	return names
}

// Of returns the text for a name.
func (n Names) Of(whole string) string {
	if text, ok := n[whole]; ok {
		return text
	}
	return Alone(whole)
}

// Within returns the names cut to a number of columns, and still all different.
func (n Names) Within(width int) Names {
	cut := make(Names, len(n))
	for whole, text := range n {
		cut[whole] = Fit(text, width)
	}
	cut.number(width)
	return cut
}

// tellApart shows, in names that read the same, the first part in which they differ.
func (n Names) tellApart(group []*name, rounds int) {
	at := firstDifference(group)
	if at < 0 || rounds == 0 {
		return
	}
	sharers := map[string][]*name{}
	for _, name := range group {
		name.reveal(at)
		text := name.String()
		n[name.whole] = text
		sharers[text] = append(sharers[text], name)
	}
	for _, rest := range sharers {
		if len(rest) > 1 {
			n.tellApart(rest, rounds-1)
		}
	}
}

// firstDifference returns the index of the first part that differs among some names and is not yet shown, or -1.
func firstDifference(group []*name) int {
	for at := 0; ; at++ {
		var some, differs, hidden bool
		for _, name := range group {
			p := name.part(at)
			some = some || p.text != ""
			differs = differs || p.text != group[0].part(at).text
			hidden = hidden || p.shown != entire
		}
		if !some {
			return -1
		}
		if differs && hidden {
			return at
		}
	}
}

// sharers returns the whole names that have each text.
func (n Names) sharers() map[string][]string {
	sharers := make(map[string][]string, len(n))
	for whole, text := range n {
		sharers[text] = append(sharers[text], whole)
	}
	return sharers
}

// number appends #2, #3 and so on to texts that are still the same, within a width unless that is zero.
func (n Names) number(width int) {
	sharers := n.sharers()
	shared := maps.Clone(sharers)
	maps.DeleteFunc(shared, func(_ string, group []string) bool { return len(group) == 1 })
	for _, text := range slices.Sorted(maps.Keys(shared)) {
		ordinal := 1
		for _, whole := range slices.Sorted(slices.Values(shared[text]))[1:] {
			for sharers[n[whole]] != nil {
				ordinal++
				n[whole] = numbered(text, ordinal, width)
			}
			sharers[n[whole]] = []string{whole}
		}
	}
}

func numbered(text string, ordinal, width int) string {
	suffix := " #" + strconv.Itoa(ordinal)
	if width > 0 {
		text = Fit(text, width-len(suffix))
	}
	return text + suffix
}

// Alone shortens a name that is shown with no others.
func Alone(whole string) string {
	if isIdentifier(whole) {
		return tidy(whole)
	}
	n := spareNames.Get().(*name)
	defer spareNames.Put(n)
	return n.parse(whole).String()
}

// A template's name has hundreds of parts.
var spareNames = sync.Pool{New: func() any { return new(name) }}

// isIdentifier reports whether a name is one word with no qualifiers, as all of C's are.
func isIdentifier(whole string) bool {
	for _, c := range []byte(whole) {
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !isLetter && c != '_' && (c < '0' || c > '9') {
			return false
		}
	}
	return true
}
