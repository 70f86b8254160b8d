package html

import (
	"io"

	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/view/json"
)

// MostAligned is how many of the functions that changed a page has room for.
const MostAligned = 300

// WriteDiff writes a comparison's page, whose data is the JSON view.
func WriteDiff(w io.Writer, d *diff.Diff) error {
	head := page{
		body:    "diff.html",
		styles:  []string{"theme.css", "page.css", "diff.css"},
		scripts: []string{"dom.js", "theme.js", "syntax.js", "changes.js", "aligned.js", "diff.js"},
	}.appendHead(nil)
	_, err := w.Write(appendData(head, "diff", json.AppendDiff(nil, d)))
	return err
}
