// Package html writes a profile, or the comparison of two, as one page that needs no other file and no network.
//
// The page is fixed markup, style and script from assets/, followed by data as JSON. Text from a recording is only
// ever in the data, and the script only ever makes text nodes of it. Should that fail, the page's content security
// policy lets nothing run or load but the fixed script and style.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"strings"
)

//go:embed assets
var assets embed.FS

// page names the assets that make up a page. Scripts share one scope, and the last of them starts the page.
type page struct {
	body            string
	styles, scripts []string
}

// appendHead appends everything that comes before the data.
func (p page) appendHead(dst []byte) []byte {
	style, script := join(p.styles...), "\"use strict\";\n"+join(p.scripts...)
	return append(dst, strings.NewReplacer(
		"{{style}}", style, "{{style-hash}}", hash(style),
		"{{script}}", script, "{{script-hash}}", hash(script),
		"{{body}}", join(p.body),
	).Replace(join("page.html"))...)
}

func join(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err) // the names are constants
		}
		all.Write(text)
	}
	return all.String()
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
