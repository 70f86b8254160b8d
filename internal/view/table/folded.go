package table

import (
	"bufio"
	"io"
	"strings"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// WriteFolded prints a line for each distinct stack, as flame graph tools read them: main;run;step 412.
//
//nolint:errcheck // the buffer keeps its first error for Flush
func WriteFolded(w io.Writer, g *calltree.Graph) error {
	out := bufio.NewWriterSize(w, bufferSize)
	// Neighbours share most of their frames, so a line starts as the last one did.
	var line []byte
	var last []*calltree.Frame
	ends := []int{0}
	for stack, cost := range g.Stacks() {
		shared := 0
		for shared < min(len(last), len(stack)) && last[shared] == stack[shared] {
			shared++
		}
		last = append(last[:shared], stack[shared:]...)
		ends = ends[:shared+1]
		line = line[:ends[shared]]
		for _, frame := range stack[shared:] {
			line = append(printable.Append(line, strings.ReplaceAll(frame.Name, ";", ":")), ';')
			ends = append(ends, len(line))
		}
		out.Write(line[:len(line)-1])
		out.Write(append(spell.AppendDecimal(out.AvailableBuffer(), " ", cost.Samples), '\n'))
	}
	return out.Flush()
}
